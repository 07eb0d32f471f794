// Command farrier makes Rancher and Fleet, installed by Flux, run on tainted
// nodes and stay out of the way of node drains.
package main

import (
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/farrier-io/farrier/patchers/limit"
)

// errFindings ends a command whose error findings have been printed.
var errFindings = errors.New("error findings")

const (
	exitFindings = 1
	exitUsage    = 2
)

func main() {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(heapCeiling)
	}
	runtime.MemProfileRate = 0 // a library links the profiler in, and nothing reads it
	// Helm logs through the standard logger, and its lines can quote values.
	log.SetOutput(io.Discard)
	switch err := newRoot().Execute(); {
	case errors.Is(err, errFindings):
		os.Exit(exitFindings)
	case err != nil:
		if errors.As(err, new(*limit.Error)) {
			err = fmt.Errorf("%w; pass fewer or smaller files", err)
		}
		for line := range strings.Lines(strings.TrimSpace(err.Error()) + "\n") {
			fmt.Fprint(os.Stderr, "farrier: ", line)
		}
		if errors.As(err, new(invalidProfiles)) {
			os.Exit(exitFindings)
		}
		os.Exit(exitUsage)
	}
}
