package chart

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"time"

	"helm.sh/helm/v3/pkg/chart/loader"
)

const (
	maxWorkers = 8
	// maxKeptCharts is how many charts a worker keeps before it is replaced.
	maxKeptCharts = 32
)

var workers = pool{turns: make(chan struct{}, min(runtime.GOMAXPROCS(0), maxWorkers))}

// pool has at most one worker a core. A worker starts only when all others are
// busy, and ends with the program, when its input closes.
type pool struct {
	turns chan struct{}
	mu    sync.Mutex
	idle  []*worker
}

func (p *pool) take() *worker {
	p.turns <- struct{}{}
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return &worker{}
	}
	w := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	return w
}

func (p *pool) release(w *worker) {
	p.mu.Lock()
	p.idle = append(p.idle, w)
	p.mu.Unlock()
	<-p.turns
}

// worker is the program's end of a child process. The zero value has none yet.
type worker struct {
	cmd     *exec.Cmd
	jobs    *gob.Encoder
	answers *gob.Decoder
	// stderr has the child's last words. They can quote values, so they are never shown.
	stderr *bytes.Buffer
	charts map[uint64]bool
}

// limitError says which limit the templates ran into.
type limitError string

func (e limitError) Error() string { return string(e) }

func (w *worker) run(c *Chart, j job) (got answer, err error) {
	if len(w.charts) >= maxKeptCharts && !w.charts[c.id] {
		w.stop()
	}
	if w.cmd == nil {
		if err := w.start(); err != nil {
			return got, fmt.Errorf("cannot start the process that runs templates: %w", err)
		}
	}
	if !w.charts[c.id] {
		for _, file := range c.helm.Raw {
			j.Files = append(j.Files, &loader.BufferedFile{Name: file.Name, Data: file.Data})
		}
		w.charts[c.id] = true
	}
	process := w.cmd.Process
	timer := time.AfterFunc(maxRenderTime, func() { _ = process.Kill() })
	err = w.jobs.Encode(j)
	if err == nil {
		err = w.answers.Decode(&got)
	}
	inTime := timer.Stop()
	if err == nil && inTime {
		return got, nil
	}
	state, lastWords := w.stop()
	switch {
	case !inTime:
		return got, limitError(fmt.Sprintf("the templates ran for more than %s", maxRenderTime))
	case strings.Contains(lastWords, "stack overflow"):
		return got, limitError("the templates call themselves without end")
	case strings.Contains(lastWords, outOfMemory), strings.Contains(lastWords, "cannot allocate memory"):
		return got, limitError(fmt.Sprintf("the templates took more than %d MiB of memory", maxRenderMemory>>20))
	}
	return got, fmt.Errorf("the process that runs templates ended with %s", state)
}

func (w *worker) start() error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	cmd, stderr := exec.Command(program), &bytes.Buffer{}
	// Two threads: one for the templates, and one to watch them.
	cmd.Env, cmd.Stderr = []string{workerVariable + "=1", "GOMAXPROCS=2", "GOTRACEBACK=none"}, stderr
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	*w = worker{cmd: cmd, jobs: gob.NewEncoder(stdin), answers: gob.NewDecoder(stdout), stderr: stderr, charts: map[uint64]bool{}}
	return nil
}

func (w *worker) stop() (state *os.ProcessState, lastWords string) {
	_ = w.cmd.Process.Kill() // it may have ended already
	_ = w.cmd.Wait()
	state, lastWords = w.cmd.ProcessState, w.stderr.String()
	*w = worker{}
	return state, lastWords
}
