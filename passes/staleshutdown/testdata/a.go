package a

import (
	"io"
	"sync"
)

// The link is still on offer while it is being closed.
type Shared struct {
	Dial func() io.Closer

	mu    sync.Mutex
	users int
	link  io.Closer
}

func (s *Shared) Get() io.Closer {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.link == nil {
		s.link = s.Dial()
	}
	s.users++
	return s.link
}

func (s *Shared) Put() {
	s.mu.Lock()
	s.users--
	link, last := s.link, s.users == 0
	s.mu.Unlock()
	if last {
		link.Close() // want `link\.Close.*s\.users`
	}
}

// The link is detached under the lock, so nobody else can get it.
type Detached struct {
	Dial func() io.Closer

	mu    sync.Mutex
	users int
	link  io.Closer
}

func (s *Detached) Get() io.Closer {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.link == nil {
		s.link = s.Dial()
	}
	s.users++
	return s.link
}

func (s *Detached) Put() {
	s.mu.Lock()
	s.users--
	link, last := s.link, s.users == 0
	if last {
		s.link = nil
	}
	s.mu.Unlock()
	if last {
		link.Close()
	}
}
