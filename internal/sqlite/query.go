package sqlite

import (
	"context"
	"database/sql/driver"
	"errors"
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"mcp-recover/internal/jsonl"
)

// DB is an open database, for one goroutine. It goes to the driver directly:
// database/sql would copy every value again and start a goroutine per query.
type DB struct {
	Path string // as it was given

	ctx        context.Context
	conn       driver.Conn
	statements map[string]driver.Stmt
	tables     []string
}

// Row is one row's columns. A method gives a zero result for NULL or another type.
type Row []driver.Value

func columnOf[T any](r Row, column int) (value T) {
	if r != nil {
		value, _ = r[column].(T)
	}
	return value
}

// Text returns a text column.
func (r Row) Text(column int) string { return columnOf[string](r, column) }

// Bytes returns a blob column, which the caller may keep.
func (r Row) Bytes(column int) []byte { return columnOf[[]byte](r, column) }

// Int returns an integer column.
func (r Row) Int(column int) int64 { return columnOf[int64](r, column) }

// Time returns a column of milliseconds since 1970.
func (r Row) Time(column int) time.Time {
	if millis := r.Int(column); millis > 0 {
		return time.UnixMilli(millis)
	}
	return time.Time{}
}

var errDriver = errors.New("the SQLite driver lacks a needed feature")

func (f File) connect(ctx context.Context, path, options string, use func(*DB) error) error {
	// In a URI, ? and # are escaped and a Windows drive follows a slash.
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options}
	conn, err := (&sqlite.Driver{}).Open(uri.String())
	if err != nil {
		return explain(err)
	}
	db := &DB{Path: f.Path, ctx: ctx, conn: conn, statements: map[string]driver.Stmt{}}
	defer db.close()
	guarded, ok := conn.(sqlite.AuthorizerRegisterer)
	if !ok {
		return errDriver
	}
	if err := guarded.RegisterAuthorizer(f.authorize); err != nil {
		return err
	}
	db.tables, err = db.Texts("SELECT name FROM sqlite_master WHERE type = 'table'")
	if err == nil {
		err = use(db)
	}
	return explain(err)
}

// authorize also stops a view that passes a forbidden table off as a permitted one.
func (f File) authorize(action sqlite.AuthorizerActionCode, table, _, _, view string) sqlite.AuthorizerReturnCode {
	isPermitted := table == "sqlite_master" || slices.Contains(f.Tables, table)
	reads := action == sqlite.AuthSelect || action == sqlite.AuthFunction || action == sqlite.AuthRead && isPermitted
	if reads && view == "" || action == sqlite.AuthPragma && table == "page_size" {
		return sqlite.AuthorizerOK
	}
	return sqlite.AuthorizerDeny
}

func explain(err error) error {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok && failure.Code()&0xFF == sqlite3.SQLITE_BUSY {
		return ErrLocked
	}
	return err
}

// close ignores errors: nothing was written.
func (db *DB) close() {
	for _, statement := range db.statements {
		_ = statement.Close()
	}
	_ = db.conn.Close()
}

// Each streams a query's rows until visit fails. A visit may run other
// queries, which see the same snapshot, but not this one again.
func (db *DB) Each(query string, visit func(Row) error, args ...driver.Value) error {
	rows, err := db.start(query, args)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	row := make(Row, len(rows.Columns()))
	for db.ctx.Err() == nil {
		if err := rows.Next(row); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := visit(row); err != nil {
			return err
		}
	}
	return db.ctx.Err()
}

// Texts returns a query's first column.
func (db *DB) Texts(query string, args ...driver.Value) (texts []string, err error) {
	err = db.Each(query, func(row Row) error {
		texts = append(texts, row.Text(0))
		return nil
	}, args...)
	return texts, err
}

// One returns the row of a query that has at most one. Without it every column is NULL.
func (db *DB) One(query string, args ...driver.Value) (found Row, err error) {
	err = db.Each(query, func(row Row) error {
		found = slices.Clone(row)
		return nil
	}, args...)
	return found, err
}

func (db *DB) start(query string, args []driver.Value) (driver.Rows, error) {
	if db.statements[query] == nil {
		statement, err := db.conn.Prepare(query)
		if err != nil {
			return nil, err
		}
		db.statements[query] = statement
	}
	statement, ok := db.statements[query].(driver.StmtQueryContext)
	if !ok {
		return nil, errDriver
	}
	named := make([]driver.NamedValue, len(args))
	for i, arg := range args {
		named[i] = driver.NamedValue{Ordinal: i + 1, Value: arg}
	}
	// Each looks at the context between rows; the driver would watch it from a goroutine.
	return statement.QueryContext(context.Background(), named)
}

// MaxValue is the largest value that is loaded.
const MaxValue = 64 << 20

// ErrTooLarge is returned for a value over its limit.
var ErrTooLarge = errors.New("a record over the size limit was skipped")

// Store is a table of values by key.
type Store struct{ Table, Key, Value string }

// Value returns the value under a key, or nil if it is missing or NULL. One over limit bytes is not loaded.
func (db *DB) Value(in Store, key string, limit int64) ([]byte, error) {
	size := "octet_length(" + in.Value + ")"
	query := "SELECT " + size + ", CASE WHEN " + size + " <= ?2 THEN CAST(" + in.Value + " AS BLOB) END FROM " + in.Table + " WHERE " + in.Key + " = ?1"
	row, err := db.One(query, key, limit)
	if row.Int(0) > limit {
		return nil, ErrTooLarge
	}
	return row.Bytes(1), err
}

// JSON is Value for a document. One that is missing or no JSON is absent.
func (db *DB) JSON(in Store, key string) (jsonl.Value, error) {
	text, err := db.Value(in, key, MaxValue)
	value, _ := jsonl.Parse(text)
	return value, err
}

// Has reports whether the database has a table.
func (db *DB) Has(table string) bool { return slices.Contains(db.tables, table) }
