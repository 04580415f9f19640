package c

func (s *Server) Read() bool {
	if s.closed.Load() {
		return false
	}
	s.refs.Add(1) // want "s.refs.Add can run after"
	return true
}

func (s *Server) Write(work func()) {
	if !s.closed.Load() {
		s.refs.Add(1) // want "s.refs.Add can run after"
		work()
	}
}
