package input

import (
	"fmt"
	"io"
	"os"

	"github.com/farrier-io/farrier/patchers/doctor"
)

// maxDump has room for Kubernetes' own limit of 150,000 pods. A dump is never
// held whole, so a stream needs no limit.
const maxDump = 4 << 30

// ReadDumps adds the objects in files, or standard input, to the cluster.
func ReadDumps(cluster *doctor.Cluster, paths []string, stdin io.Reader) error {
	for _, path := range paths {
		if err := readDump(cluster, path, stdin); err != nil {
			return err
		}
	}
	return nil
}

func readDump(cluster *doctor.Cluster, path string, stdin io.Reader) error {
	name, source := "standard input", stdin
	if path != Stdin {
		file, err := os.Open(path)
		if err != nil {
			return explain(path, err)
		}
		defer file.Close()
		if info, err := file.Stat(); err == nil && info.Size() > maxDump {
			return fmt.Errorf("%s: is over the limit of %d GiB; dump only nodes, pods and workloads", path, maxDump>>30)
		}
		name, source = path, file
	}
	if err := cluster.ReadDump(source); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}
