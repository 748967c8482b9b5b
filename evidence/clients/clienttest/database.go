package clienttest

import (
	"crypto/sha256"
	"database/sql"
	"database/sql/driver"
	"encoding/binary"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"modernc.org/sqlite"
)

func isDatabase(path string) bool {
	return slices.Contains([]string{".db", ".vscdb", ".sqlite"}, filepath.Ext(path))
}

// builtName returns the name that one of Files has on disk, and whether it is built from a script.
func builtName(name string) (built string, isScript bool) {
	if database, cut := strings.CutSuffix(name, ".sql"); cut && isDatabase(database) {
		return database, true
	}
	return name, false
}

func buildDatabase(t testing.TB, path, script string) {
	t.Helper()
	must(t, registerFunctions())
	db, err := sql.Open("sqlite", path)
	must(t, err)
	_, err = db.Exec("PRAGMA synchronous = OFF;" + script)
	must(t, errors.Join(err, db.Close()))
}

// registerFunctions lets a script compute its blobs, so that their text stays
// readable and the suite can change it.
var registerFunctions = sync.OnceValue(func() error {
	return errors.Join(
		sqlite.RegisterDeterministicScalarFunction("sha256", 1, sha256Of),
		sqlite.RegisterDeterministicScalarFunction("protobuf", -1, protobufOf),
	)
})

func bytesOf(value driver.Value) ([]byte, error) {
	switch value := value.(type) {
	case string:
		return []byte(value), nil
	case []byte:
		return value, nil
	}
	return nil, fmt.Errorf("want text or a blob, got %T", value)
}

func sha256Of(_ *sqlite.FunctionContext, arguments []driver.Value) (driver.Value, error) {
	content, err := bytesOf(arguments[0])
	sum := sha256.Sum256(content)
	return sum[:], err
}

// protobufOf encodes pairs of a field number and its value: an integer, text or a blob.
func protobufOf(_ *sqlite.FunctionContext, arguments []driver.Value) (driver.Value, error) {
	const varint, withLength = 0, 2 // wire types
	message := []byte{}
	for pair := range slices.Chunk(arguments, 2) {
		field, isNumber := pair[0].(int64)
		if !isNumber || len(pair) < 2 {
			return nil, errors.New("protobuf takes pairs of a field number and a value")
		}
		if number, isInteger := pair[1].(int64); isInteger {
			message = binary.AppendUvarint(message, uint64(field<<3|varint))
			message = binary.AppendUvarint(message, uint64(number))
			continue
		}
		content, err := bytesOf(pair[1])
		if err != nil {
			return nil, err
		}
		message = binary.AppendUvarint(message, uint64(field<<3|withLength))
		message = binary.AppendUvarint(message, uint64(len(content)))
		message = append(message, content...)
	}
	return message, nil
}
