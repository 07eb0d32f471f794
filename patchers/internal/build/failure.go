package build

import (
	"regexp"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/worker"
)

// causes word kustomize's failures. Its own messages quote whole patches and
// objects, Secrets among them, so only the names that these pick out are shown.
var causes = []struct {
	message *regexp.Regexp
	cause   string
}{
	{regexp.MustCompile(regexp.QuoteMeta(worker.ErrOffline.Error())), "it names a remote file"},
	{regexp.MustCompile(`no resource matches strategic merge patch "([\w.\[\]/-]+)"`),
		"the patch for $1 matches nothing"},
	{regexp.MustCompile(`already registered id: ([\w.\[\]/-]+)`), "it holds $1 twice"},
	{regexp.MustCompile(`(\w+) operation does not apply: doc is missing \w+: \\?"?([\w.~/-]+)`),
		"a patch cannot $1 $2, which is not there"},
	{regexp.MustCompile(`(?:in|error in) (\w+) for path: '([\w.~/-]+)'`), "a patch cannot $1 $2, which is not there"},
	{regexp.MustCompile(`testing value ([\w.~/-]+) failed`), "a patch's test of $1 fails"},
	{regexp.MustCompile(`must specify a target for JSON patch`), "a JSON patch has no target"},
	{regexp.MustCompile(`unable to parse SM or JSON patch`), "a patch is not valid, or lacks its kind or name"},
	{regexp.MustCompile(`unknown field \\?"(\w+)`), "a kustomization has the unknown field $1"},
	{regexp.MustCompile(`MalformedYAMLError: yaml: line (\d+):.* in File: ([\w./-]+)`),
		"$2 is not valid YAML at line $1"},
	{regexp.MustCompile(`missing (?:Resource metadata|kind|metadata\.name)`),
		"one of its files is no Kubernetes object"},
	{regexp.MustCompile(`cycle detected`), "a kustomization includes itself"},
	{regexp.MustCompile(`multiple kustomization files`), "a folder has two kustomization files"},
	{regexp.MustCompile(`external plugins disabled`), "it needs a plugin, which Flux does not run"},
	{regexp.MustCompile(`nothing selected by ([\w.\[\]/-]+)`), "the source $1 of a replacement matches nothing"},
	{regexp.MustCompile(`unable to find field \\?"([\w./-]+)`), "a replacement's field $1 is not there"},
	{regexp.MustCompile(`cannot merge or replace`), "a generator has nothing to merge with or replace"},
	{regexp.MustCompile(`(?:patch file from path\(|file sources: |env source files: ).*` + errNotInput.Error()),
		errNotInput.Error()},
}

func explain(err error) string {
	message := strings.ReplaceAll(err.Error(), "\n", " ")
	for _, known := range causes {
		if match := known.message.FindStringSubmatchIndex(message); match != nil {
			return string(known.message.ExpandString(nil, known.cause, message, match))
		}
	}
	return "kustomize refuses it, with a message that could quote a Secret"
}
