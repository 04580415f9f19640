// Package earlyclose defines an Analyzer that reports
// a teardown that comes before the wait for its users.
//
// # Analyzer earlyclose
//
// earlyclose: a teardown that comes before the wait for its users
//
// A closer tears a resource down, and only then waits for the goroutines that use
// it. One of them can still be running, and uses what is already gone.
//
// The finding is at the teardown, in the function that waits.
//
// # Racy
//
// A search that is still running sends on a closed channel, and panics:
//
//	type Search struct {
//		running sync.WaitGroup
//		hits    chan string
//	}
//
//	func NewSearch() *Search {
//		return &Search{hits: make(chan string, 16)}
//	}
//
//	func (s *Search) Look(find func() string) {
//		s.running.Go(func() { s.hits <- find() })
//	}
//
//	func (s *Search) Hits() <-chan string { return s.hits }
//
//	func (s *Search) Close() {
//		close(s.hits) // race
//		s.running.Wait()
//	}
//
// # Right
//
// Tear down after the wait:
//
//	func (s *Search) Close() {
//		s.running.Wait()
//		close(s.hits)
//	}
//
// Closing first is right when that is the signal that ends the wait: a quit
// channel, a cancelled context, or a connection that a reader is blocked on.
// Those are not reported.
package earlyclose
