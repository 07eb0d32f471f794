package chart

// Templates run in a child process, which keeps the charts that it has been sent.

import (
	"fmt"

	"helm.sh/helm/v3/pkg/chart/loader"

	"github.com/farrier-io/farrier/patchers/internal/worker"
)

// maxKeptCharts is how many charts a worker keeps before it is replaced.
const maxKeptCharts = 32

var (
	workers = worker.NewPool("render", worker.Usual, do)
	// kept is the child's.
	kept = map[uint64]*templates{}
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

func (c *Chart) send(w worker.Worker[job, answer], j job) (answer, error) {
	if !w.Sent[c.id] {
		if len(w.Sent) >= maxKeptCharts {
			w.Stop()
		}
		for _, file := range c.helm.Raw {
			j.Files = append(j.Files, &loader.BufferedFile{Name: file.Name, Data: file.Data})
		}
		w.Sent[c.id] = true
	}
	got, err := w.Run(j, maxRenderTime)
	if err != nil {
		return got, fmt.Errorf("the templates %w", err)
	}
	return got, nil
}

func do(j job) answer {
	var err error
	if j.Files != nil {
		if kept[j.Chart], err = loadTemplates(j.Files); err != nil {
			return answer{Failure: err.Error()}
		}
	}
	objects, err := kept[j.Chart].objects(j)
	if err != nil {
		return answer{Failure: err.Error()}
	}
	return answer{Objects: objects}
}
