package chart

// The child process: this same program, started again with workerVariable set.

import (
	"encoding/gob"
	"fmt"
	"io"
	"log"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"helm.sh/helm/v3/pkg/chart/loader"
)

const (
	workerVariable = "FARRIER_RENDER_WORKER"
	// outOfMemory is also what Go's runtime says when the system has no more.
	outOfMemory = "out of memory"
	// workerHeapFloor spaces out collections, which a small heap would need in every render.
	workerHeapFloor = 8 << 20
)

// job asks for one render. Files are sent only with a worker's first job for that chart.
type job struct {
	Chart                        uint64
	Files                        []*loader.BufferedFile
	Name, Namespace, KubeVersion string
	Values                       []byte // JSON
}

type answer struct {
	Objects []byte // JSON
	Failure string
}

// init takes the child over before main, so that every program which can render,
// a test binary too, is its own worker with nothing to call.
func init() {
	if os.Getenv(workerVariable) != "" {
		work(gob.NewDecoder(os.Stdin), gob.NewEncoder(os.Stdout))
		os.Exit(0)
	}
}

func work(jobs *gob.Decoder, answers *gob.Encoder) {
	defer runtime.KeepAlive(new([workerHeapFloor]byte))
	log.SetOutput(io.Discard) // Helm's lines can quote values
	debug.SetMaxStack(maxRenderStack)
	debug.SetMemoryLimit(maxRenderMemory * 3 / 4) // so that garbage alone does not reach the limit
	go watch(os.Getppid())
	charts := map[uint64]*templates{}
	for {
		var j job
		if jobs.Decode(&j) != nil || answers.Encode(do(j, charts)) != nil {
			return
		}
	}
}

func do(j job, charts map[uint64]*templates) answer {
	var err error
	if j.Files != nil {
		if charts[j.Chart], err = loadTemplates(j.Files); err != nil {
			return answer{Failure: err.Error()}
		}
	}
	objects, err := charts[j.Chart].objects(j)
	if err != nil {
		return answer{Failure: err.Error()}
	}
	return answer{Objects: objects}
}

// watch ends the process when it has too much memory, or no parent left to end it.
func watch(parent int) {
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	for range time.Tick(10 * time.Millisecond) {
		metrics.Read(heap)
		if heap[0].Value.Uint64() > maxRenderMemory {
			fmt.Fprintln(os.Stderr, outOfMemory)
			os.Exit(1)
		}
		if os.Getppid() != parent {
			os.Exit(1)
		}
	}
}
