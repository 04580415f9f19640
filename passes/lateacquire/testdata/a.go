package a

import (
	"context"
	"sync"
	"sync/atomic"
)

// An atomic flag leaves the gap open.
type Flagged struct {
	closed atomic.Bool
	wg     sync.WaitGroup
}

func (f *Flagged) Do(job func()) {
	if f.closed.Load() {
		return
	}
	f.wg.Add(1) // want `f\.wg\.Add.*f\.closed`
	defer f.wg.Done()
	job()
}

func (f *Flagged) Close() {
	f.closed.Store(true)
	f.wg.Wait()
}

// The check and the registration lie in helpers of a generic type.
type Hub[T any] struct {
	mu     sync.Mutex
	closed bool
	subs   map[string]chan T
}

func NewHub[T any]() *Hub[T] { return &Hub[T]{subs: map[string]chan T{}} }

func (h *Hub[T]) isClosed() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.closed
}

func (h *Hub[T]) Subscribe(name string) <-chan T {
	if h.isClosed() {
		return nil
	}
	ch := make(chan T)
	h.mu.Lock()
	defer h.mu.Unlock()
	h.subs[name] = ch // want `h\.subs`
	return ch
}

func (h *Hub[T]) Close() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.closed = true
	for name, ch := range h.subs {
		close(ch)
		delete(h.subs, name)
	}
}

// A read lock closes the gap.
type Guarded struct {
	mu     sync.RWMutex
	ctx    context.Context
	cancel context.CancelFunc
	wg     sync.WaitGroup
}

func NewGuarded() *Guarded {
	ctx, cancel := context.WithCancel(context.Background())
	return &Guarded{ctx: ctx, cancel: cancel}
}

func (g *Guarded) Do(job func()) {
	g.mu.RLock()
	defer g.mu.RUnlock()
	if g.ctx.Err() == nil {
		g.wg.Go(job)
	}
}

func (g *Guarded) Close() {
	g.mu.Lock()
	g.cancel()
	g.mu.Unlock()
	g.wg.Wait()
}
