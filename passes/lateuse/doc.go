// Package lateuse defines an Analyzer that reports
// a use of something that can be closed once it has been checked.
//
// # Analyzer lateuse
//
// lateuse: a use of something that can be closed once it has been checked
//
// An operation sees that something is open, and then sends on it, dereferences it
// or uses it, outside the critical section of that check. A closer can close it
// or set it to nil in between.
//
// The finding is at the use. The check also covers a send or a receive that blocks
// for ever, because the other side has gone.
//
// # Racy
//
// Close can close the channel between the Unlock and the send, which panics:
//
//	type Feed struct {
//		mu     sync.Mutex
//		closed bool
//		events chan string
//	}
//
//	func NewFeed() *Feed {
//		return &Feed{events: make(chan string, 16)}
//	}
//
//	func (f *Feed) Events() <-chan string { return f.events }
//
//	func (f *Feed) Publish(event string) {
//		f.mu.Lock()
//		closed := f.closed
//		f.mu.Unlock()
//		if !closed {
//			f.events <- event // race
//		}
//	}
//
//	func (f *Feed) Close() {
//		f.mu.Lock()
//		defer f.mu.Unlock()
//		if !f.closed {
//			f.closed = true
//			close(f.events)
//		}
//	}
//
// # Right
//
// Use it inside the critical section:
//
//	func (f *Feed) Publish(event string) {
//		f.mu.Lock()
//		defer f.mu.Unlock()
//		if !f.closed {
//			f.events <- event
//		}
//	}
//
// A send that blocks now holds Close up until someone receives. If that can be
// for ever, select on a done channel as well, and close that one instead.
package lateuse
