package input

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/farrier-io/farrier/patchers/doctor"
)

// maxDump has room for Kubernetes' own limit of 150,000 pods. A dump is never
// held whole, so a stream needs no limit.
const maxDump = 4 << 30

// ReadDumps adds the objects in files, or standard input, to the cluster.
// A file is taken to show the cluster as it was when the file was last written.
func ReadDumps(cluster *doctor.Cluster, paths []string, stdin io.Reader) error {
	for _, path := range paths {
		if err := readDump(cluster, path, stdin); err != nil {
			return err
		}
	}
	return nil
}

func readDump(cluster *doctor.Cluster, path string, stdin io.Reader) error {
	name, source, saved := "standard input", stdin, time.Now()
	if path != Stdin {
		file, err := os.Open(path)
		if err != nil {
			return explain(path, err)
		}
		defer file.Close()
		info, err := file.Stat()
		if err != nil {
			return explain(path, err)
		}
		if info.Size() > maxDump {
			return fmt.Errorf("%s: is over the limit of %d GiB; dump only nodes, pods and workloads", path, maxDump>>30)
		}
		name, source, saved = path, file, info.ModTime()
	}
	if saved.After(cluster.Time) {
		cluster.Time = saved
	}
	if err := cluster.ReadDump(source); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}
