package opencode

import (
	"cmp"
	"database/sql/driver"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/sqlite"
)

// databaseFile names all that may be read. The file also holds credentials, so it is never copied.
func databaseFile(path string) sqlite.File {
	return sqlite.File{Path: path, Tables: []string{"project", "session", "message", "part", "session_v2", "session_message", "session_inbox"}}
}

// database is the tables of version 1, of version 2, or after an upgrade of both, the older first.
type database []tables

func withVersions(use func(database) error) func(*sqlite.DB) error {
	return func(file *sqlite.DB) error {
		var db database
		if file.Has("session") && file.Has("message") {
			db = append(db, tables{file, "session", "message", false})
		}
		if file.Has("session_v2") {
			db = append(db, tables{file, "session_v2", "session_message", true})
		}
		if len(db) == 0 {
			return errors.New("it has the tables of no known version")
		}
		return use(db)
	}
}

// threadsIn lists a database's sessions in scope that have no parent. The newest are
// dated by their messages: a session's own time can lag by the length of a turn.
func threadsIn(search *kit.Search, path string) (all []history.Session, writer product, err error) {
	const rechecked = 32
	err = databaseFile(path).ReadSettled(search.Context(), withVersions(func(db database) (err error) {
		all, writer = nil, db.writer()
		for _, version := range slices.Backward(db) {
			found, listErr := version.threads(search.Scope)
			err = cmp.Or(err, listErr)
			slices.SortFunc(found, func(a, b history.Session) int { return b.Modified.Compare(a.Modified) })
			for i := range min(len(found), rechecked) {
				active, activeErr := version.lastActive(found[i].ID)
				err = cmp.Or(err, activeErr)
				found[i].Modified = kit.Later(found[i].Modified, active)
			}
			all = append(all, found...)
		}
		return err
	}))
	return all, writer, err
}

// writer tells Kilo's database by its own table, its name or its sessions' version.
func (d database) writer() product {
	if d[0].Has("kilo_board") || databaseStem(filepath.Base(d[0].Path)) == kilo.name {
		return kilo
	}
	latest, _ := d[0].One("SELECT version FROM session ORDER BY rowid DESC LIMIT 1") // early databases record none
	return productOf(latest.Text(0))
}

// storeOf returns the tables to read a session from. An upgrade copies each
// session to version 2 and loses detail on the way, so the copy is taken only
// once it has been worked on.
func (d database) storeOf(id string) (tables, error) {
	original, copied := d[0], d[len(d)-1]
	if _, err := sessionIn(original, id); errors.Is(err, fs.ErrNotExist) {
		return copied, nil
	}
	before, beforeErr := original.lastActive(id)
	after, afterErr := copied.lastActive(id)
	if after.After(before) {
		return copied, afterErr
	}
	return original, cmp.Or(beforeErr, afterErr)
}

// threadOf returns the id of the thread that a session belongs to: its own, unless it is a subagent's.
func (d database) threadOf(id string) string {
	const mostLevels = 16
	for range mostLevels {
		own, _ := d[0].One("SELECT parent_id FROM "+d[len(d)-1].sessionTable+" WHERE id = ?", id)
		id = cmp.Or(own.Text(0), id)
	}
	return id
}

// tables is the store in one version's tables.
type tables struct {
	*sqlite.DB
	sessionTable, messageTable string
	isV2                       bool
}

// column returns the name of a session's column for use in a query, or the fallback in a release that lacks it.
func (t tables) column(name, fallback string) string {
	if t.Each("SELECT "+name+" FROM "+t.sessionTable+" LIMIT 0", nil) != nil {
		return fallback
	}
	return name
}

func (t tables) threads(scope history.Scope) (found []history.Session, err error) {
	directory := t.column("directory", "(SELECT worktree FROM project WHERE project.id = project_id)")
	// The plus keeps SQLite from an index that nearly every row matches.
	query := "SELECT id, " + directory + ", title, time_updated, " + t.column("permission", "NULL") +
		" FROM " + t.sessionTable + " WHERE +parent_id IS NULL"
	var args []driver.Value
	if scope.IDPrefix != "" {
		query += " AND id >= ?1 AND id < ?1 || '~'"
		args = append(args, scope.IDPrefix)
	}
	var parser jsonl.Parser
	err = t.Each(query, func(r sqlite.Row) error {
		if scope.AdmitsDir(r.Text(1)) {
			rules, _ := parser.Parse([]byte(cmp.Or(r.Text(4), "[]")))
			isHeadless := !t.isV2 && forbidsQuestions(rules) // version 2 leaves no mark
			found = append(found, history.Session{ID: r.Text(0), Path: t.Path, Dir: r.Text(1), Title: r.Text(2), Modified: r.Time(3), Unattended: isHeadless})
		}
		return nil
	}, args...)
	return found, err
}

func (t tables) sessions(by field, value string) (found []session, err error) {
	columns := []string{
		"id", "title", "CAST(revert AS BLOB)", t.column("fork_session_id", "NULL"), t.column("path", "NULL"), t.column("project_id", "NULL"),
		"(SELECT min(time_created) FROM " + t.messageTable + " WHERE session_id = s.id)",
	}
	err = t.Each("SELECT "+strings.Join(columns, ", ")+" FROM "+t.sessionTable+" s WHERE "+string(by)+" = ? ORDER BY time_created", func(r sqlite.Row) error {
		revert, _ := jsonl.Parse(r.Bytes(2))
		found = append(found, session{
			Session:    history.Session{ID: r.Text(0), Title: r.Text(1)},
			revertedTo: revert.Get("messageID").Text(),
			forkedFrom: r.Text(3),
			subpath:    r.Text(4),
			project:    r.Text(5),
			began:      r.Time(6),
			isV2:       t.isV2,
		})
		return nil
	}, value)
	return found, err
}

// lastActive looks at the last message of a thread and of each child.
func (t tables) lastActive(id string) (time.Time, error) {
	written := "max(m.time_updated, coalesce((SELECT max(time_updated) FROM part WHERE message_id = m.id), 0))"
	lastFirst := "time_created DESC, id DESC"
	if t.isV2 {
		written = "m.time_updated"
		lastFirst = "seq DESC"
	}
	lastMessage := "SELECT id FROM " + t.messageTable + " WHERE session_id = s.id ORDER BY " + lastFirst + " LIMIT 1"
	last, err := t.One("SELECT max("+written+") FROM "+t.sessionTable+" s JOIN "+t.messageTable+" m ON m.id = ("+lastMessage+")"+
		" WHERE s.id = ?1 OR s.parent_id = ?1", id)
	return last.Time(0), err
}

// boundedData yields NULL for a value over the limit; octet_length does not load it.
var boundedData = "CASE WHEN octet_length(data) <= " + strconv.Itoa(sqlite.MaxValue) + " THEN CAST(data AS BLOB) END"

// walk follows indexes, so nothing is sorted and one message is in memory at a time.
func (t tables) walk(id string, visit func(message)) (err error) {
	queries := []string{"SELECT '', id, DATA FROM message WHERE session_id = ? ORDER BY time_created, id"}
	if t.isV2 {
		queries = []string{
			"SELECT '" + originKind + "', id, DATA FROM session_message WHERE session_id = ? AND type = 'location-switched' ORDER BY seq LIMIT 1",
			"SELECT type, id, DATA FROM session_message WHERE session_id = ? ORDER BY seq",
		}
	}
	if t.isV2 && t.Has("session_inbox") {
		queries = append(queries, "SELECT '"+inboxKind+"', id, DATA FROM (SELECT id, payload AS data FROM session_inbox WHERE session_id = ? AND type = 'user' ORDER BY enqueued_seq)")
	}
	parts := "SELECT " + boundedData + " FROM part WHERE message_id = ? ORDER BY id"
	send := func(r sqlite.Row) (err error) {
		m := message{kind: r.Text(0), id: r.Text(1), data: r.Bytes(2)}
		if !t.isV2 {
			err = t.Each(parts, func(part sqlite.Row) error {
				m.parts = append(m.parts, part.Bytes(0))
				return nil
			}, r[1])
		}
		visit(m)
		return err
	}
	for _, query := range queries {
		err = cmp.Or(err, t.Each(strings.Replace(query, "DATA", boundedData, 1), send, id))
	}
	return err
}
