package output

import (
	"fmt"
	"sync/atomic"
	"time"
)

// Progress tells of a long read. A short one prints nothing.
type Progress struct {
	count      atomic.Int64
	stop, done chan struct{}
}

// StartProgress redraws one line on a terminal, and elsewhere adds a line now and then.
func (p Printer) StartProgress(noun string) *Progress {
	interval := 5 * time.Second
	if p.Terminal {
		interval = time.Second
	}
	progress := &Progress{stop: make(chan struct{}), done: make(chan struct{})}
	go progress.run(p, noun, interval)
	return progress
}

func (g *Progress) run(p Printer, noun string, interval time.Duration) {
	defer close(g.done)
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	width := 0
	for {
		select {
		case <-g.stop:
			if width > 0 {
				fmt.Fprintf(p, "\r%*s\r", width, "")
			}
			return
		case <-ticker.C:
			line := "reading: " + Count(int(g.count.Load()), noun) + " so far"
			if p.Terminal {
				width = len(line)
				fmt.Fprint(p, "\r", line)
			} else {
				fmt.Fprintln(p, line)
			}
		}
	}
}

// Add counts one more.
func (g *Progress) Add() {
	g.count.Add(1)
}

// Stop returns once the line is cleared.
func (g *Progress) Stop() {
	close(g.stop)
	<-g.done
}
