package opencode

import (
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/schemas"
)

// store is either layout: the database, or the JSON files that came before it.
type store interface {
	session(id string) (session, error)
	children(id string) ([]session, error)
	titled(title string) ([]session, error)
	// began returns when a session's first message was written.
	began(id string) (int64, error)
	// walk visits a session's messages in order, each followed by its parts.
	walk(id string, visit func(row)) error
}

type session struct {
	id, dir, title string
	parent         string
	revertedTo     string // the first message that /undo took back
	updated        int64
}

// row is a message or, without an id, a part of the last one.
type row struct {
	message string
	data    []byte // nil if it could not be read
}

const maxRow = 64 << 20

func (s session) thread(path string) history.Session {
	return history.Session{
		Client: schemas.ClientOpenCode, ID: s.id, Path: path, Dir: s.dir,
		Modified: timeOf(s.updated), Resume: "opencode --session " + s.id,
	}
}

func timeOf(milliseconds int64) time.Time {
	if milliseconds <= 0 {
		return time.Time{}
	}
	return time.UnixMilli(milliseconds)
}
