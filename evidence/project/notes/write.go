package notes

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"mcp-recover/evidence/git"
	"mcp-recover/evidence/host"
	"mcp-recover/internal/files"
)

// Destination is a checked place for a recovery note.
type Destination struct {
	Path      string // relative to the root, with forward slashes
	SeenByGit bool
	root      string
}

// Check accepts a path inside the workspace that no agent takes orders from,
// and that is free or holds an earlier note which can be replaced without loss.
func Check(ctx context.Context, env host.Env, ws host.Workspace, path string) (Destination, error) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(ws.Root, path)
	}
	path = filepath.Clean(path)
	resolved := resolveLinks(path)
	d := Destination{Path: ws.Rel(path), root: ws.Root}
	switch {
	case !inWorkingTree(ws.Root, path) || !inWorkingTree(ws.Root, resolved):
		return d, errors.New("must lie inside the workspace and outside .git")
	case !strings.HasSuffix(strings.ToLower(path), ".md"):
		return d, errors.New("must end in .md, such as RECOVER.md")
	case isForAgents(env, ws, path, resolved):
		return d, errors.New("agents take files there for instructions; choose another path, such as RECOVER.md")
	}
	if _, err := d.edited(""); err != nil {
		return d, errors.New(files.Reason(err))
	}
	if repo := git.Open(env, ws); repo != nil {
		d.SeenByGit = len(repo.Ignored(ctx, ws.Rel(resolved))) == 0
	}
	return d, nil
}

// Write stores a note's Markdown atomically. It keeps whatever a user wrote
// into the file, or fails, also if that was written after Check.
func (d Destination) Write(markdown string) error {
	if err := d.write(markdown); err != nil {
		return fmt.Errorf("%s was not written: %s", d.Path, files.Reason(err))
	}
	return nil
}

func (d Destination) write(markdown string) error {
	unlock, err := files.Lock(context.Background(), d.root)
	if err != nil {
		return err
	}
	defer unlock()
	file, err := d.edited(markdown)
	if err != nil {
		return err
	}
	return file.Save(d.root, filepath.FromSlash(d.Path))
}

// edited returns the file as it would be with markdown for its note.
func (d Destination) edited(markdown string) (*files.Editable, error) {
	note := frame(markdown)
	file, err := files.OpenEditable(d.root, filepath.FromSlash(d.Path))
	if errors.Is(err, fs.ErrNotExist) {
		return files.NewEditable([]byte(strings.Join(note, "\n") + "\n"))
	}
	if err != nil {
		return nil, err
	}
	edit, err := replaceNote(strings.Split(file.Text(), "\n"), note)
	if err != nil {
		return nil, err
	}
	file.Apply(edit)
	return file, nil
}
