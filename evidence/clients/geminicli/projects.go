package geminicli

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/internal/files"
)

// projects maps the folders under tmp/ to launch folders, which chat files do not record.
type projects struct {
	byName func() map[string]string // a slug or a hash → the launch folder
}

// projects can undo a hash only by trying folders: the registered ones, and those at or above a guess.
func (s source) projects(root string, guesses []string) projects {
	return projects{sync.OnceValue(func() map[string]string {
		names := map[string]string{}
		for _, dir := range append(slices.Clone(guesses), s.workingDir) {
			for ; names[hashOf(dir)] == "" && dir != ""; dir = filepath.Dir(dir) {
				names[hashOf(dir)] = dir
			}
		}
		for dir, slug := range kit.ReadJSON(root, "projects.json").Get("projects").Fields() {
			names[slug.Text()] = dir
			names[hashOf(dir)] = dir
		}
		return names
	})}
}

func hashOf(dir string) string {
	sum := sha256.Sum256([]byte(dir))
	return hex.EncodeToString(sum[:])
}

// dirOf returns "" where the launch folder cannot be told.
func (p projects) dirOf(project string) string {
	if marker, _, err := files.Open(project, ".project_root"); err == nil {
		defer marker.Close()
		if dir, _ := io.ReadAll(io.LimitReader(marker, 4096)); len(dir) > 0 {
			return strings.TrimSpace(string(dir))
		}
	}
	return p.byName()[filepath.Base(project)]
}
