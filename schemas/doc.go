// Package schemas holds Farrier's documents (the profile, the report and the
// part of a HelmRelease that it reads), their JSON Schemas and validation.
package schemas

//go:generate go run ./internal/gen
