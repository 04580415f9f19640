package a

import (
	"io"
	"slices"
	"sync"
)

// A connection that is made during the wait is never closed.
type Before struct {
	mu      sync.Mutex
	dialing sync.WaitGroup
	conns   []io.Closer
}

func (d *Before) Dial(dial func() io.Closer) {
	d.dialing.Go(func() {
		conn := dial()
		d.mu.Lock()
		defer d.mu.Unlock()
		d.conns = append(d.conns, conn)
	})
}

func (d *Before) Close() {
	d.mu.Lock()
	conns := slices.Clone(d.conns) // want `d\.conns`
	d.mu.Unlock()
	d.dialing.Wait()
	for _, conn := range conns {
		conn.Close()
	}
}

// The copy is made after the wait.
type After struct {
	mu      sync.Mutex
	dialing sync.WaitGroup
	conns   []io.Closer
}

func (d *After) Dial(dial func() io.Closer) {
	d.dialing.Go(func() {
		conn := dial()
		d.mu.Lock()
		defer d.mu.Unlock()
		d.conns = append(d.conns, conn)
	})
}

func (d *After) Close() {
	d.dialing.Wait()
	d.mu.Lock()
	conns := slices.Clone(d.conns)
	d.mu.Unlock()
	for _, conn := range conns {
		conn.Close()
	}
}
