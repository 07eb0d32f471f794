//go:build e2e

package cluster

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	cp "github.com/farrier-io/farrier/test/internal/controlplane"
)

const randomSteps, deadFlag = 200, "embedded-cluster-api"

// homes are where a commit can keep a value, weakest first.
var homes = []string{"ConfigMap", "Secret", "inline"}

// repository is one commit. Each home has a mark, which counts its changes.
type repository struct {
	marks               [3]int
	flag, taint         string
	flagHome, taintHome int
	profileTaint        string
}

func (r repository) valuesIn(home int) []string {
	values := []string{fmt.Sprintf("mark%d: %d", home, r.marks[home])}
	if r.flagHome == home {
		values = append(values, fmt.Sprintf(`features: "%s=false"`, r.flag))
	}
	if r.taintHome == home {
		values = append(values, tolerating(r.taint))
	}
	return values
}

// objects are in the order in which Flux applies them. The release "plain" has not opted in.
func (r repository) objects() []any {
	spec := []string{"valuesFrom: [{kind: ConfigMap, name: values}, {kind: Secret, name: values}]", inline(r.valuesIn(2)...)}
	return []any{
		valuesObject("ConfigMap", "values", r.valuesIn(0)...), valuesObject("Secret", "values", r.valuesIn(1)...),
		profile{name: "followed", taints: []string{r.profileTaint}},
		release{name: "plain", version: ">=2.13.0", optedOut: true, spec: spec},
		release{name: "rancher", version: ">=2.13.0", pin: "followed", spec: spec},
	}
}

// plain and patched are what summary gives for this commit's values.
func (r repository) plain() string {
	return fmt.Sprintf("%v %s=false [%s]", r.marks, r.flag, r.taint)
}

func (r repository) patched() string {
	return fmt.Sprintf("%v %s=false,managed-system-upgrade-controller=false [%s %s]", r.marks, r.flag, r.taint, r.profileTaint)
}

func summary(u upgrade) string {
	marks := []any{u.values["mark0"], u.values["mark1"], u.values["mark2"]}
	return fmt.Sprintf("%v %v [%s]", marks, u.values["features"], keysAt(u.values, []string{"extraTolerations"}))
}

func valid(version, flags string) bool {
	return !strings.HasPrefix(version, "2.14") || !strings.Contains(flags, deadFlag)
}

// walk is a run of random steps.
type walk struct {
	*world
	t       *testing.T
	random  *rand.Rand
	commits []repository
	version string
	// applied says that the last commit is wholly in the cluster.
	applied bool
	kills   int
}

// TestRandomSteps takes another seed from $FARRIER_SEED.
func TestRandomSteps(t *testing.T) {
	seed, _ := strconv.ParseUint(os.Getenv("FARRIER_SEED"), 10, 64)
	w := &walk{world: start(t), t: t, random: rand.New(rand.NewPCG(seed, 13)), version: version}
	w.commits = []repository{{flag: "harvester", taint: "own", profileTaint: "infra"}}
	w.push(nil)
	for range randomSteps {
		w.step()
		if w.random.IntN(3) == 0 {
			w.converge()
		}
	}
	w.converge()

	revisions := w.flux.upgrades("rancher")
	mixed, invalid := w.faults(revisions, repository.patched)
	if len(mixed)+len(invalid) > 0 || len(revisions) < randomSteps/5 {
		t.Errorf("of %d revisions, these had no commit's values: %q\nand these were invalid: %q", len(revisions), mixed, invalid)
	}
	for _, revision := range revisions {
		if strings.HasPrefix(revision.String(), "NOT") {
			t.Error(revision)
		}
	}
	plain := w.flux.upgrades("plain")
	mixed, invalid = w.faults(plain, repository.plain)
	t.Logf("seed %d: %d commits, %d kills, %d revisions; without Farrier %d revisions, %d mixed and %d invalid",
		seed, len(w.commits), w.kills, len(revisions), len(plain), len(mixed), len(invalid))
	if len(mixed) == 0 || len(invalid) == 0 {
		t.Error("the steps never troubled plain Flux, so they prove nothing")
	}
}

func (w *walk) faults(revisions []upgrade, valuesOf func(repository) string) (mixed, invalid []string) {
	for _, revision := range revisions {
		got := summary(revision)
		if !slices.ContainsFunc(w.commits, func(r repository) bool { return valuesOf(r) == got }) {
			mixed = append(mixed, got)
		}
		if !valid(revision.chart.Metadata.Version, got) {
			invalid = append(invalid, got)
		}
	}
	return mixed, invalid
}

func (w *walk) step() {
	switch roll := w.random.IntN(100); {
	case roll < 60:
		w.edit(1 + w.random.IntN(3))
		w.push(nil)
	case roll < 70:
		w.edit(0)
		w.push(nil)
	case roll < 95:
		w.version = []string{"2.13.3", "2.13.4", "2.14.1", "2.14.4"}[w.random.IntN(4)]
		w.flux.moveRange("rancher", w.version)
		w.flux.moveRange("plain", w.version)
	case roll < 98:
		w.kill()
	default:
		w.edit(2)
		w.push(func() { w.kill(); w.kill() })
	}
}

// edit makes a commit with that many changes to values, or with none to the profile alone.
func (w *walk) edit(changes int) {
	next := w.commits[len(w.commits)-1]
	if changes == 0 || w.random.IntN(5) == 0 {
		next.profileTaint = fmt.Sprint("infra-", len(w.commits))
	}
	for range changes {
		switch home := w.random.IntN(len(homes)); w.random.IntN(4) {
		case 0:
			next.flagHome = home
		case 1:
			next.flagHome, next.flag = home, []string{"harvester", "legacy", deadFlag}[w.random.IntN(3)]
		case 2:
			next.taintHome, next.taint = home, fmt.Sprint("own-", len(w.commits))
		default:
			next.marks[home]++
		}
	}
	w.commits = append(w.commits, next)
}

// push applies the last commit one object at a time. A mishap comes between the values and the releases.
func (w *walk) push(mishap func()) {
	w.applied = nil == w.commit(w.t, func() error {
		// Flux applies nothing unless every dry run passes.
		if err := w.probe(w.t); err != nil {
			return err
		}
		for i, object := range w.commits[len(w.commits)-1].objects() {
			if i == 2 && mishap != nil {
				mishap()
			}
			time.Sleep(rand.N(20 * time.Millisecond)) // unseeded, as how often a commit is tried varies
			if err := w.applyPart(w.t, object); err != nil {
				return err
			}
		}
		return nil
	})
}

func (w *walk) kill() {
	if len(w.replicas) == 0 {
		return
	}
	w.kills++
	i := w.random.IntN(len(w.replicas))
	led := metric(w.replicas[i], "farrier_leader") == 1
	w.replicas[i].Kill()
	w.replicas = slices.Delete(w.replicas, i, i+1)
	if led {
		// This spares the wait for the lease to run out.
		_ = w.Client.Delete(w.t.Context(), &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: cp.Namespace, Name: cp.Name}})
	}
}

// converge mends the cluster, and waits until the last commit is out or held.
func (w *walk) converge() {
	for len(w.replicas) < 2 {
		w.replicas = append(w.replicas, w.farrier.Start(w.t))
	}
	last := w.commits[len(w.commits)-1]
	cp.Eventually(w.t, "commit "+last.patched()+" at "+w.version, func() error {
		if !w.applied {
			w.push(nil)
		}
		shown := w.shown(w.t, "rancher")
		if !valid(w.version, last.flag) && strings.Contains(shown, "features-invalid") {
			return nil
		}
		revisions := w.flux.upgrades("rancher")
		if n := len(revisions); n > 0 && summary(revisions[n-1]) == last.patched() && revisions[n-1].chart.Metadata.Version == w.version {
			return nil
		}
		return fmt.Errorf("Flux shows %q", shown)
	})
}
