package handoff

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"mcp-recover/evidence/host"
	"mcp-recover/evidence/internal/textfile"
	"mcp-recover/evidence/repo"
	"mcp-recover/evidence/workspace"
)

// marker opens every note that this program writes. The number is the format's version.
const marker = "<!-- mcp-recover note "

// Destination is a checked place for a recovery note.
type Destination struct {
	Path      string // relative to the root, with forward slashes
	SeenByGit bool
	root      string
}

// governing names files that agents obey, where quoted history would turn into instructions.
var governing = []string{"agents.md", "agents.override.md", "claude.md", "claude.local.md", "gemini.md", "copilot-instructions.md", "skill.md"}

// Check accepts a path inside the workspace that is free or holds an earlier note.
func Check(ctx context.Context, env host.Env, ws workspace.Workspace, path string) (Destination, error) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(ws.Root, path)
	}
	rel, inside := workspace.Within(ws.Root, path)
	d := Destination{Path: filepath.ToSlash(rel), root: ws.Root}
	parts := strings.Split(strings.ToLower(d.Path), "/")
	switch name := parts[len(parts)-1]; {
	case !inside || slices.Contains(parts, ".git"):
		return d, errors.New("must lie inside the workspace and outside .git")
	case !strings.HasSuffix(name, ".md"):
		return d, errors.New("must end in .md, such as RECOVER.md")
	case slices.Contains(governing, name) || slices.Contains(parts, "rules"):
		return d, errors.New("agents take that file for instructions; choose another, such as RECOVER.md")
	}
	existing, err := textfile.Read(ws.Root, rel)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return d, errors.New(textfile.Reason(err))
	}
	if err == nil && !strings.HasPrefix(existing.Text, marker) {
		return d, errors.New("a file that is not a recovery note is already there")
	}
	if git := repo.Open(env, ws); git != nil {
		ignored, _ := git.Ignored(ctx, d.Path)
		d.SeenByGit = len(ignored) == 0
	}
	return d, nil
}

// Write stores a note's Markdown atomically.
func (d Destination) Write(markdown string) error {
	if err := textfile.Write(d.root, filepath.FromSlash(d.Path), []byte(marker+"1 -->\n"+markdown)); err != nil {
		return fmt.Errorf("%s was not written: %s", d.Path, textfile.Reason(err))
	}
	return nil
}
