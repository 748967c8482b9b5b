package clienttest

import (
	"crypto/sha256"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"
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

func sha256Of(_ *sqlite.FunctionContext, arguments []driver.Value) (driver.Value, error) {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s", arguments[0]))
	return sum[:], nil
}

// protobufOf encodes pairs of a field number and its value: an integer, text or a blob.
func protobufOf(_ *sqlite.FunctionContext, arguments []driver.Value) (driver.Value, error) {
	message := []byte{}
	for pair := range slices.Chunk(arguments, 2) {
		field, _ := pair[0].(int64)
		if number, isInteger := pair[1].(int64); isInteger {
			message = protowire.AppendTag(message, protowire.Number(field), protowire.VarintType)
			message = protowire.AppendVarint(message, uint64(number))
		} else {
			message = protowire.AppendTag(message, protowire.Number(field), protowire.BytesType)
			message = protowire.AppendString(message, fmt.Sprintf("%s", pair[1]))
		}
	}
	return message, nil
}
