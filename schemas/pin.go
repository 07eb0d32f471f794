package schemas

import (
	"errors"
	"regexp"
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

var pinSyntax = regexp.MustCompile(`^([^@\s]+)(?:@(sha256:[0-9a-f]{64}))?$`)

// ParsePin reads NAME or NAME@sha256:HEX.
func ParsePin(text string) (Pin, error) {
	parts := pinSyntax.FindStringSubmatch(text)
	if parts == nil {
		return Pin{}, errors.New("a pin is NAME, or NAME@sha256: and 64 lower-case hex digits")
	}
	return Pin{Name: parts[1], Digest: parts[2]}, nil
}

func (p Pin) String() string {
	if p.Digest == "" {
		return p.Name
	}
	return p.Name + "@" + p.Digest
}
