package c

import "io"

type Writer struct {
	out   io.WriteCloser
	lines chan []byte
	done  chan struct{}
}

func New(out io.WriteCloser) *Writer {
	w := &Writer{out: out, lines: make(chan []byte, 8), done: make(chan struct{})}
	go func() {
		defer close(w.done)
		for line := range w.lines {
			w.out.Write(line)
		}
	}()
	return w
}

func (w *Writer) Log(line []byte) { w.lines <- line }

func (w *Writer) Close() error {
	close(w.lines)
	err := w.out.Close() // want "w.out.Close comes before"
	<-w.done
	return err
}
