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
	"mcp-recover/internal/jsonl"
)

// The folders in a window's storage.
const (
	chatsFolder     = "chatSessions"
	extensionFolder = "GitHub.copilot-chat"
	logsFolder      = extensionFolder + "/transcripts"
)

// source takes its listing from the kit. A chat's file is rewritten, so it is no history.Follower.
type source struct {
	history.Source
	history.Titler
	home    history.Home
	indexes *sync.Map // a function that gives the titles by id, for each window's storage
}

// New returns the source for one home folder.
func New(home history.Home) history.Source {
	s := source{home: home, indexes: &sync.Map{}}
	logs := &kit.Logs{Name: "vscode", List: s.list, Start: s.start, Translate: s.translate, Title: s.titleOf, CallerKey: "vscode.conversationId"}
	s.Source, s.Titler = logs, logs
	return s
}

// Find allows for the second log, which is written up to a minute after the chat.
func (s source) Find(ctx context.Context, scope history.Scope) history.Listing {
	if !scope.Since.IsZero() {
		scope.Since = scope.Since.Add(-time.Minute)
	}
	return s.Source.Find(ctx, scope)
}

// Presence goes by the window's lock, which names its extension host, and else by any process of the editor.
func (s source) Presence(chat history.Session, machine history.Machine) history.Presence {
	host, builds := kit.ReadJSON(storageOf(chat.Path), "vscode.lock").Get("pid").Int(), editor.Of(editor.VSCode)
	window := kit.Logs{Name: s.Client(), Hosts: func(process history.Process, _ history.Session) bool {
		return editor.Predates(process, chat) && (host > 0 && process.PID == host || host == 0 && editor.Runs(process, builds...))
	}}
	return window.Presence(chat, machine)
}

func (s source) list(search *kit.Search) (paths []string) {
	for _, user := range editor.UserFolders(s.home, editor.Of(editor.VSCode)...) {
		search.Enter(user, "")
		for _, storage := range search.Glob(user, "workspaceStorage/*") {
			paths = append(paths, s.chatsIn(search, storage, chatsFolder)...)
		}
		paths = append(paths, s.chatsIn(search, filepath.Join(user, "globalStorage"), "emptyWindowChatSessions")...)
	}
	search.Root = cmp.Or(search.Root, editor.UsualFolder(s.home))
	return paths
}

// chatsIn lists a window's chats, unless it is out of scope.
func (s source) chatsIn(search *kit.Search, storage, chats string) []string {
	window := editor.ReadWorkspace(storage, s.home)
	folder := filepath.Join(storage, chats)
	if !window.Excludes(search.Scope) && !kit.Installed(folder) { // this is the remote side
		folder = filepath.Join(storage, logsFolder)
		if len(window.Roots) == 0 {
			window = s.workspaceOfLogs(search.Context(), kit.Glob(folder, "*.jsonl")...)
		}
	}
	if window.Excludes(search.Scope) {
		return nil
	}
	search.Dirs[folder], _ = window.Dir(search.Scope)
	return search.Named(search.Glob(folder, "*.json*"))
}

// start dates a chat by its files.
func (s source) start(file *kit.File) (header kit.Header) {
	path := file.Path
	header.ID, header.Dir, header.Modified = kit.Stem(path), file.Dir, file.FileTime()
	second := filepath.Join(storageOf(path), logsFolder, header.ID+".jsonl")
	if isSecondLog(path) {
		second = path
	}
	if written := kit.Written(second); !written.IsZero() {
		header.Parts = []string{second}
		header.Modified = kit.Later(header.Modified, written)
	}
	if !file.Listed {
		return s.recognize(file, header)
	}
	inScope := true
	if header.Dir == "" { // its window's workspace is not known
		header.Dir, inScope = mentionedWorkspace(path, 128<<10).Dir(file.Scope)
	}
	isChat := history.ValidID(header.ID) && slices.Contains([]string{".json", ".jsonl"}, filepath.Ext(path))
	header.Skipped = !inScope || !isChat || isReplaced(path) || header.Parts == nil && isUnused(path)
	return header
}

// Recognize accepts a chat, an export, or the second log, which is what hooks are given.
func (s source) Recognize(ctx context.Context, path string) []history.Session {
	chat := filepath.Join(storageOf(path), chatsFolder, kit.Stem(path))
	for _, candidate := range []string{chat + ".json", chat + ".jsonl"} {
		if isSecondLog(path) && kit.Installed(candidate) && !isReplaced(candidate) {
			path = candidate
		}
	}
	return s.Source.Recognize(ctx, path)
}

// recognize completes the header of a file that the user named.
func (s source) recognize(file *kit.File, header kit.Header) kit.Header {
	start, _ := jsonl.Start(file.Path, 8<<10)
	head, _, hasRequests := bytes.Cut(start, []byte(`"requests"`))
	isLog := slices.Contains(header.Parts, file.Path)
	if !isLog && (!hasRequests || !kit.HasAny(string(start), `"responderUsername"`, `"creationDate"`)) {
		return kit.Header{}
	}
	if own := jsonl.Peek(head, "sessionId"); history.ValidID(own) {
		header.ID = own
	} else if !history.ValidID(header.ID) {
		header.ID = "exported" // an export has no id
	}
	workspace := editor.ReadWorkspace(storageOf(file.Path), s.home)
	if len(workspace.Roots) == 0 && isLog {
		workspace = s.workspaceOfLogs(file.Context(), file.Path)
	} else if len(workspace.Roots) == 0 {
		workspace = mentionedWorkspace(file.Path, 4<<20)
	}
	header.Dir, _ = workspace.Dir(file.Scope)
	return header
}

// isReplaced is true for the older of a chat's two files, ID.json and ID.jsonl. An unused one replaces nothing.
func isReplaced(path string) bool {
	other, isLog := strings.CutSuffix(path, "l")
	if !isLog {
		other += "l"
	}
	written := kit.Written(other)
	return !written.IsZero() && !isUnused(other) && (written.After(kit.Written(path)) || isUnused(path))
}

// isUnused recognises the file that a chat gets as soon as it is opened.
func isUnused(path string) bool {
	const largest = 8 << 10
	content, err := jsonl.Start(path, largest)
	isChat := len(content) == 0 || bytes.Contains(content, []byte(`"requests"`))
	return err == nil && len(content) < largest && isChat && !bytes.Contains(content, []byte(`"message"`))
}

// titleOf asks the window's index, and else looks near the ends of the file: for a log's line that sets the title, or for the field.
func (s source) titleOf(file *kit.File, chat history.Session) string {
	storage := storageOf(chat.Path)
	index, _ := s.indexes.LoadOrStore(storage, sync.OnceValue(func() map[string]string {
		state, _ := editor.ReadState(file.Context(), storage, "chat.ChatSessionStore.index")
		titles := map[string]string{}
		for id, entry := range state.Get("entries").Fields() {
			titles[id] = entry.Get("title").Text()
		}
		return titles
	}))
	titles, _ := index.(func() map[string]string)
	if title := titles()[chat.ID]; title != "" {
		return title
	}
	const edge = 64 << 10
	start, _ := jsonl.Start(chat.Path, edge)
	end, _ := kit.Tail(chat.Path, edge)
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

// isSecondLog goes by a file's folder or, for a copy, by what tells its first record from Copilot CLI's.
func isSecondLog(path string) bool {
	folder := filepath.ToSlash(filepath.Dir(path))
	if isLog := strings.HasSuffix(folder, "/"+logsFolder); isLog || strings.HasSuffix(folder, "/"+chatsFolder) {
		return isLog
	}
	start, _ := jsonl.Start(path, 1024)
	return jsonl.Peek(start, "type") == "session.start" && jsonl.Peek(start, "vscodeVersion") != ""
}

// storageOf returns the window's folder in workspaceStorage that holds a chat or its second log.
func storageOf(path string) string {
	return strings.TrimSuffix(filepath.Dir(filepath.Dir(path)), string(os.PathSeparator)+extensionFolder)
}
