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
	// began returns when a session's first message was written.
	began(id string) (time.Time, error)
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
	id         string
	dir        string
	title      string
	parent     string
	revertedTo string // the first message that /undo took back
	project    string // its id, which names the folder of snapshots
	updated    time.Time
	unattended bool

	isV2       bool
	forkedFrom string // version 2 only
	subpath    string // version 2 only: dir, relative to the project's root
}

func (s session) has(by field, value string) bool {
	return by == byID && s.id == value || by == byParent && s.parent == value || by == byTitle && s.title == value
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

func isSessionRecord(info jsonl.Value) bool {
	id := info.Get("id").Text()
	return strings.HasPrefix(id, "ses_") && history.ValidID(id) && info.Get("time", "created").Exists()
}

// sessionFromJSON reads a session's record in the legacy layout or in an export of either version.
func sessionFromJSON(info jsonl.Value) session {
	found := session{
		id:         info.Get("id").Text(),
		dir:        info.Get("directory").Text(),
		title:      info.Get("title").Text(),
		parent:     info.Get("parentID").Text(),
		revertedTo: info.Get("revert", "messageID").Text(),
		updated:    kit.Millis(info.Get("time", "updated")),
		project:    info.Get("projectID").Text(),
		unattended: forbidsQuestions(info.Get("permission")),
		isV2:       info.Get("location").IsObject(),
		forkedFrom: info.Get("fork", "sessionID").Text(),
		subpath:    info.Get("subpath").Text(),
	}
	if found.isV2 {
		found.dir = info.Get("location", "directory").Text()
	}
	return found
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

const mostForks = 32

// findBases reports the sessions that a fork was made from. Version 2 records the link.
func (r *reader) findBases(fork session) error {
	if fork.forkedFrom == "" {
		return r.findBasesByTitle(fork)
	}
	for i := 0; i < mostForks && fork.forkedFrom != ""; i++ {
		r.thread.Base(fork.forkedFrom)
		fork, _ = sessionIn(r.store, fork.forkedFrom) // a base that was deleted ends the chain
	}
	return nil
}

// findBasesByTitle follows the only link that version 1 has: "T (fork #2)" was
// made from "T (fork #1)", and that from "T". Copied messages keep their time,
// which tells the base from another session of the same title.
func (r *reader) findBasesByTitle(fork session) error {
	const mark = " (fork #"
	at := strings.LastIndex(fork.title, mark)
	if at < 0 {
		return nil
	}
	number, _ := strconv.Atoi(strings.TrimSuffix(fork.title[at+len(mark):], ")"))
	began, err := r.store.began(fork.id)
	if err != nil {
		return err
	}
	for n := range min(number, mostForks) {
		title := fork.title[:at]
		if n > 0 {
			title += mark + strconv.Itoa(n) + ")"
		}
		bases, err := r.store.sessions(byTitle, title)
		if err != nil {
			return err
		}
		bases = slices.DeleteFunc(bases, func(base session) bool {
			first, err := r.store.began(base.id)
			return err != nil || !first.Equal(began)
		})
		if len(bases) == 1 {
			r.thread.Base(bases[0].id)
		}
	}
	return nil
}

const (
	batchBytes     = 256 << 10
	hugeBatchBytes = 16 * batchBytes
	rowOverhead    = 64 // counted for each row, so that tiny ones also fill a batch
)

// walkAhead is store.walk on two cores: one fetches rows while the caller's
// translates them. A few batches are in memory at a time.
func walkAhead(from store, id string, visit func(row)) (err error) {
	batches := make(chan []row, 2)
	var panicked any
	go func() {
		defer close(batches)
		defer func() { panicked = recover() }()
		err = fetch(from, id, batches)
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

func fetch(from store, id string, batches chan<- []row) error {
	var batch []row
	size := 0
	err := from.walk(id, func(r row) {
		batch = append(batch, r)
		size += len(r.data) + rowOverhead
		if size < batchBytes {
			return
		}
		batches <- batch
		if size > hugeBatchBytes {
			// Filling the channel with empty batches holds back the next fetch until this one is translated.
			for range cap(batches) + 1 {
				batches <- nil
			}
		}
		batch = make([]row, 0, len(batch))
		size = 0
	})
	batches <- batch
	return err
}
