package cursor

import (
	"errors"

	"mcp-recover/evidence/clients/editor"

	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/sqlite"
)

const (
	editorDatabaseName = "state.vscdb"
	storeName          = "store.db"
)

var errUnknownLayout = errors.New("it has none of the tables that Cursor is known to write")

// The tables of values by key, beside editor.Settings.
var (
	chatRecords = sqlite.Store{Table: "cursorDiskKV", Key: "key", Value: "value"}
	chatHeaders = sqlite.Store{Table: "composerHeaders", Key: "composerId", Value: "value"}
	storeMeta   = sqlite.Store{Table: "meta", Key: "key", Value: "value"}
	storeBlobs  = sqlite.Store{Table: "blobs", Key: "id", Value: "data"}
)

// databaseFile names all that may be read of any of Cursor's databases. They
// hold sign-in tokens and keys beside the history, so rows are selected by
// exact key or by the range of one chat's keys, and no file is ever copied.
func databaseFile(path string) sqlite.File {
	return sqlite.File{Path: path, Tables: []string{editor.Settings.Table, chatRecords.Table, chatHeaders.Table, storeMeta.Table, storeBlobs.Table}}
}

// database is an open file of either kind.
type database struct {
	*sqlite.DB
	path string
}

// json returns an absent value for one that is missing or no JSON.
func (d database) json(in sqlite.Store, key string) (jsonl.Value, error) {
	text, err := d.Value(in, key, sqlite.MaxValue)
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
