package opencode

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/sqlite"
)

// reader holds what a thread and its children share.
type reader struct {
	*kit.Thread
	product    *product
	store      store
	dataFolder string // holds the client's log; "" for an export
	damaged    int
}

// stream is what both versions keep while they translate one session: the thread's own, or a child's.
type stream struct {
	*reader
	kit.Stream
	session    session
	unclaimed  []kit.Child       // delegations that do not name their child
	background map[string]string // the call that started each job, by the id of its child or shell
	draft      history.Draft
	undone     bool   // the messages from here on were taken back by /undo
	rewindTo   string // the first prompt among them
}

// translator turns one version's rows into events.
type translator interface {
	// translate is given an absent record for a damaged row.
	translate(r row, record jsonl.Value)
	// finish follows the last row. whole is false if the rest could not be read.
	finish(whole bool)
}

func (s source) Read(ctx context.Context, thread history.Session, emit func(*history.Event)) history.Report {
	r := &reader{Thread: kit.NewThread(emit), product: s.product}
	emit(&history.Event{Kind: history.Place, Dir: thread.Dir})
	err := r.readFile(ctx, thread)
	if r.damaged > 0 {
		r.Problem(thread.Path, fmt.Errorf("%d damaged or oversized record(s) skipped", r.damaged))
	}
	if err != nil {
		r.Problem(thread.Path, err)
	}
	return r.Report
}

func (r *reader) readFile(ctx context.Context, thread history.Session) error {
	if _, ok := readSessionFile(thread.Path); ok {
		files := legacyStoreOf(ctx, thread.Path)
		r.dataFolder = files.dataFolder()
		return r.readThread(files, thread)
	}
	if export, ok := openExport(ctx, thread.Path); ok {
		defer export.close()
		return r.readThread(export, thread)
	}
	r.dataFolder = filepath.Dir(thread.Path)
	return databaseFile(thread.Path).Read(ctx, func(file *sqlite.DB) error {
		db, err := openDatabase(file)
		if err != nil {
			return err
		}
		version, err := db.storeOf(thread.ID)
		if err != nil {
			return err
		}
		return r.readThread(version, thread)
	})
}

func (r *reader) readThread(from store, thread history.Session) error {
	r.store = from
	own, err := from.session(thread.ID)
	if err != nil {
		return err
	}
	if err := r.findBases(own); err != nil {
		return err
	}
	if err := r.newStream("", own, thread.Dir).read(); err != nil {
		return err
	}
	for child := range r.Children.All() {
		if child.ID == own.id {
			continue
		}
		if err := r.readChild(child, thread.Dir); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) readChild(child kit.Child, dir string) error {
	found, err := r.store.session(child.ID)
	if errors.Is(err, fs.ErrNotExist) {
		r.Inaccessible("the steps of a subagent whose session is not in this file")
		return nil
	}
	if err != nil {
		return err
	}
	s := r.newStream(child.ID, found, dir)
	child.Task = cmp.Or(child.Task, found.title)
	s.Spawn(child)
	return s.read()
}

func (r *reader) newStream(child string, of session, dir string) *stream {
	s := &stream{reader: r, Stream: r.Stream(child), session: of, background: map[string]string{}}
	s.Dir = dir
	return s
}

func (s *stream) read() error {
	var version translator = &v1Stream{stream: s}
	if s.session.isV2 {
		version = newV2Stream(s)
	}
	err := walkAhead(s.store, s.session.id, func(r row) {
		record, _ := jsonl.Parse(r.data)
		if !record.IsObject() {
			s.damaged++
			record = jsonl.Value{}
		}
		s.undone = s.undone || r.id != "" && r.id == s.session.revertedTo
		version.translate(r, record)
	})
	version.finish(err == nil)
	if err != nil {
		return err
	}
	// What /undo took back stays in the store until the next prompt.
	if s.rewindTo != "" {
		s.Send(history.Event{Kind: history.Rewind, ID: s.rewindTo})
	}
	return s.claimChildren()
}

func (s *stream) addChild(child kit.Child) {
	if history.ValidID(child.ID) {
		s.Children.Add(child)
	} else {
		s.unclaimed = append(s.unclaimed, child)
	}
}

// claimChildren adds the children that no call names: the call failed or was
// cut off first, or a slash command started them. A child's title is its task,
// in version 1 followed by " (@general subagent)".
func (s *stream) claimChildren() error {
	if len(s.unclaimed) == 0 && !s.session.isV2 {
		return nil
	}
	found, err := s.store.children(s.session.id)
	for _, session := range found {
		var child kit.Child
		started := func(call kit.Child) bool {
			return session.title == call.Task || strings.HasPrefix(session.title, call.Task+" (@")
		}
		if at := slices.IndexFunc(s.unclaimed, started); at >= 0 {
			child = s.unclaimed[at]
		}
		child.ID = session.id
		s.addChild(child)
	}
	return err
}
