package vscode

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"path/filepath"

	"mcp-recover/evidence/clients/editor"
	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
)

const chatsFolder = "chatSessions"

// finder is one call of Find.
type finder struct {
	history.Listing
	scope  history.Scope
	places map[string]int // a session's index, by its id
}

func (s source) Find(ctx context.Context, scope history.Scope) history.Listing {
	users := editor.UserFolders(s.home, editor.Of(editor.VSCode)...)
	if len(users) == 0 {
		return history.Listing{Root: editor.UsualFolder(s.home, "Code")}
	}
	f := finder{Listing: history.Listing{Root: users[0], Installed: true}, scope: scope, places: map[string]int{}}
	for _, user := range users {
		windows := filepath.Join(user, "workspaceStorage")
		for _, entry := range f.ReadDir(windows) {
			if entry.IsDir() && ctx.Err() == nil {
				storage := filepath.Join(windows, entry.Name())
				f.addWindow(filepath.Join(storage, chatsFolder), editor.ReadWorkspace(storage, s.home))
			}
		}
		if ctx.Err() == nil {
			f.addWindow(filepath.Join(user, "globalStorage", "emptyWindowChatSessions"), editor.Workspace{})
		}
	}
	return f.Listing
}

// addWindow lists a folder of chats. Where the window's workspace is not known, each chat is asked for its own.
func (f *finder) addWindow(chats string, window editor.Workspace) {
	isKnown := len(window.Roots) > 0
	dir, inScope := window.Dir(f.scope)
	if isKnown && !inScope {
		return
	}
	for _, entry := range f.ReadDir(chats) {
		id := idOf(entry.Name())
		if !history.ValidID(id) || !f.scope.AdmitsID(id) {
			continue
		}
		path := filepath.Join(chats, entry.Name())
		if !isKnown {
			dir, inScope = mentionedWorkspace(path, 128<<10).Dir(f.scope)
		}
		if inScope {
			f.addChat(id, path, dir)
		}
	}
}

// addChat keeps the newer of two files with one id.
func (f *finder) addChat(id, path, dir string) {
	info, err := os.Lstat(path)
	if err == nil && !info.Mode().IsRegular() {
		err = files.ErrNotRegular
	}
	if err != nil {
		f.Problems = append(f.Problems, kit.Problem(path, err))
		return
	}
	session := newSession(id, path, dir, info)
	if len(session.Parts) == 0 && isUnused(path, info) {
		return
	}
	at, seen := f.places[id]
	if !seen {
		f.places[id] = len(f.Sessions)
		f.Sessions = append(f.Sessions, session)
		return
	}
	other, err := os.Lstat(f.Sessions[at].Path)
	if err != nil || !other.ModTime().After(info.ModTime()) || isUnused(f.Sessions[at].Path, other) {
		f.Sessions[at] = session
	}
}

// isUnused recognises the file that a chat gets as soon as it is opened.
func isUnused(path string, info fs.FileInfo) bool {
	const largest = 8 << 10
	if info.Size() > largest {
		return false
	}
	content, err := jsonl.Start(path, int(info.Size()))
	isChat := len(content) == 0 || bytes.Contains(content, []byte(`"requests"`))
	return err == nil && isChat && !bytes.Contains(content, []byte(`"message"`))
}

// mentionedWorkspace looks in the start of a chat for the folder that its links are relative to, or that a command ran in.
func mentionedWorkspace(path string, limit int) editor.Workspace {
	start, _ := jsonl.Start(path, limit)
	if folder := editor.ParseURI(jsonl.Peek(start, "workingDirectory")); folder.Path != "" {
		return editor.WorkspaceAt(folder)
	}
	for _, key := range []string{`"baseUri"`, `"cwd"`} {
		_, rest, _ := bytes.Cut(start, []byte(key))
		rest = bytes.TrimLeft(rest, ": \t\r\n")
		uri, _ := jsonl.Parse(rest[:bytes.IndexByte(rest, '}')+1])
		if folder := editor.Locate(uri); folder.Path != "" {
			return editor.WorkspaceAt(folder)
		}
	}
	return editor.Workspace{}
}
