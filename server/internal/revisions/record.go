package revisions

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/farrier-io/farrier/patchers/cluster"
	"github.com/farrier-io/farrier/server/internal/admission"
)

const (
	// maxRecord is some fifty times Rancher's, chart and manifest included.
	maxRecord = 12 << 20
	maxValues = 100_000
)

// unpack reads a record of Helm 3 or 4: JSON, gzipped, in base64. Helm's own
// reader is private, and sets no limit. No error quotes the record.
func unpack(packed []byte) (cluster.Revision, error) {
	var revision cluster.Revision
	reader, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(packed)))
	if err != nil {
		return revision, err
	}
	text, err := io.ReadAll(io.LimitReader(reader, maxRecord+1))
	if err != nil {
		return revision, err
	}
	var record struct {
		Chart    struct{ Metadata struct{ Version string } }
		Config   json.RawMessage
		Manifest string
	}
	switch {
	case len(text) > maxRecord:
		return revision, fmt.Errorf("it is over %d MiB", maxRecord>>20)
	case json.Unmarshal(text, &record) != nil:
		return revision, errors.New("it is not a release")
	case admission.Items(record.Config) > maxValues:
		return revision, fmt.Errorf("its values hold over %d items", maxValues)
	case record.Config != nil && json.Unmarshal(record.Config, &revision.Values) != nil:
		return revision, errors.New("its values are not a map")
	}
	revision.ChartVersion, revision.Manifest = record.Chart.Metadata.Version, record.Manifest
	return revision, nil
}
