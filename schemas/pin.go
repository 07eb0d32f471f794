package schemas

import (
	"errors"
	"strings"
)

// Farrier's marks on a HelmRelease.
const (
	// PinAnnotation holds the release's Pin.
	PinAnnotation = Group + "/profile"
	// ManagedAnnotation marks Git mode, and records what patch changed.
	ManagedAnnotation = Group + "/managed"
	// EnabledLabel, when "true", marks cluster mode.
	EnabledLabel = Group + "/enabled"
)

// Pin names a profile and, with a digest, its exact content.
type Pin struct {
	Name   string `json:"name"`
	Digest string `json:"digest"`
}

// ParsePin reads NAME or NAME@sha256:HEX.
func ParsePin(text string) (Pin, error) {
	name, digest, hasDigest := strings.Cut(text, "@")
	hex, isSHA256 := strings.CutPrefix(digest, "sha256:")
	wellFormed := isSHA256 && len(hex) == 64 && strings.Trim(hex, "0123456789abcdef") == ""
	if name == "" || strings.ContainsAny(name, " \t\n\f\r") || hasDigest && !wellFormed {
		return Pin{}, errors.New("a pin is NAME, or NAME@sha256: and 64 lower-case hex digits")
	}
	return Pin{Name: name, Digest: digest}, nil
}

func (p Pin) String() string {
	if p.Digest == "" {
		return p.Name
	}
	return p.Name + "@" + p.Digest
}
