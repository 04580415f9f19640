package a

import "sync"

type buffer struct{ lines []string }

type Log struct {
	mu  sync.Mutex
	buf *buffer
}

func NewLog() *Log { return &Log{buf: new(buffer)} }

func (l *Log) isOpen() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.buf != nil
}

// Print checks in one critical section, and uses in the next.
func (l *Log) Print(line string) {
	if !l.isOpen() {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.buf.lines = append(l.buf.lines, line) // want `l\.buf`
}

// Len checks again, and the last check counts.
func (l *Log) Len() int {
	if !l.isOpen() {
		return 0
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.buf == nil {
		return 0
	}
	return len(l.buf.lines)
}

func (l *Log) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.buf = nil
}
