package sqlite_test

import (
	"bufio"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/internal/files"
	"mcp-recover/internal/sqlite"
)

const (
	walMode = "PRAGMA journal_mode = WAL;"
	schema  = "CREATE TABLE note (text); CREATE TABLE credential (secret); INSERT INTO note VALUES ('one'), ('two');"
)

// TestMain doubles as the client: locks mean something only between processes.
func TestMain(m *testing.M) {
	path := os.Getenv("SQLITEFILE_WRITER")
	if path == "" {
		os.Exit(m.Run())
	}
	db, err := sql.Open("sqlite", path)
	if err == nil {
		_, err = db.Exec(os.Getenv("SQLITEFILE_SCRIPT"))
	}
	fmt.Println(err)
	_, _ = io.Copy(io.Discard, os.Stdin)
	db.Close()
}

type writer struct {
	path  string
	cmd   *exec.Cmd
	stdin io.Closer
}

func startWriter(t *testing.T, script string) writer {
	t.Helper()
	w := writer{path: filepath.Join(t.TempDir(), "app #1 100%.db"), cmd: exec.Command(os.Args[0])}
	w.cmd.Env = append(os.Environ(), "SQLITEFILE_WRITER="+w.path, "SQLITEFILE_SCRIPT="+script)
	stdin, err := w.cmd.StdinPipe()
	must(t, err)
	stdout, err := w.cmd.StdoutPipe()
	must(t, err)
	must(t, w.cmd.Start())
	w.stdin = stdin
	t.Cleanup(w.crash)
	if line, _ := bufio.NewReader(stdout).ReadString('\n'); line != "<nil>\n" {
		t.Fatalf("the writer said %q", line)
	}
	return w
}

func (w writer) quit() {
	w.stdin.Close()
	_ = w.cmd.Wait()
}

func (w writer) crash() {
	_ = w.cmd.Process.Kill()
	_ = w.cmd.Wait()
}

func (w writer) crashAndLoseIndex() {
	w.crash()
	_ = os.Remove(w.path + "-shm")
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func closed(t *testing.T, script string) sqlite.File {
	w := startWriter(t, walMode+schema+script)
	w.quit()
	return sqlite.File{Path: w.path, Tables: []string{"note", "alias"}}
}

func query(ctx context.Context, file sqlite.File, query string) (texts []string, err error) {
	err = file.Read(ctx, func(db *sqlite.DB) error {
		return db.Each(query, func(row sqlite.Row) error {
			texts = append(texts, row.Text(0))
			return nil
		})
	})
	return texts, err
}

func TestEveryStateIsReadOrRefusedWithoutATrace(t *testing.T) {
	const unfinished = "PRAGMA cache_size = 1; BEGIN; UPDATE note SET text = 'torn'; INSERT INTO credential VALUES (zeroblob(1000000));"
	live := func(writer) {}
	for name, test := range map[string]struct {
		script  string
		then    func(writer)
		mayCopy bool
		want    error
	}{
		"closed":                        {script: walMode + schema, then: writer.quit},
		"live":                          {script: walMode + schema, then: live},
		"live, in a transaction":        {script: walMode + schema + unfinished, then: live},
		"crashed":                       {script: walMode + schema, then: writer.crash},
		"crashed in a transaction":      {script: walMode + schema + unfinished, then: writer.crash},
		"crashed after a checkpoint":    {script: walMode + schema + "PRAGMA wal_checkpoint(TRUNCATE);", then: writer.crash},
		"no shm":                        {script: walMode + schema, then: writer.crashAndLoseIndex, want: sqlite.ErrNeedsRecovery},
		"no shm, may copy":              {script: walMode + schema, then: writer.crashAndLoseIndex, mayCopy: true},
		"hot rollback journal":          {script: schema + unfinished, then: writer.crash, want: sqlite.ErrNeedsRecovery},
		"hot rollback journal may copy": {script: schema + unfinished, then: writer.crash, mayCopy: true},
		"locked": {
			script: walMode + schema + "PRAGMA locking_mode = EXCLUSIVE; INSERT INTO credential VALUES (1);",
			then:   live, want: sqlite.ErrLocked,
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := startWriter(t, test.script)
			test.then(w)
			scratch := t.TempDir()
			t.Setenv("TMPDIR", scratch)
			before := clienttest.Snapshot(t, filepath.Dir(w.path))
			texts, err := query(t.Context(), sqlite.File{Path: w.path, Tables: []string{"note"}, MayCopy: test.mayCopy}, "SELECT text FROM note")
			if !errors.Is(err, test.want) || err == nil && !slices.Equal(texts, []string{"one", "two"}) {
				t.Errorf("got %q, %v; want error %v", texts, err, test.want)
			}
			if after := clienttest.Snapshot(t, filepath.Dir(w.path)); !maps.Equal(before, after) {
				t.Errorf("files changed:\nbefore %v\nafter %v", before, after)
			}
			if left, _ := os.ReadDir(scratch); len(left) > 0 {
				t.Errorf("a copy was left behind: %v", left)
			}
		})
	}
}

func TestOnlyTheNamedTablesCanBeRead(t *testing.T) {
	file := closed(t, "INSERT INTO credential VALUES ('hidden'); CREATE VIEW alias AS SELECT secret FROM credential;")
	for _, statement := range []string{"SELECT secret FROM credential", "SELECT * FROM alias", "DELETE FROM note", "PRAGMA wal_checkpoint"} {
		if texts, err := query(t.Context(), file, statement); err == nil {
			t.Errorf("%s gave %q", statement, texts)
		}
	}
}

func TestAWriterDuringAnUnlockedReadIsNoticed(t *testing.T) {
	file, calls := closed(t, ""), 0
	interfereOnce := func(*sqlite.DB) error {
		if calls++; calls > 1 {
			return nil
		}
		later := time.Now().Add(time.Hour)
		return os.Chtimes(file.Path, later, later)
	}
	if err := file.Read(t.Context(), interfereOnce); !errors.Is(err, sqlite.ErrChanged) {
		t.Errorf("Read = %v", err)
	}
	calls = 0
	if err := file.ReadSettled(t.Context(), interfereOnce); err != nil || calls != 2 {
		t.Errorf("ReadSettled = %v after %d calls", err, calls)
	}
}

func TestALinkIsFollowedToItsLog(t *testing.T) {
	link := filepath.Join(t.TempDir(), "link.db")
	if os.Symlink(startWriter(t, walMode+schema).path, link) != nil {
		t.Skip("no symlinks here")
	}
	if texts, err := query(t.Context(), sqlite.File{Path: link, Tables: []string{"note"}}, "SELECT text FROM note"); err != nil || len(texts) != 2 {
		t.Errorf("got %q, %v", texts, err)
	}
}

func TestBadInput(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := query(cancelled, closed(t, ""), "SELECT text FROM note"); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
	cut := closed(t, "")
	must(t, os.Truncate(cut.Path, 3*4096-512))
	for path, want := range map[string]error{cut.Path: sqlite.ErrCutShort, cut.Path + "x": fs.ErrNotExist, t.TempDir(): files.ErrNotRegular} {
		if _, err := query(t.Context(), sqlite.File{Path: path, Tables: cut.Tables}, "SELECT text FROM note"); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", path, err, want)
		}
	}
}
