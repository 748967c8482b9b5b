// Package editor knows what VS Code and its forks share: where they keep their
// data, how they name folders and files, and what their processes are called.
package editor

import (
	"path/filepath"
	"slices"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
)

// UserFolders returns the existing User folders of the named products, such as
// "Code". Every system's layout is tried, since a home may come from any.
func UserFolders(home history.Home, products ...string) []string {
	bases := []string{
		filepath.Join(home.Dir, ".config"),
		filepath.Join(home.Dir, "Library", "Application Support"),
		filepath.Join(home.Dir, "AppData", "Roaming"),
		home.Var("XDG_CONFIG_HOME"),
		home.Var("APPDATA"),
	}
	var candidates []string
	for _, base := range Existing(bases...) {
		for _, product := range products {
			candidates = append(candidates, filepath.Join(base, product, "User"))
		}
	}
	return Existing(candidates...)
}

// Existing returns those of the folders that are there, each once. It passes over "", an unset variable.
func Existing(folders ...string) []string {
	var found []string
	for _, folder := range folders {
		clean := filepath.Clean(folder)
		if folder != "" && !slices.Contains(found, clean) && kit.Installed(clean) {
			found = append(found, clean)
		}
	}
	return found
}

// UsualFolder returns where a product keeps its User folder on a system, named as by runtime.GOOS.
func UsualFolder(home history.Home, system, product string) string {
	switch system {
	case "darwin":
		return filepath.Join(home.Dir, "Library", "Application Support", product, "User")
	case "windows":
		return filepath.Join(home.Dir, "AppData", "Roaming", product, "User")
	}
	return filepath.Join(home.Dir, ".config", product, "User")
}
