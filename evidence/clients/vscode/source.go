// Package vscode reads the history of Copilot Chat in VS Code and its variants.
//
// A chat's Session.Path is its file in chatSessions, with the extension's second
// log in Parts. On the remote side of a window there is only that log, which is then both.
package vscode

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"mcp-recover/evidence/clients/editor"
	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

const client schemas.Client = "vscode"

// The folders in a window's storage.
const (
	chatsFolder     = "chatSessions"
	extensionFolder = "GitHub.copilot-chat"
	logsFolder      = extensionFolder + "/transcripts"
)

type source struct{ home history.Home }

// New returns the source for one home folder.
func New(home history.Home) history.Source { return source{home} }

func (source) Client() schemas.Client { return client }

func (source) Identify(caller history.Caller, _ history.Machine) string {
	if id := caller.Meta["vscode.conversationId"]; history.ValidID(id) {
		return id
	}
	return ""
}

// Presence goes by the window's lock, which names its extension host, and else by any process of the editor.
func (source) Presence(session history.Session, machine history.Machine) history.Presence {
	host := kit.ReadJSON(storageOf(session.Path), "vscode.lock").Get("pid").Int()
	builds := editor.Of(editor.VSCode)
	return editor.Presence("VS Code", session, machine, func(process history.Process) bool {
		if host > 0 {
			return process.PID == host
		}
		return editor.Runs(process, builds...)
	})
}

// finder is one call of Find.
type finder struct {
	history.Listing
	source
	ctx   context.Context
	scope history.Scope
}

func (s source) Find(ctx context.Context, scope history.Scope) history.Listing {
	users := editor.UserFolders(s.home, editor.Of(editor.VSCode)...)
	if len(users) == 0 {
		return history.Listing{Root: editor.UsualFolder(s.home, "Code")}
	}
	f := finder{Listing: history.Listing{Root: users[0], Installed: true}, source: s, ctx: ctx, scope: scope}
	for _, user := range users {
		windows := filepath.Join(user, "workspaceStorage")
		for _, entry := range f.ReadDir(windows) {
			if entry.IsDir() && ctx.Err() == nil {
				f.addWindow(filepath.Join(windows, entry.Name()), chatsFolder)
			}
		}
		f.addWindow(filepath.Join(user, "globalStorage"), "emptyWindowChatSessions")
	}
	f.Sessions = kit.NewestCopies(f.Sessions)
	return f.Listing
}

// addWindow lists a window's chats. Where its workspace is not known, each chat is asked for its own.
func (f *finder) addWindow(storage, chats string) {
	window := editor.ReadWorkspace(storage, f.home)
	if _, inScope := window.Dir(f.scope); len(window.Roots) > 0 && !inScope {
		return
	}
	folder := filepath.Join(storage, chats)
	if !kit.Installed(folder) { // this is the remote side
		folder = filepath.Join(storage, logsFolder)
		if len(window.Roots) == 0 {
			window = f.workspaceOfLogs(f.ctx, kit.Glob(folder, "*.jsonl")...)
		}
	}
	dir, inScope := window.Dir(f.scope)
	index := sync.OnceValue(func() jsonl.Value {
		index, _, _ := editor.ReadState(f.ctx, storage, "chat.ChatSessionStore.index") // the chats have titles too
		return index
	})
	for _, entry := range f.ReadDir(folder) {
		id, path := idOf(entry.Name()), filepath.Join(folder, entry.Name())
		if !history.ValidID(id) || !f.scope.AdmitsID(id) || f.ctx.Err() != nil || f.isOld(path) {
			continue
		}
		if len(window.Roots) == 0 {
			dir, inScope = mentionedWorkspace(path, 128<<10).Dir(f.scope)
		}
		switch {
		case !inScope, isReplaced(path):
		case !entry.Type().IsRegular():
			f.Problems = append(f.Problems, kit.Problem(path, files.ErrNotRegular))
		default:
			if session := newSession(id, path, dir); len(session.Parts) > 0 || !isUnused(path) {
				session.Title = cmp.Or(index().Get("entries", id, "title").Text(), titleIn(path))
				f.Sessions = append(f.Sessions, session)
			}
		}
	}
}

// isOld allows for the second log, which is written up to a minute after the chat.
func (f *finder) isOld(path string) bool {
	return !f.scope.Since.IsZero() && editor.Written(path).Add(time.Minute).Before(f.scope.Since)
}

// isReplaced is true for the older of a chat's two files, ID.json and ID.jsonl. An unused one replaces nothing.
func isReplaced(path string) bool {
	other, isLog := strings.CutSuffix(path, "l")
	if !isLog {
		other += "l"
	}
	written := editor.Written(other)
	return !written.IsZero() && !isUnused(other) && (written.After(editor.Written(path)) || isUnused(path))
}

// isUnused recognises the file that a chat gets as soon as it is opened.
func isUnused(path string) bool {
	const largest = 8 << 10
	content, err := jsonl.Start(path, largest)
	isChat := len(content) == 0 || bytes.Contains(content, []byte(`"requests"`))
	return err == nil && len(content) < largest && isChat && !bytes.Contains(content, []byte(`"message"`))
}

// titleIn looks for a chat's latest title near the ends of its file: a log's line that sets it, or else the field.
func titleIn(path string) string {
	const edge = 64 << 10
	start, _ := jsonl.Start(path, edge)
	end, _ := editor.End(path, edge)
	ends := slices.Concat(start, end)
	if at := bytes.LastIndex(ends, []byte(`"k":["customTitle"]`)); at >= 0 {
		line, _, _ := bytes.Cut(ends[at:], []byte("\n"))
		return jsonl.Peek(line, "v")
	}
	return cmp.Or(jsonl.Peek(ends, "customTitle"), jsonl.Peek(ends, "computedTitle"))
}

// mentionedWorkspace looks in the start of a chat for the folder that its links are relative to, or that a command ran in.
func mentionedWorkspace(path string, limit int) editor.Workspace {
	start, _ := jsonl.Start(path, limit)
	folder := editor.ParseURI(jsonl.Peek(start, "workingDirectory"))
	for _, key := range []string{`"baseUri"`, `"cwd"`} {
		if folder.Path == "" {
			_, rest, _ := bytes.Cut(start, []byte(key))
			rest = bytes.TrimLeft(rest, ": \t\r\n")
			uri, _ := jsonl.Parse(rest[:bytes.IndexByte(rest, '}')+1])
			folder = editor.Locate(uri)
		}
	}
	return editor.WorkspaceAt(folder)
}

// Recognize accepts a chat, an export, or the second log, which is what hooks are given.
func (s source) Recognize(ctx context.Context, path string) []history.Session {
	id := idOf(filepath.Base(path))
	chat := filepath.Join(storageOf(path), chatsFolder, id)
	for _, candidate := range []string{chat + ".json", chat + ".jsonl"} {
		if isSecondLog(path) && kit.Installed(candidate) && !isReplaced(candidate) {
			path = candidate
		}
	}
	start, _ := jsonl.Start(path, 8<<10)
	head, _, hasRequests := bytes.Cut(start, []byte(`"requests"`))
	isChat := hasRequests && (bytes.Contains(start, []byte(`"responderUsername"`)) || bytes.Contains(start, []byte(`"creationDate"`)))
	if !isChat && !isSecondLog(path) {
		return nil
	}
	if own := jsonl.Peek(head, "sessionId"); history.ValidID(own) {
		id = own
	} else if !history.ValidID(id) {
		id = "exported" // an export has no id
	}
	workspace := editor.ReadWorkspace(storageOf(path), s.home)
	if len(workspace.Roots) == 0 && isSecondLog(path) {
		workspace = s.workspaceOfLogs(ctx, path)
	} else if len(workspace.Roots) == 0 {
		workspace = mentionedWorkspace(path, 4<<20)
	}
	dir, _ := workspace.Dir(history.Scope{})
	session := newSession(id, path, dir)
	session.Title = titleIn(path)
	return []history.Session{session}
}

// newSession dates a chat by its files. The second log is written at once, the chat up to a minute later.
func newSession(id, path, dir string) history.Session {
	session := history.Session{Client: client, ID: id, Path: path, Dir: dir, Modified: editor.Written(path)}
	second := filepath.Join(storageOf(path), logsFolder, id+".jsonl")
	if isSecondLog(path) {
		second = path
	}
	if written := editor.Written(second); !written.IsZero() {
		session.Parts = []string{second}
		session.Modified = kit.Later(session.Modified, written)
	}
	return session
}

// isSecondLog goes by a file's folder or, for a copy, by what tells its first record from Copilot CLI's.
func isSecondLog(path string) bool {
	switch filepath.Base(filepath.Dir(path)) {
	case chatsFolder:
		return false
	case filepath.Base(logsFolder):
		if filepath.Base(filepath.Dir(filepath.Dir(path))) == extensionFolder {
			return true
		}
	}
	start, _ := jsonl.Start(path, 1024)
	return jsonl.Peek(start, "type") == "session.start" && jsonl.Peek(start, "vscodeVersion") != ""
}

// storageOf returns the window's folder in workspaceStorage that holds a chat or its second log.
func storageOf(path string) string {
	return strings.TrimSuffix(filepath.Dir(filepath.Dir(path)), string(os.PathSeparator)+extensionFolder)
}

// idOf returns the id in the name of a chat's file, or "".
func idOf(name string) string {
	extension := filepath.Ext(name)
	if extension != ".json" && extension != ".jsonl" {
		return ""
	}
	return strings.TrimSuffix(name, extension)
}
