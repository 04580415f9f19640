package a

import "sync"

// Two callers can both take the default case.
type Polled struct{ done chan struct{} }

func NewPolled() *Polled { return &Polled{done: make(chan struct{})} }

func (p *Polled) Close() {
	select {
	case <-p.done:
	default:
		close(p.done) // want `close\(p\.done\)`
	}
}

// The same poll under a lock.
type Locked struct {
	mu   sync.Mutex
	done chan struct{}
}

func NewLocked() *Locked { return &Locked{done: make(chan struct{})} }

func (l *Locked) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	select {
	case <-l.done:
	default:
		close(l.done)
	}
}

// A Once lets only one caller in.
type Once struct {
	once sync.Once
	done chan struct{}
}

func NewOnce() *Once { return &Once{done: make(chan struct{})} }

func (o *Once) Close() { o.once.Do(func() { close(o.done) }) }
