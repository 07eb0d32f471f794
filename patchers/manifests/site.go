package manifests

// What the repository says of the cluster around a release.

import (
	"cmp"
	"path"
	"strings"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/build"
	"github.com/farrier-io/farrier/patchers/internal/inputs"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/patchers/internal/variables"
	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
	"github.com/farrier-io/farrier/schemas"
)

const (
	upgradeGroup      = "upgrade.cattle.io"
	upgradeController = "system-upgrade-controller"
	ownChart          = "farrier"
)

// profilesFor lists those that an object's pin may name, the nearest first.
func (r *run) profilesFor(o *build.Object) []*schemas.PatchProfile {
	if o.Build == nil {
		return r.profiles.near(r.Profiles, fileOf(o).Abs)
	}
	return r.profiles.near(r.Profiles, fileOf(o).Abs, o.Build.Start().File.Abs)
}

// options are the request's, with its profile's name looked up from the object.
func (r *run) options(o *build.Object) patchers.Options {
	options := r.Options
	if r.ProfileName != "" {
		options.Profile = findProfile(r.profilesFor(o), r.ProfileName)
	}
	return options
}

func (r *run) site(o *build.Object) patchers.Site {
	site := patchers.Site{
		Profiles: r.profilesFor(o), OnlyProfile: r.profiles.only, Flux: patchers.Flux(o.Flux()), Copies: r.copies,
	}
	site.Admission, site.UpgradeUsers = admission(o, site.Profiles), upgradeUsers(o)
	if site.Admission == nil {
		site.Admission = r.exportedAdmission(o)
	}
	site.PriorityClasses, site.LocalCluster = r.priorityClasses(o), r.localCluster(o)
	return site
}

// upgradeUsers names the cluster's Plans, and its own install of system-upgrade-controller.
func upgradeUsers(o *build.Object) (users []string) {
	isPlan := func(m inputs.Manifest) bool { return m.Is(upgradeGroup, "Plan") }
	installs := func(m inputs.Manifest) bool {
		return strings.Contains(m.Name()+" "+m.Text(atChartName...)+" "+m.Text("spec", "chart"), upgradeController)
	}
	found := o.Nearby("Plan", upgradeGroup, isPlan)
	for _, kind := range []string{helmReleaseKind, "HelmChart", "Kustomization"} {
		found = append(found, o.Nearby(kind, upgradeController, installs)...)
	}
	for _, user := range found {
		users = append(users, "the "+user.Kind()+" "+user.Name()+" in "+fileOf(user).Path)
	}
	return users
}

func installsFarrier(release inputs.Manifest) bool {
	return path.Base(release.Text(atChartName...)) == ownChart || release.Text("spec", "chartRef", "name") == ownChart
}

// admission reads the cluster's release of Farrier's own chart. It is nil unless that
// certainly runs pod admission, with a profile that is to be had.
func admission(o *build.Object, profiles []*schemas.PatchProfile) *patchers.Admission {
	own := build.Found{Objects: o.Nearby(helmReleaseKind, ownChart, installsFarrier)}.Sole()
	if own == nil || !o.SharesCluster(own) || own.Map("spec", "kubeConfig") != nil {
		return nil
	}
	tree, known := valuesOf(own)
	settings := inputs.Manifest{Value: tree}
	if enabled, set := settings.Map("podAdmission")["enabled"]; !known || set && enabled != true {
		return nil
	}
	name := cmp.Or(settings.Text("podAdmission", "profile"), schemas.DefaultProfile)
	found := &patchers.Admission{Profile: findProfile(profiles, name), Namespaces: patchers.DefaultReleaseNamespaces()}
	if found.Profile == nil || variables.AnyUnknown(tree["releaseNamespaces"]) {
		return nil
	}
	if namespaces, set := tree["releaseNamespaces"].([]any); set {
		found.Namespaces = nil
		for _, namespace := range namespaces {
			found.Namespaces = append(found.Namespaces, inputs.Text(namespace))
		}
	}
	return found
}

// valuesOf composes the values of a release that is not planned. It is false if some cannot be read.
func valuesOf(o *build.Object) (values.Tree, bool) {
	var stack values.Stack
	s := readState(o, patchers.Input{})
	for i, entry := range o.List(atValuesFrom...) {
		reference := s.input.References[i]
		target := inputs.Text(entry, "targetPath")
		if target != "" && !inputs.Holds([]byte(target), "podAdmission", "releaseNamespaces") {
			continue
		}
		parsed, err := yamldoc.ParseValues(reference.Data)
		if reference.State == patchers.Unread || err != nil {
			return nil, false
		}
		stack = append(stack, values.Layer{Tree: parsed.Tree})
	}
	tree, err := append(stack, values.Layer{Tree: o.Map(atValues...)}).Compose()
	filled, _ := o.Variables().Fill(tree).(values.Tree)
	return filled, err == nil
}
