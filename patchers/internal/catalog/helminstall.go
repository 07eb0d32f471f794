package catalog

import (
	"slices"
	"sync"
)

type installerData struct {
	HelmInstall struct {
		Workload
		Bootstrap Workload `json:"bootstrap"`
	} `json:"helmInstall"`
}

var installers = sync.OnceValue(func() *installerData { return mustRead[installerData]("installers") })

// HelmInstall is the Job that RKE2 and K3s run for a HelmChart of that namespace and name.
func HelmInstall(namespace, name string, bootstrap bool) Workload {
	job := installers().HelmInstall
	w := job.Workload
	if bootstrap {
		w.BuiltIn, w.Selector = job.Bootstrap.BuiltIn, job.Bootstrap.Selector
	}
	if !slices.Contains(w.Match.Namespaces, namespace) || !w.Match.ServiceAccount.Matches("helm-"+name) {
		w.Match = nil
	}
	return w
}
