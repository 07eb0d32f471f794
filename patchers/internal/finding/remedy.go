package finding

import (
	"fmt"
	"strings"

	"github.com/farrier-io/farrier/schemas"
)

// Reader is who reads a report, and so which controls a remedy may name.
type Reader int

// The readers.
const (
	// Terminal has the command's flags.
	Terminal Reader = iota
	// HTTP has a request's parameters and documents.
	HTTP
	// Cluster reads Events and conditions, and has Git and the chart's values.
	Cluster
	// Page has the fields of the preview page.
	Page
)

// Action is a kind of remedy.
type Action int

// The actions. All but Edit are worded by reader.
const (
	// Edit is a change to the user's own configuration, which Detail spells out.
	Edit Action = iota
	Allow
	Annotate
	RunPatch
	WriteProfile
	AddToProfile
	PatchWithProfile
	RemovePatch
	NameProfile
	SupplyProfile
	Repin
	SupplyFile
	GiveRelease
	IgnoreValuesFrom
	UseClusterMode
	GiveChart
	GiveChartVersion
	GiveFluxVersion
	GiveKubeVersion
	RunAdmission
	DeclareAdmission
	UsePostRenderer
	ApplyDrainRule
	PatchLocalCluster
)

// Remedy is one way to settle a finding.
type Remedy struct {
	Action Action
	Detail string
	// Paste has lines for the profile, if that is where the remedy starts.
	Paste string
	// Then is a second step, if it takes two.
	Then *Remedy
}

// Do makes a remedy that reads the same everywhere.
func Do(format string, args ...any) Remedy {
	return Remedy{Detail: fmt.Sprintf(format, args...)}
}

// To makes the remedy that takes an action.
func To(action Action, detail ...string) Remedy {
	return Remedy{Action: action, Detail: strings.Join(detail, "")}
}

// words has each action's words by reader, with % for the detail. A reader with none cannot take it.
var words = map[Action][3]string{
	Edit:  {"%", "%", "%"},
	Allow: {"accept it with --allow %", "accept it with allow=%", "accept it with the annotation farrier.io/allow: %"},
	Annotate: {
		"accept it with the annotation farrier.io/allow: %",
		"accept it with the annotation farrier.io/allow: %",
		"accept it with the annotation farrier.io/allow: %",
	},
	RunPatch: {"run farrier patch -w%", "commit the patched release", ""},
	WriteProfile: {
		"write a profile with that toleration (farrier init)",
		"write a profile with that toleration",
		"write a profile with that toleration",
	},
	AddToProfile: {
		"add the toleration to profile %",
		"add the toleration to profile %",
		"add the toleration to profile %",
	},
	PatchWithProfile: {"run farrier patch -w%", "patch the release with that profile", ""},
	RemovePatch: {
		"run farrier patch --remove",
		"take the patch back with remove=true on /v1/preview",
		"take the patch back in Git",
	},
	NameProfile: {
		"give --profile minimal to keep it, or --profile default to switch it off",
		"choose the profile minimal to keep it, or default to switch it off",
		"set the annotation farrier.io/profile to minimal to keep it, or to default to switch it off",
	},
	SupplyProfile: {"pass its file too, or --profiles DIR", "add it to the documents", "apply that PatchProfile"},
	Repin: {
		"review the change, then run farrier patch -w --profile % on this release",
		"review the change, then choose the profile % to pin it anew",
		"review the change, then commit the new digest in the annotation farrier.io/profile",
	},
	SupplyFile: {"pass the file that holds it", "add it to the documents", "create it"},
	GiveRelease: {
		"check the paths, or name its values with --values CHART [--at KEY.PATH]",
		"post the release itself, not its values",
		"",
	},
	IgnoreValuesFrom: {
		"give --ignore-values-from to write it all the same",
		"set ignoreValuesFrom=true to write it all the same",
		"",
	},
	UseClusterMode: {"use cluster mode", "use cluster mode", ""},
	GiveChart: {
		"give the chart with --chart or --pull",
		"run the farrier command with the chart",
		"let Farrier reach source-controller",
	},
	GiveChartVersion: {"give --chart-version", "set chartVersion", ""},
	GiveFluxVersion:  {"give --flux-version", "set fluxVersion", "set fluxVersion in Farrier's chart"},
	GiveKubeVersion:  {"give --kube-version", "", ""},
	RunAdmission: {
		"run pod admission (farrier export admission-policy%)",
		"run pod admission",
		"set podAdmission.enabled in Farrier's chart",
	},
	DeclareAdmission: {"give --admission if it runs already", "set admission=true if it runs already", ""},
	UsePostRenderer: {
		"give Helm farrier post-render as its post-renderer",
		"give Helm farrier post-render as its post-renderer",
		"",
	},
	PatchLocalCluster: {
		"%keep Rancher's management.cattle.io Cluster local in Git, and run farrier patch -w --clusters",
		"%add Rancher's management.cattle.io Cluster local to the documents, with a pin",
		"%set fleetAgentDeploymentCustomization in Rancher's management.cattle.io Cluster local",
	},
	ApplyDrainRule: {
		"keep drains moving with farrier export drain-rule",
		"keep drains moving with Farrier's MachineDrainRule",
		"keep drains moving with Farrier's MachineDrainRule",
	},
}

// steps has the actions that a front end can turn into a whole command.
var steps = map[Action]schemas.Step{
	WriteProfile: schemas.StepWriteProfile,
	AddToProfile: schemas.StepEditProfile,
	RunPatch:     schemas.StepPatch,
	RunAdmission: schemas.StepRunAdmission,
}

// For words the remedy. It is empty for a reader who cannot take it.
func (r Remedy) For(reader Reader) string {
	text := strings.Replace(r.Action.words(reader), "%", r.Detail, 1)
	if r.Then == nil {
		return text
	}
	next := r.Then.For(reader)
	if text == "" || next == "" {
		return text + next
	}
	return text + ", then " + next
}
