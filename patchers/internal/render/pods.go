package render

import (
	"encoding/json"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/env"
	"github.com/farrier-io/farrier/patchers/internal/flags"
	"github.com/farrier-io/farrier/patchers/internal/resolve"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/schemas"
)

// Pod is one source of pods in the cluster, before admission.
type Pod struct {
	// Workload is the catalog's, or for an object that the catalog lacks, one with only its name and kind.
	Workload catalog.Workload
	// Object holds the pod's spec, where its kind has it.
	Object Object
	// Successor says that this is what replaces a workload that is taken over.
	Successor bool
}

// Pods lists the pods of the manifest, and those that Rancher and Fleet then make.
func (m *Manifest) Pods(t *resolve.Target, filled values.Tree) []Pod {
	var pods []Pod
	for _, object := range m.Objects {
		if !MakesPods(object) {
			continue
		}
		w, known := WorkloadOf(t, filled, object)
		if !known {
			w = catalog.Workload{Name: Name(object), Origin: catalog.Chart, Traits: catalog.Traits{Kind: Kind(object)}}
		}
		w.Optional = w.Optional && m.Predicted
		pods = append(pods, Pod{Workload: w, Object: object})
		if w.TakenOver != nil {
			w.BuiltIn, w.FedBy, w.Origin = w.TakenOver.BuiltIn, nil, catalog.Runtime
			pods = append(pods, Pod{Workload: w, Object: runtimeObject(w, PredictSpec(w, nil)), Successor: true})
		}
	}
	return append(pods, m.runtimePods(t, filled)...)
}

func (m *Manifest) runtimePods(t *resolve.Target, filled values.Tree) []Pod {
	environment := m.Env(t, filled)
	off, tree := t.FlagsOff(environment[flags.Env]), m.Passed(t, filled)
	certain := !slices.ContainsFunc(m.Untried, func(u Untried) bool { return u.Env })
	if !certain { // nothing is taken to be switched off
		off = nil
	}
	var pods []Pod
	for _, w := range t.Workloads {
		isController := w.Role == catalog.RoleUpgradeController
		switchedOff := certain && isController && t.Product.UpgradeControllerOff(environment, t.Binary)
		if w.Origin != catalog.Runtime || resolve.Disabled(w, tree) || w.Removed(off) || switchedOff {
			continue
		}
		spec := m.runtimeSpec(w, tree)
		if agent, placed := t.InLocalCluster(w); placed {
			spec = PredictSpec(agent, t.Site.LocalCluster.Spec)
		}
		for _, object := range withShards(w, runtimeObject(w, spec), tree) {
			pods = append(pods, Pod{Workload: w, Object: object})
		}
	}
	return pods
}

func runtimeObject(w catalog.Workload, spec Object) Object {
	return PodSpecPath(w.Kind).With(Object{"kind": w.Kind, "metadata": Object{"name": w.Name}}, spec)
}

// runtimeSpec takes a field that is copied from another workload out of that one's final spec.
func (m *Manifest) runtimeSpec(w catalog.Workload, tree values.Tree) Object {
	direct := w
	direct.FedBy = slices.DeleteFunc(slices.Clone(w.FedBy), func(f catalog.Feed) bool { return f.Through != "" })
	spec := PredictSpec(direct, tree)
	for _, feed := range w.FedBy {
		i := slices.IndexFunc(m.Objects, func(o Object) bool { return MakesPods(o) && Name(o) == feed.Through })
		if i >= 0 {
			spec = paste(spec, schemas.Path{string(feed.Field)}, PodSpec(m.Objects[i])[string(feed.Field)])
		}
	}
	return spec
}

// Passed is the values with those that Rancher passes on as it finds them in rancher-config.
func (m *Manifest) Passed(t *resolve.Target, filled values.Tree) values.Tree {
	var config Object
	if i := slices.IndexFunc(m.Objects, IsConfig); i >= 0 {
		config = m.Objects[i]
	}
	for _, value := range t.Product.Values {
		if value.ConfigKey == "" {
			continue
		}
		var passed values.Tree
		if t.Read(value) {
			passed, _ = values.Open(schemas.Path{"data", value.ConfigKey}.Text(config))
		}
		filled = values.Key(value.Key)[:1].With(filled, passed)
	}
	return filled
}

// Env is the final environment of Rancher's container.
func (m *Manifest) Env(t *resolve.Target, filled values.Tree) map[string]string {
	for _, object := range m.Objects {
		if w, _ := WorkloadOf(t, filled, object); w.Role == catalog.RoleServer {
			return env.Values(AtContainer.Child("env").List(object))
		}
	}
	return nil
}

// Unpatched is what the release comes to without Farrier's patches, as far as is known without the chart.
func Unpatched(t *resolve.Target, filled values.Tree) *Manifest {
	if t.Release.Rendered != nil {
		return &Manifest{Objects: t.Release.Rendered}
	}
	m := &Manifest{Predicted: true}
	m.Objects, m.Untried = Try(Predict(t, filled), fill(t.Release.UserPatches(), t.Release.Variables))
	return m
}

// Placement is the part of a pod's spec that decides where it may run.
func Placement(spec Object) corev1.PodSpec {
	fields := Object{}
	for _, field := range catalog.Fields {
		if field != catalog.FieldTolerations {
			fields[string(field)] = spec[string(field)]
		}
	}
	var decoded corev1.PodSpec
	encoded, _ := json.Marshal(fields)
	_ = json.Unmarshal(encoded, &decoded) // a field of the wrong type is the API server's to refuse
	decoded.Tolerations = Tolerations(spec).Core()
	return decoded
}
