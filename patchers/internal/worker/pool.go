// Package worker runs jobs that cannot be interrupted, such as Helm's templates and
// kustomize's builds, in child processes. One that passes a limit is ended.
package worker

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
)

// Size bounds a pool.
type Size struct {
	// Children is the most that run at once. There is never more than one a core.
	Children int
	// Memory is the most bytes that a job may take.
	Memory int
}

// Usual is the size of a command's pools.
var Usual = Size{Children: 8, Memory: 512 << 20}

// LimitError says which limit a job ran into. It reads as a predicate: "ran for more than 10s".
type LimitError string

func (e LimitError) Error() string { return string(e) }

// Pool starts a child only when all others are busy. A child ends with the program, when its input closes.
type Pool[Job, Answer any] struct {
	name  string
	size  Size
	turns chan struct{}
	mu    sync.Mutex
	idle  []*child
}

// NewPool must initialise a package's variable. In a child of that pool it does the
// jobs and never returns, so that every program, a test binary too, is its own worker.
func NewPool[Job, Answer any](name string, size Size, do func(Job) Answer) *Pool[Job, Answer] {
	if os.Getenv(poolVariable) == name {
		work(do, size.Memory)
		os.Exit(0)
	}
	turns := make(chan struct{}, min(runtime.GOMAXPROCS(0), size.Children))
	return &Pool[Job, Answer]{name: name, size: size, turns: turns}
}

// Worker is the use of one child, until Release.
type Worker[Job, Answer any] struct {
	*child
	pool *Pool[Job, Answer]
}

// Take waits for a free worker.
func (p *Pool[Job, Answer]) Take() Worker[Job, Answer] {
	p.turns <- struct{}{}
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return Worker[Job, Answer]{&child{Sent: map[uint64]bool{}}, p}
	}
	c := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	return Worker[Job, Answer]{c, p}
}

// StopIdle ends the children that have no job, which frees their memory.
func (p *Pool[Job, Answer]) StopIdle() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, c := range p.idle {
		c.Stop()
	}
}

// Release hands the worker back.
func (w Worker[Job, Answer]) Release() {
	w.pool.mu.Lock()
	w.pool.idle = append(w.pool.idle, w.child)
	w.pool.mu.Unlock()
	<-w.pool.turns
}

// Run has the job done. The error is a LimitError, or says how the child ended.
func (w Worker[Job, Answer]) Run(job Job, limit time.Duration) (answer Answer, err error) {
	if w.cmd == nil {
		if err := w.start(w.pool.name); err != nil {
			return answer, fmt.Errorf("could not be started in a process: %w", err)
		}
	}
	process := w.cmd.Process
	timer := time.AfterFunc(limit, func() { _ = process.Kill() })
	err = w.jobs.Encode(job)
	if err == nil {
		err = w.answers.Decode(&answer)
	}
	inTime := timer.Stop()
	if err == nil && inTime {
		return answer, nil
	}
	cmd, stderr := w.cmd, w.stderr
	w.Stop()
	switch lastWords := stderr.String(); {
	case !inTime:
		return answer, LimitError(fmt.Sprintf("ran for more than %s", limit))
	case strings.Contains(lastWords, "stack overflow"):
		return answer, LimitError("recursed without end")
	case strings.Contains(lastWords, outOfMemory), strings.Contains(lastWords, "cannot allocate memory"):
		return answer, LimitError(fmt.Sprintf("took more than %d MiB of memory", w.pool.size.Memory>>20))
	}
	return answer, fmt.Errorf("ended its process with %s", cmd.ProcessState)
}

// child is the program's end of a child process, which may not have started yet.
type child struct {
	// Sent is for the caller to note what the process already has. Stop empties it.
	Sent map[uint64]bool

	cmd     *exec.Cmd
	jobs    *gob.Encoder
	answers *gob.Decoder
	// stderr has the child's last words. They can quote values, so they are never shown.
	stderr *bytes.Buffer
}

func (c *child) start(pool string) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	cmd, stderr := exec.Command(program), &bytes.Buffer{}
	// Two threads: one for the job, and one to watch it. With no PATH, the job finds no program to run.
	cmd.Env, cmd.Stderr = []string{poolVariable + "=" + pool, "GOMAXPROCS=2", "GOTRACEBACK=none"}, stderr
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
	c.cmd, c.jobs, c.answers, c.stderr = cmd, gob.NewEncoder(stdin), gob.NewDecoder(stdout), stderr
	return nil
}

// Stop ends the process. The next job starts another.
func (c *child) Stop() {
	if c.cmd != nil {
		_ = c.cmd.Process.Kill() // it may have ended already
		_ = c.cmd.Wait()
	}
	*c = child{Sent: map[uint64]bool{}}
}
