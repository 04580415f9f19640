package c

import "sync/atomic"

type Server struct {
	closed atomic.Bool
	refs   atomic.Int64
}

func (s *Server) Close() { s.closed.Store(true) }

func (s *Server) Release() { s.refs.Add(-1) }
