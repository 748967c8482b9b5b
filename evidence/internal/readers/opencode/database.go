package opencode

import (
	"database/sql/driver"
	"io/fs"

	"mcp-recover/evidence/internal/jsonl"
	"mcp-recover/evidence/internal/sqlitefile"
)

// databaseFile names all that may be read. The file also holds credentials, so it is never copied.
func databaseFile(path string) sqlitefile.File {
	return sqlitefile.File{Path: path, Tables: []string{"session", "project", "message", "part"}}
}

type database struct {
	*sqlitefile.DB
	directory string // the expression for a session's launch folder
}

func newDatabase(db *sqlitefile.DB) database {
	if db.Each("SELECT directory FROM session LIMIT 0", nil) != nil {
		return database{db, "(SELECT worktree FROM project WHERE project.id = project_id)"} // early databases
	}
	return database{db, "directory"}
}

func (d database) sessionsWhere(condition string, arg driver.Value) (found []session, err error) {
	query := "SELECT id, " + d.directory + ", title, CAST(revert AS BLOB) FROM session WHERE " + condition + " ORDER BY time_created"
	err = d.Each(query, func(r sqlitefile.Row) error {
		revert, _ := jsonl.Parse(r.Bytes(3))
		found = append(found, session{id: r.Text(0), dir: r.Text(1), title: r.Text(2), revertedTo: revert.Get("messageID").Text()})
		return nil
	}, arg)
	return found, err
}

func (d database) session(id string) (session, error) {
	found, err := d.sessionsWhere("id = ?", id)
	switch {
	case err != nil:
		return session{}, err
	case len(found) == 0:
		return session{}, fs.ErrNotExist
	}
	return found[0], nil
}

func (d database) children(id string) ([]session, error) { return d.sessionsWhere("parent_id = ?", id) }

func (d database) titled(title string) ([]session, error) { return d.sessionsWhere("title = ?", title) }

func (d database) number(query, id string) (number int64, err error) {
	err = d.Each(query, func(r sqlitefile.Row) error {
		number = max(number, r.Int(0))
		return nil
	}, id)
	return number, err
}

func (d database) began(id string) (int64, error) {
	return d.number("SELECT min(time_created) FROM message WHERE session_id = ?", id)
}

// lastActive looks at the last message of a thread and of each child, and at its parts.
func (d database) lastActive(id string) (int64, error) {
	return d.number(`SELECT max(m.time_updated, coalesce((SELECT max(time_updated) FROM part WHERE message_id = m.id), 0))
		FROM session s JOIN message m ON m.id = (SELECT id FROM message WHERE session_id = s.id ORDER BY time_created DESC, id DESC LIMIT 1)
		WHERE s.id = ?1 OR s.parent_id = ?1`, id)
}

// bounded yields NULL for a value over maxRow; octet_length does not load it.
const bounded = "CASE WHEN octet_length(data) <= 67108864 THEN CAST(data AS BLOB) END"

// walk follows two indexes, so nothing is sorted and one row is in memory at a time.
func (d database) walk(id string, visit func(row)) error {
	return d.Each("SELECT id, "+bounded+" FROM message WHERE session_id = ? ORDER BY time_created, id", func(message sqlitefile.Row) error {
		visit(row{message.Text(0), message.Bytes(1)})
		return d.Each("SELECT "+bounded+" FROM part WHERE message_id = ? ORDER BY id", func(part sqlitefile.Row) error {
			visit(row{data: part.Bytes(0)})
			return nil
		}, message[0])
	}, id)
}
