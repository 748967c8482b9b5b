package opencode

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/sqlite"
)

// databaseFile names all that may be read. The file also holds credentials, so it is never copied.
func databaseFile(path string) sqlite.File {
	return sqlite.File{Path: path, Tables: []string{
		"sqlite_master", "project",
		"session", "message", "part",
		"session_v2", "session_message", "session_inbox",
	}}
}

var errUnknownSchema = errors.New("it has the tables of no known version")

// database holds the sessions of version 1, of version 2, or after an upgrade of both.
type database struct {
	file     *sqlite.DB
	names    []string // of its tables
	versions []tables // the older first
}

func openDatabase(file *sqlite.DB) (database, error) {
	db := database{file: file}
	err := file.Each("SELECT name FROM sqlite_master WHERE type = 'table'", func(r sqlite.Row) error {
		db.names = append(db.names, r.Text(0))
		return nil
	})
	if err != nil {
		return db, err
	}
	if db.has("session") && db.has("message") {
		db.versions = append(db.versions, db.v1Tables())
	}
	if db.has("session_v2") {
		db.versions = append(db.versions, db.v2Tables())
	}
	if len(db.versions) == 0 {
		return db, errUnknownSchema
	}
	return db, nil
}

func (d database) has(table string) bool { return slices.Contains(d.names, table) }

// column returns a column's name for use in a query, or the fallback in a release that lacks it.
func (d database) column(table, name, fallback string) string {
	if d.file.Each("SELECT "+name+" FROM "+table+" LIMIT 0", nil) != nil {
		return fallback
	}
	return name
}

// writer tells Kilo's database by its own table, its sessions' version or, failing those, its name.
func (d database) writer(path string) *product {
	version := ""
	// Early databases record no version.
	_ = d.file.Each("SELECT version FROM session ORDER BY time_updated DESC LIMIT 1", func(r sqlite.Row) error {
		version = r.Text(0)
		return nil
	})
	if d.has("kilo_board") || productOfVersion(version) == kilo {
		return kilo
	}
	return productNamed(databaseStem(filepath.Base(path)))
}

// storeOf returns the tables to read a session from. An upgrade copies each
// session to version 2 and loses detail on the way, so the copy is taken only
// once it has been worked on.
func (d database) storeOf(id string) (tables, error) {
	var best tables
	var latest int64
	for _, version := range d.versions {
		if _, err := version.session(id); errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return best, err
		}
		active, err := version.lastActive(id)
		if err != nil {
			return best, err
		}
		if best.DB == nil || active > latest {
			best = version
			latest = active
		}
	}
	if best.DB == nil {
		return best, fs.ErrNotExist
	}
	return best, nil
}

// threadOf returns the id of the thread that a session belongs to: its own, unless it is a subagent's.
func (d database) threadOf(id string) string {
	const mostLevels = 16
	newest := d.versions[len(d.versions)-1]
	for range mostLevels {
		found, err := newest.session(id)
		if err != nil || found.parent == "" {
			break
		}
		id = found.parent
	}
	return id
}

// recheckedSessions is how many of the newest sessions have their time checked
// against their messages: a session's own time can lag by the length of a turn.
const recheckedSessions = 32

// threads lists the sessions in scope that have no parent, each once.
func (d database) threads(scope history.Scope) ([]session, error) {
	var all []session
	for _, version := range d.versions {
		found, err := version.threads(scope)
		if err != nil {
			return all, err
		}
		slices.SortFunc(found, func(a, b session) int { return cmp.Compare(b.updated, a.updated) })
		for i := range min(len(found), recheckedSessions) {
			active, err := version.lastActive(found[i].id)
			if err != nil {
				return all, err
			}
			found[i].updated = max(found[i].updated, active)
		}
		all = mergeCopies(all, found)
	}
	return all, nil
}

// mergeCopies adds sessions to a list. Of two with one id it keeps the one that was active later, else the first.
func mergeCopies(list, more []session) []session {
	if len(list) == 0 {
		return more
	}
	places := make(map[string]int, len(list))
	for i, listed := range list {
		places[listed.id] = i
	}
	for _, next := range more {
		if at, seen := places[next.id]; !seen {
			list = append(list, next)
		} else if next.updated > list[at].updated {
			list[at] = next
		}
	}
	return list
}
