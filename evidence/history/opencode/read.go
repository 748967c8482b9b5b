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
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/internal/jsonl"
	"mcp-recover/evidence/internal/sqlitefile"
	"mcp-recover/evidence/internal/textfile"
)

// reader holds what a thread and its children share.
type reader struct {
	store    store
	root     string // the client's data folder
	emit     func(*history.Event)
	event    history.Event // reused, to spare an allocation per event
	report   history.Report
	damaged  int
	children []child
}

type child struct{ id, call, task string }

// stream translates one session: the thread's own, or a child's.
type stream struct {
	*reader
	session   session
	child     string
	at        time.Time
	dir       string
	message   message
	step      step
	turn      turnState
	unclaimed []child // delegations that do not name their child
	draft     history.Draft
}

func (source) Read(ctx context.Context, session history.Session, emit func(*history.Event)) history.Report {
	r := &reader{emit: emit, root: filepath.Dir(session.Path)}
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
		r.report.Problems = append(r.report.Problems, fmt.Sprintf("%s: %d damaged or oversized record(s) skipped", session.Path, r.damaged))
	}
	if err != nil {
		r.report.Problems = append(r.report.Problems, session.Path+": "+textfile.Reason(err))
	}
	return r.report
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
	if err := (&stream{reader: r, session: own, dir: thread.Dir}).read(); err != nil {
		return err
	}
	for i := 0; i < len(r.children); i++ { //nolint:intrange // reading a child can add its own children to the list
		c := r.children[i]
		found, err := from.session(c.id)
		if errors.Is(err, fs.ErrNotExist) || c.id == own.id {
			continue
		} else if err != nil {
			return err
		}
		s := &stream{reader: r, session: found, child: c.id, dir: thread.Dir}
		s.send(history.Event{Kind: history.Spawn, ID: c.call, Text: cmp.Or(c.task, found.title)})
		if err := s.read(); err != nil {
			return err
		}
	}
	return nil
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
			history.AddOnce(&r.report.Bases, bases[0].id)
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

func (s *stream) send(event history.Event) {
	s.event = event
	s.event.At, s.event.Child = s.at, s.child
	s.emit(&s.event)
}

// advance moves the clock to a time in milliseconds, if one is recorded.
func (s *stream) advance(to jsonl.Value) {
	if at := milliseconds(to); at > 0 {
		s.at = timeOf(at)
	}
}

func (s *stream) addChild(c child) {
	switch {
	case !history.ValidID(c.id):
		s.unclaimed = append(s.unclaimed, c)
	case !slices.ContainsFunc(s.children, func(known child) bool { return known.id == c.id }):
		s.children = append(s.children, c)
	}
}

// claimChildren finds the children of calls that failed or were cut off before they could name them.
func (s *stream) claimChildren() error {
	if len(s.unclaimed) == 0 {
		return nil
	}
	found, err := s.store.children(s.session.id)
	for _, session := range found {
		c := child{id: session.id}
		if at := slices.IndexFunc(s.unclaimed, func(d child) bool { return strings.HasPrefix(session.title, d.task+" (@") }); at >= 0 {
			c.call, c.task = s.unclaimed[at].call, s.unclaimed[at].task
		}
		s.addChild(c)
	}
	return err
}
