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
	// walk visits a session's messages in order.
	walk(id string, visit func(message)) error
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
	parent     string    // not in a database, which is asked by it
	began      time.Time // when its first message was written, if that is known
	revertedTo string    // the first message that /undo took back
	project    string    // its id, which names the folder of snapshots
	version    string    // of the client

	isV2       bool
	forkedFrom string // version 2 only
	subpath    string // version 2 only: Dir, relative to the project's root
}

// message is one record of a session. Data that could not be read is nil.
type message struct {
	kind  string // in version 2, its type or one of the constants below
	id    string
	data  []byte
	parts [][]byte // in version 1
}

const (
	inboxKind  = "inbox"  // a prompt that the agent has not been given yet
	originKind = "origin" // the first move to another folder, sent ahead because it names the first folder
)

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
		bases = slices.DeleteFunc(bases, func(base session) bool { return !base.began.Equal(fork.began) })
		if len(bases) == 1 {
			r.thread.Base(bases[0].ID)
		}
	}
	for i := 0; i < mostForks && fork.forkedFrom != ""; i++ {
		r.thread.Base(fork.forkedFrom)
		fork, _ = sessionIn(r.store, fork.forkedFrom) // a base that was deleted ends the chain
	}
}

// walkAhead is store.walk on two cores: one fetches a batch of messages while the caller's translates the one before.
func walkAhead(from store, id string, visit func(message)) (err error) {
	const batchBytes, perMessage = 256 << 10, 256
	batches := make(chan []message)
	var panicked any
	go func() {
		defer close(batches)
		defer func() { panicked = recover() }()
		var batch []message
		size := 0
		err = from.walk(id, func(m message) {
			batch = append(batch, m)
			size += perMessage + len(m.data)
			for _, part := range m.parts {
				size += len(part)
			}
			if size < batchBytes {
				return
			}
			if batches <- batch; size > 16*batchBytes {
				batches <- nil // nothing more is fetched until so large a message is translated
			}
			batch, size = nil, 0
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
		for _, m := range batch {
			visit(m)
		}
	}
	return err
}
