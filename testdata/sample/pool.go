package pool

import "sync"

// A Pool runs jobs until it is closed.
type Pool struct {
	mu     sync.Mutex
	closed bool
	wg     sync.WaitGroup
}

// Submit starts a job, unless the pool is closed.
func (p *Pool) Submit(job func()) bool {
	p.mu.Lock()
	if p.closed {
		p.mu.Unlock()
		return false
	}
	p.mu.Unlock()
	p.wg.Add(1)
	go func() {
		defer p.wg.Done()
		job()
	}()
	return true
}

// Close turns new jobs away, and waits for the others.
func (p *Pool) Close() {
	p.mu.Lock()
	p.closed = true
	p.mu.Unlock()
	p.wg.Wait()
}
