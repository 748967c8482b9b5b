// Package vscode reads the history of Copilot Chat in VS Code and its variants.
package vscode

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"mcp-recover/evidence/clients/editor"
	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

const client schemas.Client = "vscode"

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
	return editor.Presence("VS Code", session, machine, func(process history.Process) bool {
		if host > 0 {
			return process.PID == host
		}
		return editor.Runs(process, editor.Of(editor.VSCode)...)
	})
}

// Recognize also accepts the second log, which is what hooks are given, and returns its chat.
func (s source) Recognize(ctx context.Context, path string) []history.Session {
	path = chatOfSecondLog(path)
	if !mayBeChat(path) {
		return nil
	}
	chat, file, err := openChat(ctx, path)
	if err != nil {
		return nil
	}
	defer file.Close()
	state := value{chat, &chat.root}
	if !chat.open(state.get("requests").node, '[') {
		return nil
	}
	id := "exported" // an export has no id
	for _, candidate := range []string{idOf(filepath.Base(path)), state.load("sessionId").Text()} {
		if history.ValidID(candidate) {
			id = candidate
		}
	}
	info, err := file.Stat()
	if err != nil {
		return nil
	}
	workspace := editor.ReadWorkspace(storageOf(path), s.home)
	if len(workspace.Roots) == 0 {
		workspace = mentionedWorkspace(path, 4<<20)
	}
	dir, _ := workspace.Dir(history.Scope{})
	return []history.Session{newSession(id, path, dir, info)}
}

// mayBeChat spares other clients' files a full read.
func mayBeChat(path string) bool {
	start, _ := jsonl.Start(path, 4096)
	return bytes.Contains(start, []byte(`"responderUsername"`)) || bytes.Contains(start, []byte(`"creationDate"`))
}

// newSession dates a chat by its files. The second log is written at once, the chat up to a minute later.
func newSession(id, path, dir string, info fs.FileInfo) history.Session {
	session := history.Session{Client: client, ID: id, Path: path, Dir: dir, Modified: info.ModTime()}
	second := filepath.Join(storageOf(path), "GitHub.copilot-chat", "transcripts", id+".jsonl")
	if info, err := os.Lstat(second); err == nil && info.Mode().IsRegular() {
		session.Parts = []string{second}
		if info.ModTime().After(session.Modified) {
			session.Modified = info.ModTime()
		}
	}
	return session
}

// storageOf returns the window's folder in workspaceStorage that holds a chat.
func storageOf(chat string) string { return filepath.Dir(filepath.Dir(chat)) }

// idOf returns the id in the name of a chat's file, or "".
func idOf(name string) string {
	extension := filepath.Ext(name)
	if extension != ".json" && extension != ".jsonl" {
		return ""
	}
	return strings.TrimSuffix(name, extension)
}

// chatOfSecondLog returns any other path as it is.
func chatOfSecondLog(path string) string {
	extension := filepath.Dir(filepath.Dir(path))
	if filepath.Base(extension) != "GitHub.copilot-chat" {
		return path
	}
	chat := filepath.Join(filepath.Dir(extension), chatsFolder, idOf(filepath.Base(path)))
	if kit.Installed(chat + ".jsonl") {
		return chat + ".jsonl"
	}
	return chat + ".json"
}

// openChat reads either generation. The document can be used until the file is closed.
func openChat(ctx context.Context, path string) (*document, *os.File, error) {
	file, info, err := files.OpenRegular(path)
	if err != nil {
		return nil, nil, err
	}
	open := openWhole
	start, _ := jsonl.Start(path, 16)
	if filepath.Ext(path) == ".jsonl" || bytes.Contains(start, []byte(`"kind"`)) {
		open = replay
	}
	chat, err := open(ctx, file, info.Size())
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	return chat, file, nil
}
