package manifests

import "github.com/farrier-io/farrier/patchers/internal/redact"

// findCopies tells the core where an alias has copied a password, since it gets values with their aliases resolved.
func findCopies(files []File) redact.Copies {
	copies := redact.Copies{}
	for _, file := range files {
		copies.Find(file.Data)
	}
	return copies
}
