package opencode

import (
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

// store is a place where sessions are kept: either version's tables, the legacy files, or an export.
type store interface {
	// session fails with fs.ErrNotExist if the store has none of this id.
	session(id string) (session, error)
	children(id string) ([]session, error)
	titled(title string) ([]session, error)
	// began returns when a session's first message was written.
	began(id string) (int64, error)
	// walk visits a session's rows in order.
	walk(id string, visit func(row)) error
}

type session struct {
	id         string
	dir        string
	title      string
	parent     string
	revertedTo string // the first message that /undo took back
	updated    int64  // in milliseconds
	unattended bool
	file       string // where Find saw it

	isV2       bool
	forkedFrom string // version 2 only
	subpath    string // version 2 only: dir, relative to the project's root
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

const maxRow = 64 << 20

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
		updated:    milliseconds(info.Get("time", "updated")),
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

func milliseconds(value jsonl.Value) int64 { return int64(value.Float()) }
