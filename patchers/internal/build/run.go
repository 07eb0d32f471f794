package build

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	sigsjson "sigs.k8s.io/json"

	"github.com/farrier-io/farrier/patchers/internal/inputs"
	"github.com/farrier-io/farrier/patchers/limit"
)

// maxBuildTime is a variable so that a test need not wait for it.
var maxBuildTime = 30 * time.Second

// cache is shared by a repository and its edited forms, so that each distinct
// build is made once, and an object that many clusters get is kept once.
type cache struct {
	mu      sync.Mutex
	answers map[[sha256.Size]byte]func() answer
	objects map[string]*cachedObject
}

type cachedObject struct {
	json     string
	decoding sync.Once
	manifest inputs.Manifest
}

func (b *Build) make() answer {
	b.making.Do(func() {
		if b.top == nil {
			b.answer = answer{Failure: b.gaps[0].Cause}
			return
		}
		b.answer = b.repository.cache.answer(b.repository.Set, b.job())
	})
	return b.answer
}

// preparedJob is a job with the files that it is made of.
type preparedJob struct {
	job
	inputs map[string]*inputs.File
}

func (b *Build) job() preparedJob {
	r := b.repository
	j := preparedJob{
		job{Folder: b.top.path, Generated: b.top.generated, Omit: map[string][]string{}, Kinds: r.kinds},
		map[string]*inputs.File{},
	}
	if b.kustomization != nil {
		j.Flux = b.fluxSpec()
	}
	for _, f := range b.folders {
		for _, name := range f.others {
			j.inputs[name] = r.File(name)
		}
	}
	for _, f := range b.folders {
		j.addFolder(r, f)
	}
	maps.DeleteFunc(j.inputs, func(_ string, file *inputs.File) bool { return file == nil })
	return j
}

func (j *preparedJob) addFolder(r *Repository, f *folder) {
	for _, name := range f.resources {
		// The annotation must not get into a file that is also a patch or a generator's source.
		if j.inputs[name] == nil && !r.LeftOut(name) && slices.ContainsFunc(r.kinds, r.File(name).MayHold) {
			j.Resources = append(j.Resources, name)
		}
		j.inputs[name] = r.File(name)
	}
	if f.file == nil {
		return
	}
	for _, name := range kustomizationNames {
		name = path.Join(f.path, name)
		if r.Listed(name) || name == f.file.Abs {
			j.inputs[name] = r.File(name)
			if len(f.omitted) > 0 {
				j.Omit[name] = f.omitted
			}
		}
	}
	j.OwnSchema = j.OwnSchema || f.recipe != nil && f.recipe.Map("openapi") != nil
}

func (j preparedJob) digest() [sha256.Size]byte {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %q %q", j.Folder, j.Generated, j.Flux)
	for _, name := range slices.Sorted(maps.Keys(j.inputs)) {
		fmt.Fprintf(hash, "%q %x", name, j.inputs[name].Digest())
	}
	return [sha256.Size]byte(hash.Sum(nil))
}

func (c *cache) answer(set *inputs.Set, j preparedJob) answer {
	key := j.digest()
	c.mu.Lock()
	if c.answers[key] == nil {
		c.answers[key] = sync.OnceValue(func() answer { return c.run(set, j) })
	}
	get := c.answers[key]
	c.mu.Unlock()
	return get()
}

func (c *cache) run(set *inputs.Set, j preparedJob) answer {
	j.Files = make(files, len(j.inputs))
	for name, file := range j.inputs {
		j.Files[name] = file.Data
	}
	pool, caps := workers, set.Caps()
	if caps[limit.Bytes] <= limit.Request[limit.Bytes] {
		pool = requestWorkers
	}
	w := pool.Take()
	defer w.Release()
	if err := set.Err(); err != nil {
		return answer{Failure: err.Error()}
	}
	start := time.Now()
	got, err := w.Run(j.job, min(maxBuildTime, time.Duration(caps[limit.BuildTime]+1)*time.Millisecond))
	set.Count(limit.BuildTime, int(time.Since(start).Milliseconds()))
	if err != nil {
		return answer{Failure: "kustomize " + err.Error()}
	}
	for i, object := range got.Objects {
		got.Objects[i].JSON = c.keep(set, object.JSON).json
	}
	return got
}

func (c *cache) keep(set *inputs.Set, json string) *cachedObject {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.objects[json] == nil {
		set.Count(limit.Bytes, len(json))
		c.objects[json] = &cachedObject{json: json}
	}
	return c.objects[json]
}

func (c *cache) decode(set *inputs.Set, json string) inputs.Manifest {
	object := c.keep(set, json)
	object.decoding.Do(func() {
		set.Count(limit.Nodes, 2*strings.Count(json, ",")) // about a key and a value for each
		if set.Err() == nil {
			// It cannot fail, since the child encoded it.
			_ = sigsjson.UnmarshalCaseSensitivePreserveInts([]byte(json), &object.manifest.Value)
		}
	})
	return object.manifest
}

// Rest ends kustomize's processes, which frees their memory. A later build starts them again.
func Rest() {
	workers.StopIdle()
}
