// Package cline reads the history of Cline and of its forks Roo Code and early Kilo Code.
//
// There are two stores. The SDK store (sdk*.go) has sessions, and is written by
// CLI 3 and extension 4. The classic store (task*.go) has tasks, and is written
// by earlier releases and by the forks. Both roots also hold API keys, so files
// are opened by exact name only.
package cline

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/schemas"
)

const client schemas.Client = "cline"

const programName = "cline"

type source struct {
	home     history.Home
	data     string // the CLI's data folder, which is also a root of the classic store
	sessions string // the SDK store
}

// New returns the source for one home folder.
func New(home history.Home) history.Source {
	base := cmp.Or(home.Var("CLINE_DIR"), filepath.Join(home.Dir, ".cline"))
	data := cmp.Or(home.Var("CLINE_DATA_DIR"), filepath.Join(base, "data"))
	sessions := cmp.Or(home.Var("CLINE_SESSION_DATA_DIR"), filepath.Join(data, "sessions"))
	return source{home: home, data: data, sessions: sessions}
}

func (source) Client() schemas.Client { return client }

// Find gives as the listing's Root the first place that has a session, else the first that exists.
func (s source) Find(ctx context.Context, scope history.Scope) history.Listing {
	listing := history.Listing{Root: s.data}
	add := func(root string, found []history.Session) {
		if !listing.Installed || len(listing.Sessions) == 0 && len(found) > 0 {
			listing.Root = root
		}
		listing.Installed = true
		listing.Sessions = append(listing.Sessions, found...)
	}
	if kit.Installed(s.sessions) {
		add(s.sessions, s.findSessions(ctx, scope, &listing))
	}
	for _, root := range s.taskRoots() {
		add(root, s.findTasks(ctx, root, scope, &listing))
	}
	return listing
}

// taskSideFiles stand for their task when one of them is given as the transcript.
var taskSideFiles = []string{apiFile, historyItemFile, metadataFile}

// Recognize accepts a session's messages or manifest, or one of a task's files.
func (s source) Recognize(ctx context.Context, path string) []history.Session {
	if slices.Contains(taskSideFiles, filepath.Base(path)) {
		path = filepath.Join(filepath.Dir(path), uiFile)
	}
	if opensWithArray(path) {
		return s.recognizeTask(ctx, path)
	}
	return recognizeSession(ctx, path)
}

// reader is one call of Read.
type reader struct {
	*kit.Thread
	source
	ctx context.Context
}

func (s source) Read(ctx context.Context, session history.Session, emit func(*history.Event)) history.Report {
	r := &reader{Thread: kit.NewThread(emit), source: s, ctx: ctx}
	if filepath.Base(session.Path) == uiFile || opensWithArray(session.Path) {
		r.readTask(session)
	} else {
		r.readSession(session)
	}
	return r.Report
}
