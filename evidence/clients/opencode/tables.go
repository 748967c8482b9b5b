package opencode

import (
	"database/sql/driver"
	"io/fs"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/sqlite"
)

// tables is the store in one version's tables. Its text fields are pieces of SQL.
type tables struct {
	*sqlite.DB
	isV2     bool
	hasInbox bool

	sessions   string // the table of sessions
	messages   string // the table of messages
	directory  string // a session's folder
	permission string // a session's own rules
	forkedFrom string
	subpath    string
	activity   string // when a session's last message m was last written to
	lastFirst  string // the order of messages, reversed
}

func (d database) v1Tables() tables {
	return tables{
		DB:         d.file,
		sessions:   "session",
		messages:   "message",
		directory:  d.column("session", "directory", "(SELECT worktree FROM project WHERE project.id = project_id)"),
		permission: d.column("session", "permission", "NULL"),
		forkedFrom: "NULL",
		subpath:    "NULL",
		activity:   "max(m.time_updated, coalesce((SELECT max(time_updated) FROM part WHERE message_id = m.id), 0))",
		lastFirst:  "time_created DESC, id DESC",
	}
}

func (d database) v2Tables() tables {
	return tables{
		DB:         d.file,
		isV2:       true,
		hasInbox:   d.has("session_inbox"),
		sessions:   "session_v2",
		messages:   "session_message",
		directory:  "directory",
		permission: "NULL", // a headless run leaves no mark
		forkedFrom: "fork_session_id",
		subpath:    d.column("session_v2", "path", "NULL"),
		activity:   "m.time_updated",
		lastFirst:  "seq DESC",
	}
}

func (t tables) threads(scope history.Scope) (found []session, err error) {
	// The plus keeps SQLite from an index that nearly every row matches.
	query := "SELECT id, " + t.directory + ", time_updated, " + t.permission + " FROM " + t.sessions + " WHERE +parent_id IS NULL"
	var args []driver.Value
	if scope.IDPrefix != "" {
		query += " AND id >= ?1 AND id < ?1 || '~'"
		args = append(args, scope.IDPrefix)
	}
	err = t.Each(query, func(r sqlite.Row) error {
		if !scope.AdmitsDir(r.Text(1)) || !history.ValidID(r.Text(0)) {
			return nil
		}
		thread := session{id: r.Text(0), dir: r.Text(1), updated: r.Int(2)}
		if r.Text(3) != "" {
			rules, _ := jsonl.Parse([]byte(r.Text(3)))
			thread.unattended = forbidsQuestions(rules)
		}
		found = append(found, thread)
		return nil
	}, args...)
	return found, err
}

func (t tables) sessionsWhere(column, value string) (found []session, err error) {
	query := "SELECT id, " + t.directory + ", title, parent_id, CAST(revert AS BLOB), " + t.forkedFrom + ", " + t.subpath +
		" FROM " + t.sessions + " WHERE " + column + " = ? ORDER BY time_created"
	err = t.Each(query, func(r sqlite.Row) error {
		revert, _ := jsonl.Parse(r.Bytes(4))
		found = append(found, session{
			id:         r.Text(0),
			dir:        r.Text(1),
			title:      r.Text(2),
			parent:     r.Text(3),
			revertedTo: revert.Get("messageID").Text(),
			isV2:       t.isV2,
			forkedFrom: r.Text(5),
			subpath:    r.Text(6),
		})
		return nil
	}, value)
	return found, err
}

func (t tables) session(id string) (session, error) {
	found, err := t.sessionsWhere("id", id)
	switch {
	case err != nil:
		return session{}, err
	case len(found) == 0:
		return session{}, fs.ErrNotExist
	}
	return found[0], nil
}

func (t tables) children(id string) ([]session, error) { return t.sessionsWhere("parent_id", id) }

func (t tables) titled(title string) ([]session, error) { return t.sessionsWhere("title", title) }

func (t tables) largest(query, id string) (number int64, err error) {
	err = t.Each(query, func(r sqlite.Row) error {
		number = max(number, r.Int(0))
		return nil
	}, id)
	return number, err
}

func (t tables) began(id string) (int64, error) {
	return t.largest("SELECT min(time_created) FROM "+t.messages+" WHERE session_id = ?", id)
}

// lastActive looks at the last message of a thread and of each child.
func (t tables) lastActive(id string) (int64, error) {
	lastMessage := "SELECT id FROM " + t.messages + " WHERE session_id = s.id ORDER BY " + t.lastFirst + " LIMIT 1"
	return t.largest("SELECT "+t.activity+" FROM "+t.sessions+" s JOIN "+t.messages+" m ON m.id = ("+lastMessage+")"+
		" WHERE s.id = ?1 OR s.parent_id = ?1", id)
}

// boundedData yields NULL for a value over maxRow; octet_length does not load it.
const boundedData = "CASE WHEN octet_length(data) <= 67108864 THEN CAST(data AS BLOB) END"

// walk follows indexes, so nothing is sorted and one row is in memory at a time.
func (t tables) walk(id string, visit func(row)) error {
	if t.isV2 {
		return t.walkV2(id, visit)
	}
	return t.Each("SELECT id, "+boundedData+" FROM message WHERE session_id = ? ORDER BY time_created, id", func(message sqlite.Row) error {
		visit(row{kind: messageRow, id: message.Text(0), data: message.Bytes(1)})
		return t.Each("SELECT "+boundedData+" FROM part WHERE message_id = ? ORDER BY id", func(part sqlite.Row) error {
			visit(row{kind: partRow, data: part.Bytes(0)})
			return nil
		}, message[0])
	}, id)
}

func (t tables) walkV2(id string, visit func(row)) error {
	const messages = ", id, " + boundedData + " FROM session_message WHERE session_id = ?"
	queries := []string{
		"SELECT '" + originRow + "'" + messages + " AND type = 'location-switched' ORDER BY seq LIMIT 1",
		"SELECT type" + messages + " ORDER BY seq",
	}
	if t.hasInbox {
		queries = append(queries, "SELECT '"+inboxRow+"', id, "+boundedData+
			" FROM (SELECT id, payload AS data FROM session_inbox WHERE session_id = ? AND type = 'user' ORDER BY enqueued_seq)")
	}
	for _, query := range queries {
		err := t.Each(query, func(r sqlite.Row) error {
			visit(row{kind: r.Text(0), id: r.Text(1), data: r.Bytes(2)})
			return nil
		}, id)
		if err != nil {
			return err
		}
	}
	return nil
}
