package host

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"mcp-recover/internal/files"
)

// Workspace is a folder and the project root above it. Both are absolute, with
// symlinks and junctions resolved.
type Workspace struct {
	Dir   string
	Root  string // the repository's top level, else Dir
	InGit bool
	// OtherVCS names the system, other than git, that the folder is under, or is "".
	OtherVCS string
}

// otherSystems holds the folder that marks the top level of each.
var otherSystems = []struct{ marker, name string }{{".jj", "jj"}, {".hg", "Mercurial"}, {".sl", "Sapling"}, {".svn", "Subversion"}}

// IsRepository reports whether the folder is under any version control.
func (w Workspace) IsRepository() bool { return w.InGit || w.OtherVCS != "" }

// Locate resolves dir and finds its repository. A repository at home is taken
// for dotfiles and ignored.
func Locate(dir, home string) (Workspace, error) {
	resolved, err := files.ResolveExisting(dir)
	if err != nil {
		return Workspace{}, fmt.Errorf("%s: no such folder", dir)
	}
	if info, err := os.Stat(resolved); err != nil || !info.IsDir() {
		return Workspace{}, fmt.Errorf("%s: not a folder", dir)
	}
	if !filepath.IsAbs(resolved) {
		return Workspace{}, errors.New("the working directory is unknown; give an absolute path")
	}
	home = files.Resolve(home)
	for at := resolved; !files.SamePath(at, home); at = filepath.Dir(at) {
		if _, err := os.Lstat(filepath.Join(at, ".git")); err == nil {
			return Workspace{Dir: resolved, Root: at, InGit: true}, nil
		}
		for _, system := range otherSystems {
			if _, err := os.Lstat(filepath.Join(at, system.marker)); err == nil {
				return Workspace{Dir: resolved, Root: at, OtherVCS: system.name}, nil
			}
		}
		if at == filepath.Dir(at) {
			break
		}
	}
	return Workspace{Dir: resolved, Root: resolved}, nil
}

// Folders lists where project files are looked for: Dir, then each folder up to Root.
func (w Workspace) Folders() []string {
	folders := []string{w.Dir}
	for at := w.Dir; at != w.Root && at != filepath.Dir(at); {
		at = filepath.Dir(at)
		folders = append(folders, at)
	}
	return folders
}

// Rel returns path relative to Root with forward slashes, or unchanged if it lies outside.
func (w Workspace) Rel(path string) string {
	if rel, ok := files.Within(w.Root, path); ok {
		return filepath.ToSlash(rel)
	}
	return path
}
