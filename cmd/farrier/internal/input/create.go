package input

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/farrier-io/farrier/patchers/starter"
)

// Create writes all of the files or none, and never over another. One that is there already
// with the same text is passed over, unless that leaves nothing to write.
func Create(files []starter.File) (created []string, err error) {
	var missing []starter.File
	for _, file := range files {
		listed := slices.ContainsFunc(missing, func(other starter.File) bool { return other.Path == file.Path })
		if _, err := os.Lstat(file.Path); err != nil && !listed {
			missing = append(missing, file)
		} else if data, _ := os.ReadFile(file.Path); !listed && !sameText(data, file.Data) {
			return nil, exists(file.Path)
		}
	}
	if len(missing) == 0 {
		return nil, exists(files[0].Path)
	}
	for _, file := range missing {
		if err := create(file); err != nil {
			for _, path := range created {
				_ = os.Remove(path) // the first error says more
			}
			return nil, fmt.Errorf("%w; no file was written", explain(file.Path, err))
		}
		created = append(created, file.Path)
	}
	return created, nil
}

// sameText allows for Git's change of line ends.
func sameText(stored, wanted []byte) bool {
	return bytes.Equal(bytes.ReplaceAll(stored, []byte("\r\n"), []byte("\n")), wanted)
}

func exists(path string) error {
	return fmt.Errorf("%s exists, and init overwrites no file; edit it, or delete it and run init again", path)
}

func create(file starter.File) error {
	if err := os.MkdirAll(filepath.Dir(file.Path), 0o777); err != nil {
		return err
	}
	out, err := os.OpenFile(file.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = out.Write(file.Data)
	if err = cmp.Or(err, out.Close()); err != nil {
		_ = os.Remove(file.Path) // half a profile could pass for a whole one
	}
	return err
}
