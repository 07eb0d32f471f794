package patchers

// Releases that no rule may touch.

import "github.com/farrier-io/farrier/schemas"

// Encrypted says whether SOPS has encrypted the object. Any edit would break its MAC.
func Encrypted(object Object) bool {
	return text(object, "sops", "mac") != ""
}

func (p *planner) notEncrypted() bool {
	if Encrypted(p.Release) {
		p.find(schemas.Path{"sops"}, schemas.CodeEncrypted, "the release is encrypted with SOPS, and an edit would break its MAC; "+
			"decrypt it, patch it and encrypt it again, or use cluster mode")
	}
	return !Encrypted(p.Release)
}

func (p *planner) oneWriter() bool {
	_, managed := p.release.Metadata.Annotations[schemas.ManagedAnnotation]
	if managed && p.release.ClusterMode() {
		p.find(atManaged, schemas.CodeModeConflict, "the release is patched in Git and also has the label %s, and it can have only one writer; "+
			"run farrier patch --remove, or delete the label", schemas.EnabledLabel)
		return false
	}
	return true
}
