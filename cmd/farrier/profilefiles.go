package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/farrier-io/farrier/cmd/farrier/internal/input"
	"github.com/farrier-io/farrier/patchers/manifests"
	"github.com/farrier-io/farrier/schemas"
)

// invalidProfiles carries the findings of profiles that cannot be used.
type invalidProfiles []schemas.Finding

func (findings invalidProfiles) Error() string {
	lines := make([]string, len(findings))
	for i, f := range findings {
		lines[i] = fmt.Sprintf("%s:%d: %s [%s]", f.File, f.Line, f.Message, f.Code)
	}
	return strings.Join(lines, "\n")
}

// readProfiles reads the profiles in files and folders.
func readProfiles(cmd *cobra.Command, paths ...string) ([]*schemas.PatchProfile, error) {
	set, err := input.Walk(paths, cmd.InOrStdin())
	if err != nil {
		return nil, err
	}
	profiles, findings, err := manifests.ReadProfiles(set.Files...)
	if err == nil && schemas.HasError(findings) {
		err = invalidProfiles(findings)
	}
	return profiles, err
}

// isProfileFile tells FILE from NAME.
func isProfileFile(text string) bool {
	info, err := os.Stat(text)
	return err == nil && !info.IsDir() || text == input.Stdin || strings.ContainsRune(text, filepath.Separator) ||
		slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(text))
}

// findProfile takes NAME or FILE. A name is looked up in the folders, then among the built-ins.
func findProfile(cmd *cobra.Command, nameOrFile string, folders []string) (*schemas.PatchProfile, error) {
	if !isProfileFile(nameOrFile) {
		profiles, err := readProfiles(cmd, folders...)
		if err != nil {
			return nil, err
		}
		return manifests.FindProfile(profiles, nameOrFile)
	}
	profiles, err := readProfiles(cmd, nameOrFile)
	if err != nil {
		return nil, err
	}
	if len(profiles) != 1 {
		const remedy = "pass it as --profiles, and name the one to use"
		return nil, fmt.Errorf("%s: holds %d profiles, not one; %s", nameOrFile, len(profiles), remedy)
	}
	return profiles[0], nil
}

func addProfilesFlag(cmd *cobra.Command, folders *[]string) {
	cmd.Flags().StringArrayVar(folders, "profiles", nil, "look for profiles in `DIR` too (repeatable)")
}
