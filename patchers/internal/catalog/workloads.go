package catalog

import "slices"

// Workloads lists what a release runs. The chart decides what is rendered, and
// the binary what is made later. Both versions must be known ones.
func (p *Product) Workloads(chart, binary Version) []Workload {
	key := [2]Version{chart, binary}
	if cached, ok := p.workloads.Load(key); ok {
		return cached.([]Workload)
	}
	var rendered, local, downstream []Workload
	for _, row := range p.Rows {
		version, list := binary, &local
		switch row.Origin {
		case Chart:
			version, list = chart, &rendered
		case Downstream:
			list = &downstream
		}
		if w, exists := p.workloadIn(row, version); exists {
			*list = append(*list, w)
		}
	}
	all := slices.Clip(slices.Concat(rendered, p.bundled(binary), local, downstream))
	if chart == binary { // pairs of different versions are too many to keep
		p.workloads.Store(key, all)
	}
	return all
}

func (p *Product) workloadIn(row Row, version Version) (Workload, bool) {
	i := slices.IndexFunc(row.Revisions, func(r Revision) bool { return r.Versions.Admits(version) })
	if i < 0 {
		return Workload{}, false
	}
	w := row.In(row.Revisions[i])
	w.FedBy = nil
	for _, feed := range row.FedBy {
		if feed.Versions.Admits(version) {
			feed.Value, _ = p.Value(feed.Key)
			w.FedBy = append(w.FedBy, feed)
		}
	}
	return w, true
}

// Main finds the chart's own server among its workloads.
func Main(workloads []Workload) Workload {
	return workloads[slices.IndexFunc(workloads, func(w Workload) bool { return w.Main })]
}

// bundled lists the workloads of the chart that the product installs itself,
// which no post-renderer sees.
func (p *Product) bundled(binary Version) []Workload {
	if p.Bundle == nil {
		return nil
	}
	inner := Find(p.Bundle.Product)
	version, _ := ParseVersion(p.Bundle.Charts[binary.String()])
	version, _ = inner.Nearest(version)
	var workloads []Workload
	for _, w := range inner.Workloads(version, version) {
		if !slices.ContainsFunc(p.Rows, func(r Row) bool { return r.Name == w.Name }) {
			workloads = append(workloads, p.adopt(w, binary))
		}
	}
	return workloads
}

// adopt restates a workload of the bundled chart in the product's own values and flags.
func (p *Product) adopt(inner Workload, binary Version) Workload {
	under := p.Bundle.Under + "."
	w := inner
	w.Origin, w.Main, w.FedBy, w.DisabledBy = Runtime, false, nil, nil
	w.RemovedBy = [][]string{p.Bundle.RemovedBy}
	for _, key := range inner.DisabledBy {
		w.DisabledBy = append(w.DisabledBy, under+key)
		if flag, switched := p.Bundle.Switches[key]; switched {
			w.RemovedBy = append(w.RemovedBy, []string{flag})
		}
	}
	for _, feed := range inner.FedBy {
		key := under + feed.Key
		if slices.Contains(p.Bundle.Passes, feed.Key) {
			key = feed.Key
		}
		feed.Value, _ = p.Value(key)
		feed.Through = "" // with no post-renderer between them, the copy is the value
		w.FedBy = append(w.FedBy, feed)
	}
	if inner.Shards != "" {
		w.Shards = under + inner.Shards
	}
	if _, fed := w.Feed(FieldTolerations); fed && p.Bundle.TaintCopyVersions.Admits(binary) {
		w.TaintCopy = CopyOnce
	}
	return w
}
