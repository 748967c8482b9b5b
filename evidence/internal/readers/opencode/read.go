package opencode

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/internal/jsonl"
	"mcp-recover/evidence/internal/sourcekit"
	"mcp-recover/evidence/internal/sqlitefile"
)

// reader holds what a thread and its children share.
type reader struct {
	*sourcekit.Thread
	store   store
	root    string // the client's data folder
	damaged int
}

// stream translates one session: the thread's own, or a child's.
type stream struct {
	*reader
	sourcekit.Stream
	session   session
	message   message
	step      step
	turn      turnState
	unclaimed []sourcekit.Child // delegations that do not name their child
	draft     history.Draft
}

func (source) Read(ctx context.Context, session history.Session, emit func(*history.Event)) history.Report {
	r := &reader{Thread: sourcekit.NewThread(emit), root: filepath.Dir(session.Path)}
	emit(&history.Event{Kind: history.Place, Dir: session.Dir})
	var err error
	if _, isFile := readSessionFile(session.Path); isFile {
		files := storageOf(ctx, session.Path)
		r.root = filepath.Dir(files.root)
		err = r.readThread(files, session)
	} else {
		err = databaseFile(session.Path).Read(ctx, func(db *sqlitefile.DB) error { return r.readThread(newDatabase(db), session) })
	}
	if r.damaged > 0 {
		r.Report.Problems = append(r.Report.Problems, fmt.Sprintf("%s: %d damaged or oversized record(s) skipped", session.Path, r.damaged))
	}
	if err != nil {
		r.Problem(session.Path, err)
	}
	return r.Report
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
		found, err := from.session(child.ID)
		if errors.Is(err, fs.ErrNotExist) || child.ID == own.id {
			continue
		} else if err != nil {
			return err
		}
		s := r.newStream(child.ID, found, thread.Dir)
		child.Task = cmp.Or(child.Task, found.title)
		s.Spawn(child)
		if err := s.read(); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) newStream(child string, of session, dir string) *stream {
	s := &stream{reader: r, Stream: r.Stream(child), session: of}
	s.Dir = dir
	return s
}

// findBases follows the only link that a fork has: "T (fork #2)" was made from
// "T (fork #1)", and that from "T". Copied messages keep their time, which tells
// the base from another session of the same title.
func (r *reader) findBases(fork session) error {
	const mark, mostForks = " (fork #", 32
	at := strings.LastIndex(fork.title, mark)
	if at < 0 {
		return nil
	}
	number, _ := strconv.Atoi(strings.TrimSuffix(fork.title[at+len(mark):], ")"))
	began, err := r.store.began(fork.id)
	for n := 0; n < min(number, mostForks) && err == nil; n++ {
		title := fork.title[:at]
		if n > 0 {
			title += mark + strconv.Itoa(n) + ")"
		}
		var bases []session
		bases, err = r.store.titled(title)
		bases = slices.DeleteFunc(bases, func(base session) bool {
			first, err := r.store.began(base.id)
			return err != nil || first != began
		})
		if len(bases) == 1 {
			history.AddOnce(&r.Report.Bases, bases[0].id)
		}
	}
	return err
}

func (s *stream) read() error {
	err := walkAhead(s.store, s.session.id, func(r row) {
		record, _ := jsonl.Parse(r.data)
		if !record.IsObject() {
			s.damaged++
		}
		if r.message != "" {
			s.closeMessage()
			s.openMessage(r.message, record)
		} else if record.IsObject() {
			s.part(record)
		}
	})
	s.closeMessage()
	if err != nil {
		return err
	}
	s.finish()
	return s.claimChildren()
}

func (s *stream) addChild(child sourcekit.Child) {
	if history.ValidID(child.ID) {
		s.Children.Add(child)
	} else {
		s.unclaimed = append(s.unclaimed, child)
	}
}

// claimChildren finds the children of calls that failed or were cut off before they could name them.
func (s *stream) claimChildren() error {
	if len(s.unclaimed) == 0 {
		return nil
	}
	found, err := s.store.children(s.session.id)
	for _, session := range found {
		var child sourcekit.Child
		started := func(call sourcekit.Child) bool { return strings.HasPrefix(session.title, call.Task+" (@") }
		if at := slices.IndexFunc(s.unclaimed, started); at >= 0 {
			child = s.unclaimed[at]
		}
		child.ID = session.id
		s.addChild(child)
	}
	return err
}
