package cursor

import (
	"errors"
	"slices"

	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/sqlite"
)

const (
	editorDatabaseName = "state.vscdb"
	storeName          = "store.db"
)

// maxRow is the largest value that is loaded.
const maxRow = 64 << 20

var (
	errUnknownLayout = errors.New("it has none of the tables that Cursor is known to write")
	errRowTooLarge   = errors.New("a record over the 64 MB limit was skipped")
)

// databaseFile names all that may be read of any of Cursor's databases. They
// hold sign-in tokens and keys beside the history, so rows are selected by
// exact key or by the range of one chat's keys, and no file is ever copied.
func databaseFile(path string) sqlite.File {
	return sqlite.File{Path: path, Tables: []string{"sqlite_master", "ItemTable", "cursorDiskKV", "composerHeaders", "blobs", "meta"}}
}

// database is an open file, with the names of its tables.
type database struct {
	*sqlite.DB
	path   string
	tables []string
}

func newDatabase(file *sqlite.DB, path string) (database, error) {
	db := database{DB: file, path: path}
	err := db.Each("SELECT name FROM sqlite_master WHERE type = 'table'", func(row sqlite.Row) error {
		db.tables = append(db.tables, row.Text(0))
		return nil
	})
	return db, err
}

func (d database) has(table string) bool { return slices.Contains(d.tables, table) }

func (d database) isEditors() bool { return d.has("cursorDiskKV") }

func (d database) isBlobStore() bool { return d.has("blobs") && d.has("meta") }

// lookup is a query for one value by its key, if it is within a size. octet_length does not load it.
type lookup string

const (
	chatRecords lookup = "SELECT octet_length(value), CASE WHEN octet_length(value) <= ?2 THEN CAST(value AS BLOB) END FROM cursorDiskKV WHERE key = ?1"
	settings    lookup = "SELECT octet_length(value), CASE WHEN octet_length(value) <= ?2 THEN CAST(value AS BLOB) END FROM ItemTable WHERE key = ?1"
	chatHeaders lookup = "SELECT octet_length(value), CASE WHEN octet_length(value) <= ?2 THEN CAST(value AS BLOB) END FROM composerHeaders WHERE composerId = ?1"
	storeMeta   lookup = "SELECT octet_length(value), CASE WHEN octet_length(value) <= ?2 THEN CAST(value AS BLOB) END FROM meta WHERE key = ?1"
	storeBlobs  lookup = "SELECT octet_length(data), CASE WHEN octet_length(data) <= ?2 THEN CAST(data AS BLOB) END FROM blobs WHERE id = ?1"
)

// bytes returns nil for a value that is missing or NULL.
func (d database) bytes(in lookup, key string, limit int64) (value []byte, err error) {
	err = d.Each(string(in), func(row sqlite.Row) error {
		if row.Int(0) > limit {
			return errRowTooLarge
		}
		value = row.Bytes(1)
		return nil
	}, key, limit)
	return value, err
}

// json returns an absent value for one that is missing or no JSON.
func (d database) json(in lookup, key string) (jsonl.Value, error) {
	text, err := d.bytes(in, key, maxRow)
	value, _ := jsonl.Parse(text)
	return value, err
}

// keysAfter returns the rest of each key in cursorDiskKV that has a prefix, the
// latest written first. It reads the index alone. A limit of -1 is none.
func (d database) keysAfter(prefix string, limit int64) (rests []string, err error) {
	const query = "SELECT substr(key, length(?1) + 1) FROM cursorDiskKV WHERE key >= ?1 AND key < ?1 || '~' ORDER BY +rowid DESC LIMIT ?2"
	err = d.Each(query, func(row sqlite.Row) error {
		rests = append(rests, row.Text(0))
		return nil
	}, prefix, limit)
	return rests, err
}

const chatPrefix = "composerData:"

func bubblePrefix(chat string) string { return "bubbleId:" + chat + ":" }
