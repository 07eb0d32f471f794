// Package schemas holds Farrier's documents (the profile, the report and the
// part of a HelmRelease that it reads), their JSON Schemas and validation.
package schemas

//go:generate go run sigs.k8s.io/controller-tools/cmd/controller-gen@v0.23.0 object paths=.
//go:generate go run ./internal/gen
//go:generate go run ./internal/crd
