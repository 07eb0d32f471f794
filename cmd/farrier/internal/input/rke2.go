package input

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/farrier-io/farrier/patchers/doctor"
)

// ReadRKE2Taints reads a configuration as RKE2 does: the file, then those in
// PATH.d by name. Either may be missing.
func ReadRKE2Taints(path string, stdin io.Reader) ([]corev1.Taint, error) {
	entries, err := os.ReadDir(path + ".d")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, explain(path+".d", err)
	}
	paths := []string{path}
	for _, entry := range entries {
		extension := strings.ToLower(filepath.Ext(entry.Name()))
		if !entry.IsDir() && (extension == ".yaml" || extension == ".yml") {
			paths = append(paths, filepath.Join(path+".d", entry.Name()))
		}
	}
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) && len(paths) > 1 {
		paths = paths[1:]
	}
	var taints []corev1.Taint
	for _, path := range paths {
		config, err := Read(path, stdin)
		if err != nil {
			return nil, err
		}
		if taints, err = doctor.RKE2Taints(config, taints); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return append([]corev1.Taint{}, taints...), nil
}
