// Package cursor reads Cursor's history: the editor's database, the CLI's
// stores, and the transcripts that both write. A chat's Session.Path is its
// store, with its transcript in Parts, or the transcript if there is no store.
package cursor

import (
	"bytes"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"mcp-recover/evidence/clients/editor"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

const client schemas.Client = "cursor"

type source struct{ home history.Home }

// New returns the source for one home folder.
func New(home history.Home) history.Source { return source{home} }

func (source) Client() schemas.Client { return client }

// Identify goes by the variable that Cursor sets for its agent's commands.
func (s source) Identify(caller history.Caller, _ history.Machine) string {
	id := s.home.Var("CURSOR_CONVERSATION_ID")
	if !history.ValidID(id) || caller.Client != "" && caller.Client != client {
		return ""
	}
	return id
}

// Presence looks for the program that writes the session's store. A transcript alone may come from either.
func (source) Presence(session history.Session, machine history.Machine) history.Presence {
	var found []history.Presence
	if filepath.Base(session.Path) != editorDatabaseName {
		isAnotherAgent := func(process history.Process) bool {
			return !strings.Contains(strings.Join(process.Args, " "), "cursor")
		}
		found = append(found,
			history.PresenceByProgram("cursor-agent", session, machine, nil),
			history.PresenceByProgram("agent", session, machine, isAnotherAgent),
		)
	}
	if filepath.Base(session.Path) != storeName {
		isEditor := func(process history.Process) bool { return editor.Runs(process, editor.Of(editor.Cursor)...) }
		found = append(found, editor.Presence("Cursor", session, machine, isEditor))
	}
	running := slices.IndexFunc(found, func(presence history.Presence) bool { return presence.State == history.RunsInFolder })
	return found[max(running, 0)]
}

// Recognize joins a file with the other records of its chats, if it lies where this home's Cursor keeps it.
func (s source) Recognize(ctx context.Context, path string) []history.Session {
	f := newFinder(ctx, s.home, history.Scope{})
	if isDatabase(path) {
		f.addDatabase(path)
	} else if isTranscript(ctx, path) {
		f.addLooseTranscript(path)
	}
	if len(f.Sessions) == 0 {
		return nil
	}
	var scope history.Scope
	if len(f.Sessions) == 1 {
		scope.IDPrefix = f.Sessions[0].ID
	}
	listed := map[string]history.Session{}
	for _, session := range s.Find(ctx, scope).Sessions {
		listed[session.ID] = session
	}
	for i, session := range f.Sessions {
		if fuller := listed[session.ID]; fuller.Path == path || slices.Contains(fuller.Parts, path) {
			f.Sessions[i] = fuller
		}
	}
	return f.Sessions
}

// isDatabase trusts the extensions of Cursor's own files, so that a damaged one is reported as a database.
func isDatabase(path string) bool {
	if extension := filepath.Ext(path); extension == ".db" || extension == ".vscdb" {
		return true
	}
	const magic = "SQLite format 3"
	start, _ := jsonl.Start(path, len(magic))
	return bytes.Equal(start, []byte(magic))
}
