// Package cline reads the history of Cline and of its forks Roo Code, Zoo Code and early Kilo Code.
//
// There are two stores. The SDK store (sdk_*.go) has sessions, and is written by
// CLI 3 and extension 4. The classic store (task_*.go) has tasks, and is written
// by earlier releases and by the forks. Both roots also hold API keys, so files
// are opened by exact name only.
package cline

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/clients/editor"
	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

const client schemas.Client = "cline"

const (
	programName = "cline"
	maxSubject  = 4096
)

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
	listing.Sessions = kit.NewestCopies(listing.Sessions) // a task that is resumed in extension 4 becomes a session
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
	return s.recognizeSession(ctx, path)
}

// reader is one call of Read.
type reader struct {
	source
	ctx    context.Context
	thread *kit.Thread

	top      *kit.Stream // a task's own stream
	subtasks []subtask   // those of a task that are not read yet, oldest first
}

func (s source) Read(ctx context.Context, session history.Session, emit func(*history.Event)) history.Report {
	r := &reader{source: s, ctx: ctx, thread: kit.NewThread(emit)}
	if filepath.Base(session.Path) == uiFile || opensWithArray(session.Path) {
		r.readTask(session)
	} else {
		r.readSession(session)
	}
	return r.thread.Report
}

// vendorLimits are the words, in lower case, in which Cline's own service says that credit or an allowance is used up.
var vendorLimits = []string{"insufficient_credits", "clinepass limit", "free limit reached on model"}

func causeOfError(status int, text string) schemas.Cause {
	if mentions(text, vendorLimits...) {
		return schemas.CauseUsageLimit
	}
	return history.CauseOfError(status, text)
}

// mentions compares in lower case.
func mentions(text string, phrases ...string) bool {
	return kit.HasAny(strings.ToLower(text), phrases...)
}

// readList opens a JSON file under root that has one long array, as kit.NewList does. It returns what
// kept the list, or part of it, from being read. The client rewrites these files in place, so
// one that is unfinished and was written within a second gets a moment.
func (s source) readList(ctx context.Context, root, path, key string, use func(*kit.List)) error {
	const tries, pause = 4, 50 * time.Millisecond
	for range tries {
		end, modified := editor.End(path, 16)
		end = bytes.TrimSpace(end)
		isFinished := bytes.HasSuffix(end, []byte("]")) || bytes.HasSuffix(end, []byte("}"))
		if isFinished || s.home.Env.Now().Sub(modified).Abs() > time.Second {
			break
		}
		time.Sleep(pause)
	}
	file, _, err := files.Open(root, path)
	if err != nil {
		return err
	}
	defer file.Close()
	list, err := kit.NewList(ctx, file, key)
	if err != nil {
		return err
	}
	use(list)
	return list.Err()
}

// readFirst returns the head and the first item of such a file. They are absent if they cannot be read.
func (s source) readFirst(ctx context.Context, path, key string) (head, first jsonl.Value, err error) {
	err = s.readList(ctx, filepath.Dir(path), path, key, func(list *kit.List) {
		head = list.Head
		first, _ = list.Next()
	})
	return head, first, err
}

// problem reports why a file could not be read. One that is optional may be missing.
func (r *reader) problem(path string, err error, isOptional bool) {
	if err != nil && (!isOptional || !errors.Is(err, fs.ErrNotExist)) {
		r.thread.Problem(path, err)
	}
}

// readStart returns a file's first bytes, or none if it cannot be read.
func readStart(path string) []byte {
	start, _ := jsonl.Start(path, 2048)
	return start
}

func opensWithArray(path string) bool {
	return bytes.HasPrefix(bytes.TrimLeft(readStart(path), "\uFEFF \t\r\n"), []byte("["))
}
