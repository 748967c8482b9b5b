package opencode

import (
	"cmp"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

// store is a place where sessions are kept: either version's tables, the legacy files, or an export.
type store interface {
	// sessions returns those that have this value in a field, the oldest first.
	sessions(by field, value string) ([]session, error)
	// began returns when a session's first message was written, or zero.
	began(id string) time.Time
	// walk visits a session's rows in order.
	walk(id string, visit func(row)) error
}

// field is a column of the table of sessions.
type field string

const (
	byID     field = "id"
	byParent field = "parent_id"
	byTitle  field = "title"
)

// sessionIn fails with fs.ErrNotExist if a store has no session of this id.
func sessionIn(from store, id string) (session, error) {
	found, err := from.sessions(byID, id)
	if len(found) == 0 {
		return session{}, cmp.Or(err, fs.ErrNotExist)
	}
	return found[0], err
}

type session struct {
	history.Session
	parent     string
	revertedTo string // the first message that /undo took back
	project    string // its id, which names the folder of snapshots
	version    string // of the client

	isV2       bool
	forkedFrom string // version 2 only
	subpath    string // version 2 only: Dir, relative to the project's root
}

func (s session) has(by field, value string) bool {
	return by == byID && s.ID == value || by == byParent && s.parent == value || by == byTitle && s.Title == value
}

// row is one record of a session.
type row struct {
	kind string // one of the constants below, or the type of a version 2 message
	id   string
	data []byte // nil if it could not be read
}

const (
	messageRow = "message" // version 1
	partRow    = "part"    // version 1: it belongs to the last messageRow
	inboxRow   = "inbox"   // version 2: a prompt that the agent has not been given yet
	originRow  = "origin"  // version 2: the first move to another folder, sent ahead because it names the first folder
)

// sessionFromJSON reads a session's record in the legacy layout or in an export of either version.
func sessionFromJSON(info jsonl.Value) (found session, isSession bool) {
	found = session{
		Session: history.Session{
			ID:         info.Get("id").Text(),
			Dir:        cmp.Or(info.Get("location", "directory"), info.Get("directory")).Text(),
			Title:      info.Get("title").Text(),
			Modified:   kit.Millis(info.Get("time", "updated")),
			Unattended: forbidsQuestions(info.Get("permission")),
		},
		parent:     info.Get("parentID").Text(),
		revertedTo: info.Get("revert", "messageID").Text(),
		project:    info.Get("projectID").Text(),
		version:    info.Get("version").Text(),
		isV2:       info.Get("location").IsObject(),
		forkedFrom: info.Get("fork", "sessionID").Text(),
		subpath:    info.Get("subpath").Text(),
	}
	return found, strings.HasPrefix(found.ID, "ses_") && history.ValidID(found.ID) && info.Get("time", "created").Exists()
}

// forbidsQuestions reports whether a session's own rules deny the question
// tool, as `opencode run` and the GitHub agent do: nobody is there to answer.
func forbidsQuestions(rules jsonl.Value) bool {
	for rule := range rules.Items() {
		if rule.Get("permission").Is("question") && rule.Get("action").Is("deny") {
			return true
		}
	}
	return false
}

// findBases reports the sessions that a fork was made from. Version 2 records the link.
// Version 1 has only the title: "T (fork #2)" was made from "T (fork #1)", and that from "T".
func (r *reader) findBases(fork session) {
	const mostForks, mark = 32, " (fork #"
	original, number, _ := kit.CutLast(fork.Title, mark)
	forks, _ := strconv.Atoi(strings.TrimSuffix(number, ")"))
	for n := 0; n < min(forks, mostForks) && fork.forkedFrom == ""; n++ {
		title := original
		if n > 0 {
			title += mark + strconv.Itoa(n) + ")"
		}
		// Copied messages keep their time, which tells the base from another session of the same title.
		bases, _ := r.store.sessions(byTitle, title) // reading the fork reports what is wrong with the store
		bases = slices.DeleteFunc(bases, func(base session) bool { return !r.store.began(base.ID).Equal(r.store.began(fork.ID)) })
		if len(bases) == 1 {
			r.thread.Base(bases[0].ID)
		}
	}
	for i := 0; i < mostForks && fork.forkedFrom != ""; i++ {
		r.thread.Base(fork.forkedFrom)
		fork, _ = sessionIn(r.store, fork.forkedFrom) // a base that was deleted ends the chain
	}
}

// walkAhead is store.walk on two cores: one fetches a batch of rows while the caller's translates the one before.
func walkAhead(from store, id string, visit func(row)) (err error) {
	const batchBytes, mostRows = 256 << 10, 1024
	batches := make(chan []row)
	var panicked any
	go func() {
		defer close(batches)
		defer func() { panicked = recover() }()
		var batch []row
		size := 0
		err = from.walk(id, func(r row) {
			batch = append(batch, r)
			if size += len(r.data); size > batchBytes || len(batch) == mostRows {
				batches <- batch
				batch, size = make([]row, 0, len(batch)), 0
			}
			if len(r.data) > 16*batchBytes {
				batches <- nil // nothing more is fetched until so large a row is translated
			}
		})
		batches <- batch
	}()
	defer func() {
		for range batches { //nolint:revive // if visit panics, the store must still outlive the fetching
		}
		if panicked != nil {
			panic(panicked) // in the fetching goroutine it would end the process
		}
	}()
	for batch := range batches {
		for _, r := range batch {
			visit(r)
		}
	}
	return err
}
