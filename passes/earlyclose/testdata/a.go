package a

import "sync"

// The loop may still send when its channel is closed.
type Clock struct {
	quit, ticks chan struct{}
	wg          sync.WaitGroup
}

func NewClock() *Clock {
	c := &Clock{quit: make(chan struct{}), ticks: make(chan struct{}, 1)}
	c.wg.Go(func() {
		for {
			select {
			case <-c.quit:
				return
			default:
				c.ticks <- struct{}{}
			}
		}
	})
	return c
}

func (c *Clock) Ticks() <-chan struct{} { return c.ticks }

func (c *Clock) Stop() {
	close(c.quit)
	close(c.ticks) // want `c\.ticks`
	c.wg.Wait()
}

// Closing the queue is what ends the wait.
type Worker struct {
	jobs chan func()
	wg   sync.WaitGroup
}

func NewWorker(jobs ...func()) *Worker {
	w := &Worker{jobs: make(chan func(), len(jobs))}
	for _, job := range jobs {
		w.jobs <- job
	}
	w.wg.Go(func() {
		for job := range w.jobs {
			job()
		}
	})
	return w
}

func (w *Worker) Stop() {
	close(w.jobs)
	w.wg.Wait()
}
