package finding

import (
	"regexp"
	"testing"
)

func TestARemedyNamesOnlyItsReadersControls(t *testing.T) {
	flag, parameter := `--\w|farrier (patch|init|export)`, `\b[a-z]+[A-Z]\w*=|\b(allow|admission|remove)=|[a-z]Version\b`
	for reader, foreign := range map[Reader]string{HTTP: flag, Cluster: flag, Page: flag + "|" + parameter} {
		for action := range words {
			if text := To(action, "x").For(reader); regexp.MustCompile(foreign).MatchString(text) {
				t.Errorf("reader %d is told to %s", reader, text)
			}
		}
	}
}
