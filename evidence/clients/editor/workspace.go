package editor

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/sqlite"
)

// Workspace is what one window had open. Its zero value is a window whose folder is not known.
type Workspace struct {
	Roots  []string
	Remote string // the other machine that the roots are on, if any

	inContainer string // where a dev container sees Roots[0]
}

// WorkspaceAt is the workspace of one folder.
func WorkspaceAt(folder Location) Workspace {
	if folder.Path == "" {
		return Workspace{}
	}
	if host := folder.hostFolder(); host != "" {
		return Workspace{Roots: []string{host}, inContainer: folder.Path}
	}
	return Workspace{Roots: []string{folder.Path}, Remote: folder.Remote}
}

// ReadWorkspace reads the workspace.json in one folder of workspaceStorage.
func ReadWorkspace(storage string, home history.Home) Workspace {
	const longest = 8 << 10
	var start [longest]byte
	size, _ := files.ReadStart(filepath.Join(storage, "workspace.json"), start[:])
	record, _ := jsonl.Parse(start[:size])
	file := Locate(record.Get("workspace"))
	if file.Path == "" {
		return WorkspaceAt(Locate(record.Get("folder")))
	}
	var roots Workspace
	switch {
	case path.Base(file.Path) == "workspace.json":
		// A workspace that was never saved lies beside User, wherever that is now.
		data := filepath.Dir(filepath.Dir(filepath.Dir(storage)))
		return readRoots(data, filepath.Join("Workspaces", path.Base(path.Dir(file.Path)), "workspace.json"), file)
	case isOnThisMachine(file, home) && path.Ext(file.Path) == ".code-workspace":
		roots = readRoots(filepath.FromSlash(path.Dir(file.Path)), path.Base(file.Path), file)
	}
	if len(roots.Roots) == 0 {
		return WorkspaceAt(Location{Path: files.JoinPath(file.Path, ".."), Remote: file.Remote})
	}
	return roots
}

// isOnThisMachine is false for a network share, which would have to be contacted.
func isOnThisMachine(file Location, home history.Home) bool {
	return !home.Foreign && file.Remote == "" && !strings.HasPrefix(file.Path, "//")
}

// readRoots reads the folders, and nothing else, of a workspace file: JSON with comments.
func readRoots(root, name string, recorded Location) Workspace {
	var workspace Workspace
	for entry := range kit.ReadSettings(root, name).Get("folders").Items() {
		folder := Locate(entry.Get("uri"))
		if relative := entry.Get("path"); relative.IsString() {
			folder.Path = files.JoinPath(files.JoinPath(recorded.Path, ".."), relative.Text())
		}
		if folder.Path != "" {
			workspace.Roots = append(workspace.Roots, folder.Path)
			workspace.Remote = folder.Remote
		}
	}
	return workspace
}

// Dir returns the folder that the workspace's chats count as launched in, if a
// root is in scope. For several roots it is the folder above them all, so that
// each chat goes to the project that it edited.
func (w Workspace) Dir(scope history.Scope) (dir string, inScope bool) {
	if len(w.Roots) == 0 {
		return "", len(scope.Roots) == 0
	}
	admitted := slices.IndexFunc(w.Roots, scope.AdmitsDir)
	if admitted < 0 {
		return "", false
	}
	dir = w.Roots[admitted]
	for _, root := range w.Roots {
		for !contains(dir, root) {
			parent := files.JoinPath(dir, "..")
			if len(parent) >= len(dir) {
				return w.Roots[admitted], true // the roots are on different drives
			}
			dir = parent
		}
	}
	return dir, true
}

func contains(folder, path string) bool {
	_, under := files.Under(files.CleanPath(folder), files.CleanPath(path))
	return under
}

// hostPath gives a path inside a dev container as its host has it, and any other as it is.
func (w Workspace) hostPath(recorded string) string {
	if rel, under := files.Under(w.inContainer, recorded); under {
		return files.JoinPath(w.Roots[0], rel)
	}
	return recorded
}

// Excludes reports whether the workspace is known, and out of scope.
func (w Workspace) Excludes(scope history.Scope) bool {
	return len(w.Roots) > 0 && !slices.ContainsFunc(w.Roots, scope.AdmitsDir)
}

// Enter begins a thread of this workspace. Its events get the paths of a dev container's host.
func (w Workspace) Enter(thread *kit.Thread) {
	if w.Remote != "" {
		thread.Inaccessible(history.RemoteFiles)
	}
	if w.inContainer != "" {
		thread.Amend(w.moveToHost)
	}
}

func (w Workspace) moveToHost(event *history.Event) {
	event.Dir = w.hostPath(event.Dir)
	event.Edits = slices.Clone(event.Edits)
	for i, edit := range event.Edits {
		event.Edits[i].Path = w.hostPath(edit.Path)
		event.Edits[i].From = w.hostPath(edit.From)
	}
	if recorded := event.Copies; recorded != nil {
		event.Copies = func() []history.Copy {
			copies := recorded()
			for i := range copies {
				copies[i].Path = w.hostPath(copies[i].Path)
			}
			return copies
		}
	}
}

// Settings is the table in which an editor's state.vscdb keeps its state, sign-in tokens included.
var Settings = sqlite.Store{Table: "ItemTable", Key: "key", Value: "value"}

// StateFile is the name of that database, which each window has too.
const StateFile = "state.vscdb"

// ReadState returns one value of the state in a window's storage.
func ReadState(ctx context.Context, storage, key string) (state jsonl.Value, err error) {
	file := sqlite.File{Path: filepath.Join(storage, StateFile), Tables: []string{Settings.Table}}
	err = file.ReadSettled(ctx, func(db *sqlite.DB) error {
		state, err = db.JSON(Settings, key)
		return err
	})
	return state, err
}
