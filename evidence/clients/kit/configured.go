package kit

import (
	"path/filepath"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
)

// ReadSettings reads a client's settings file, which must lie under root and may have
// comments. It reports no errors, since they could quote a key that the file holds.
func ReadSettings(root, path string) jsonl.Value {
	file, _ := files.Read(root, path)
	settings, err := jsonl.Parse([]byte(file.Text))
	if err == nil {
		return settings
	}
	if lenient, err := files.ParseJSONC([]byte(file.Text)); err == nil {
		lenient.Standardize()
		settings, _ = jsonl.Parse(lenient.Pack())
	}
	return settings
}

// Setting returns one string from a client's settings file.
func Setting(path string, keys ...string) string {
	return ReadSettings(filepath.Dir(path), path).Get(keys...).Text()
}

// Root returns a client's own folder: the one that its variable names, else the usual one
// in the home folder. A foreign home may be that folder itself, as a second account's
// ~/.claude-work is; mark is a pattern that only such a folder matches.
func Root(home history.Home, variable, usual, mark string) string {
	if moved := home.Var(variable); moved != "" {
		return WithHome(home, moved)
	}
	root := filepath.Join(home.Dir, usual)
	if home.Foreign && !Installed(root) && len(Glob(home.Dir, mark)) > 0 {
		return home.Dir
	}
	return root
}

// WithHome replaces a leading ~ in a path with the home folder.
func WithHome(home history.Home, path string) string {
	if path == "~" || HasAnyPrefix(path, []string{"~/", `~\`}) {
		return filepath.Join(home.Dir, strings.ReplaceAll(path[1:], `\`, "/"))
	}
	return path
}

// ConfiguredFolders returns the folders that a client's setting or variable can
// mean. A relative one is taken from the launch folder, so there is one for
// each root in scope. A foreign home's settings reach only into that home.
func ConfiguredFolders(home history.Home, scope history.Scope, setting string) []string {
	folder := WithHome(home, setting)
	switch {
	case setting == "":
		return nil
	case home.Foreign:
		if _, err := files.Confine(home.Dir, folder); err != nil || !filepath.IsAbs(folder) {
			return nil
		}
		return []string{folder}
	case filepath.IsAbs(folder):
		return []string{filepath.Clean(folder)}
	}
	var folders []string
	for _, root := range scope.Roots {
		folders = append(folders, filepath.Join(root, folder))
	}
	return folders
}
