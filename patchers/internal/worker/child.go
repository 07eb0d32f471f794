package worker

// The child process: this same program, started again with poolVariable set.

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"syscall"
	"time"
)

const (
	poolVariable = "FARRIER_WORKER"
	// outOfMemory is also what Go's runtime says when the system has no more.
	outOfMemory = "out of memory"

	maxStack = 64 << 20
	// runtimeData is what Go maps for itself, and mostly leaves untouched.
	runtimeData = 128 << 20
	// heapFloor spaces out collections, which a small heap would need in every job.
	heapFloor = 12 << 20
)

// ErrOffline is what a job gets for any HTTP request.
var ErrOffline = errors.New("a worker has no network")

type offline struct{}

func (offline) RoundTrip(*http.Request) (*http.Response, error) { return nil, ErrOffline }

func work[Job, Answer any](do func(Job) Answer, maxMemory int) {
	defer runtime.KeepAlive(new([heapFloor]byte))
	http.DefaultTransport = offline{}
	// Libraries print warnings, which can quote values. The runtime still has the real stream.
	stderr := os.Stderr
	os.Stderr = nil
	log.SetOutput(io.Discard)
	debug.SetMaxStack(maxStack)
	debug.SetMemoryLimit(int64(maxMemory) * 3 / 4) // so that garbage alone does not reach the limit
	capAllocations(uint64(maxMemory))
	go watch(os.Getppid(), uint64(maxMemory), stderr)

	jobs, answers := gob.NewDecoder(os.Stdin), gob.NewEncoder(os.Stdout)
	for {
		var job Job
		if jobs.Decode(&job) != nil || answers.Encode(do(job)) != nil {
			return
		}
	}
}

// capAllocations has the system refuse one huge allocation, which could fill up before watch
// looks again. The race detector needs far more room than that.
func capAllocations(maxMemory uint64) {
	info, _ := debug.ReadBuildInfo()
	if info == nil || !slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		most := 2*maxMemory + runtimeData
		_ = syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: most, Max: most}) // or it is lower already
	}
}

// watch ends the process when it has too much memory, or no parent left to end it.
func watch(parent int, maxMemory uint64, stderr io.Writer) {
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	for range time.Tick(10 * time.Millisecond) {
		metrics.Read(heap)
		if heap[0].Value.Uint64() > maxMemory {
			fmt.Fprintln(stderr, outOfMemory)
			os.Exit(1)
		}
		if os.Getppid() != parent {
			os.Exit(1)
		}
	}
}
