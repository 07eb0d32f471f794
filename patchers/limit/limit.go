// Package limit bounds a run by counting what it takes in, across all its inputs.
//
// Bytes alone bound nothing: a node can be written in two, and aliases, shared
// ConfigMaps and profiles multiply what is written.
package limit

import (
	"fmt"
	"sync/atomic"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// Unit is a thing that is counted.
type Unit int

// The units.
const (
	// Bytes and Nodes are those of the YAML that is parsed, with aliases expanded.
	Bytes Unit = iota
	Nodes
	// Values are the nodes that releases are planned with. What several share counts for each.
	Values
	Releases
	Profiles
	Kustomizations
	// BuildTime is the milliseconds that kustomize runs, on all cores together.
	BuildTime
	units
)

var names = [units]string{
	Bytes:          "bytes of YAML, with aliases and references expanded",
	Nodes:          "YAML nodes, with aliases expanded",
	Values:         "nodes of values, with valuesFrom and the profile counted for each release",
	Releases:       "releases",
	Profiles:       "profiles",
	Kustomizations: "kustomizations",
	BuildTime:      "milliseconds of work for kustomize",
}

// Caps has the most that one run may take in of each unit.
type Caps [units]int

var (
	// Command keeps a command within 1 GiB.
	Command = Caps{
		Bytes: 64 << 20, Nodes: 1_000_000, Values: 300_000,
		Releases: 3000, Profiles: 3000, Kustomizations: 20_000, BuildTime: 600_000,
	}
	// Request keeps an HTTP request within 256 MiB.
	Request = Caps{
		Bytes: 10 << 20, Nodes: 250_000, Values: 60_000,
		Releases: 1000, Profiles: 100, Kustomizations: 200, BuildTime: 20_000,
	}
)

// Share is the given part of each cap.
func (c Caps) Share(parts, of int) Caps {
	for unit := range c {
		c[unit] = c[unit] * parts / of
	}
	return c
}

// Error says which cap a run would pass. Whoever shows it adds the remedy.
type Error struct {
	Unit Unit
	Cap  int
}

func (e *Error) Error() string {
	amount := message.NewPrinter(language.English).Sprint(e.Cap)
	return fmt.Sprintf("the input holds more than %s %s, the limit for one run", amount, names[e.Unit])
}

// Tally counts one run. It is safe for concurrent use, and a nil one counts nothing.
type Tally struct {
	caps Caps
	used [units]atomic.Int64
}

// NewTally starts a run. Caps that are all zero stand for Command.
func NewTally(caps Caps) *Tally {
	if caps == (Caps{}) {
		caps = Command
	}
	return &Tally{caps: caps}
}

// Caps are those that the run started with.
func (t *Tally) Caps() Caps {
	return t.caps
}

// Add counts what is about to be taken in. Past the cap it returns an *Error.
func (t *Tally) Add(unit Unit, amount int) error {
	if t != nil && t.used[unit].Add(int64(amount)) > int64(t.caps[unit]) {
		return &Error{Unit: unit, Cap: t.caps[unit]}
	}
	return nil
}
