package liveness

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func write(tb testing.TB, root, rel string, at time.Time) {
	tb.Helper()
	file := filepath.Join(root, rel)
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		tb.Fatal(err)
	}
	if err := os.WriteFile(file, []byte("x"), 0o600); err != nil {
		tb.Fatal(err)
	}
	if err := os.Chtimes(file, at, at); err != nil {
		tb.Fatal(err)
	}
}

func TestItTakesTwoWritesByAStrangerToCount(t *testing.T) {
	for name, test := range map[string]struct {
		dirty         []string
		first, second string
		counts        bool
	}{
		"one file":                     {[]string{"a.go"}, "a.go", "a.go", true},
		"deep in a new folder":         {[]string{"out/"}, "out/x/y/a.csv", "out/x/y/a.csv", true},
		"ever new files":               {[]string{"src/a1.go"}, "src/a1.go", "src/a2.go", true},
		"new since git was asked":      {[]string{"src/a1.go"}, "src/a7.go", "src/a8.go", true},
		"ever new folders":             {[]string{"run1/"}, "run1/a.go", "run2/a.go", true},
		"in a tree that was clean":     {nil, "a.go", "a.go", true},
		"outside git":                  {[]string{"./"}, "x/a.go", "y/b.go", true},
		"a database that is held open": {nil, "held.db", "held.db", true},
		"a single write":               {[]string{"a.go"}, "a.go", "", false},
		"then a log":                   {[]string{"a.go", "dev.log"}, "a.go", "dev.log", false},
		"then a database":              {[]string{"./"}, "a.go", "data/app.sqlite3-wal", false},
		"then a client's state":        {[]string{"./"}, "a.go", ".claude/state/a.json", false},
		"then one that was explained":  {[]string{"a.go"}, "a.go", "mine.go", false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			root := t.TempDir()
			// Dated a little ahead, so that it is still recent on a slow machine.
			write(t, root, test.first, time.Now().Add(100*time.Millisecond))
			written := test.second == ""
			// The second write is made when the first has been seen.
			scanner := newScanner(root, test.dirty, []string{"held.db"})
			got := scanner.changing(t.Context(), func(rel string, modified time.Time) bool {
				if !written {
					write(t, root, test.second, modified.Add(10*time.Millisecond))
					written = true
				}
				return rel == "mine.go"
			})
			if scanner.cut || (got != "") != test.counts || test.counts && got != test.second {
				t.Errorf("got %q, cut %t", got, scanner.cut)
			}
		})
	}
}

func TestAQuietWorkspaceIsNotWatched(t *testing.T) {
	root := t.TempDir()
	write(t, root, "old/a.go", time.Now().Add(-time.Minute))
	write(t, root, "future.go", time.Now().Add(time.Hour))
	write(t, root, "dev.log", time.Now())
	got := newScanner(root, []string{"old/", "future.go", "dev.log", "gone.go", "gone/"}, nil).changing(t.Context(), func(rel string, _ time.Time) bool {
		t.Errorf("%s was taken for a first write", rel)
		return false
	})
	if got != "" {
		t.Errorf("got %q", got)
	}
}

func TestTheCapIsReported(t *testing.T) {
	root := t.TempDir()
	write(t, root, "a", time.Now())
	write(t, root, "b", time.Now())
	for most, cut := range map[int]bool{0: true, 1: true, 2: false} {
		scanner := newScanner(root, nil, nil)
		if entries := scanner.list(".", most); len(entries) != most || scanner.cut != cut {
			t.Errorf("with room for %d: %d entries, cut %t", most, len(entries), scanner.cut)
		}
	}
}

func TestKinds(t *testing.T) {
	for want, names := range map[fileKind]string{
		sourceFile:   "a.go docs/README.md Makefile audit.log.ts log/log.go app/.config/a.toml",
		logFile:      "dev.log app.log.3 nohup.out logs/today Server.LOG",
		databaseFile: "db.sqlite3 a.db-wal dump.rdb",
		toolState:    "src/.a.go.swp .a.go.swo a.go~ .#a.go .git/index web/node_modules/a/b.js .codex/a.json .config/a.toml",
		otherFile:    "out.csv notes.txt Cargo.lock catalog",
	} {
		for name := range strings.FieldsSeq(names) {
			if got := kindOf(name); got != want {
				t.Errorf("%s: got %d, want %d", name, got, want)
			}
		}
	}
}

func BenchmarkQuietWorkspace(b *testing.B) {
	root := b.TempDir()
	var dirty []string
	for i := range 1000 {
		dirty = append(dirty, fmt.Sprintf("part%d/file%d.go", i%20, i))
		write(b, root, dirty[i], time.Now().Add(-time.Hour))
	}
	time.Sleep(unsettledFor) // for the folders' own times
	for name, dirty := range map[string][]string{"20 dirty files": dirty[:20], "1000 files outside git": {"./"}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				newScanner(root, dirty, nil).changing(b.Context(), nil)
			}
		})
	}
}
