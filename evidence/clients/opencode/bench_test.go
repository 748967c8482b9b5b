package opencode_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/clients/opencode"
	"mcp-recover/evidence/history"
)

const databaseScript = ".local/share/opencode/opencode.db.sql"

// storyWith returns the story's home after more SQL has run on its database.
func storyWith(t testing.TB, script string) history.Home {
	files := clienttest.Load(t, "testdata/story.txtar")
	files[databaseScript] += script
	return files.Home(t)
}

func counting(to int) string {
	return fmt.Sprintf("WITH RECURSIVE n(i) AS (SELECT 100000 UNION ALL SELECT i + 1 FROM n WHERE i < 99999 + %d) ", to)
}

// BenchmarkFind looks among 2,000 sessions. Its baseline reads 4 KB of as many files.
func BenchmarkFind(b *testing.B) {
	const sessions = 2000
	home := storyWith(b, counting(sessions)+`INSERT INTO session SELECT 'ses_' || i, 'p', NULL, '/srv/p/' || (i % 40), printf('%.300c', 't'), NULL, i, i FROM n;
		INSERT INTO message SELECT 'msg_' || id, id, 1, 1, '{}' FROM session;`)
	for name, root := range map[string]string{"one project": "/srv/p/7", "all in scope": "/srv/p"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if listing := opencode.New(home).Find(b.Context(), history.Scope{Roots: []string{root}}); len(listing.Sessions) < sessions/40 {
					b.Fatalf("listing = %+v", listing)
				}
			}
		})
	}
	b.Run("baseline", func(b *testing.B) {
		files := clienttest.Files{}
		for i := range sessions {
			files[fmt.Sprint(i)] = strings.Repeat("x", 4096)
		}
		dir := files.Home(b).Dir
		for b.Loop() {
			for name := range files {
				countLines(b, filepath.Join(dir, name))
			}
		}
	})
}

// BenchmarkRead reads a thread of 200 MB. Its baseline counts the lines of the database, as wc -l does.
func BenchmarkRead(b *testing.B) {
	const steps = 10_000
	output := strings.Repeat(`\tif err := load(\"rows\"); err != nil { return err }\n`, 360)
	home := storyWith(b, counting(steps)+`INSERT INTO message SELECT 'msg_' || i, 'ses_2b2b', i, i,
			'{"role":"assistant","parentID":"m","time":{"created":1,"completed":2},"tokens":{"input":9},"finish":"tool-calls"}' FROM n;`+
		counting(steps)+`, p(k, data) AS (VALUES (1, '{"type":"step-start"}'), (3, '{"type":"step-finish"}'),
			(2, '{"type":"tool","tool":"read","callID":"c","state":{"status":"completed","input":{"filePath":"a.go"},"output":"`+output+`"}}'))
		INSERT INTO part SELECT 'prt_' || i || k, 'msg_' || i, 'ses_2b2b', i, i, data FROM n CROSS JOIN p;`)
	source := opencode.New(home)
	session := clienttest.Only(b, source, "ses_2b2b")
	size := countLines(b, session.Path)
	b.Run("thread", func(b *testing.B) {
		b.SetBytes(size)
		for b.Loop() {
			events := 0
			if report := source.Read(b.Context(), session, func(*history.Event) { events++ }); events < 3*steps {
				b.Fatalf("%d events, %+v", events, report)
			}
		}
	})
	b.Run("baseline", func(b *testing.B) {
		b.SetBytes(size)
		for b.Loop() {
			countLines(b, session.Path)
		}
	})
}

// BenchmarkReadVersion2 reads a thread of 200 MB, and reports the most heap that it saw in use.
func BenchmarkReadVersion2(b *testing.B) {
	const steps = 10_000
	reply := replyOf(toolCallsFinish, v2Tool("read", `{"path":"a.go"}`, completed(strings.Repeat("if err != nil { return err }\n", 660), `{}`)))
	source := opencode.New(v2StoryWith(b, counting(steps)+
		`INSERT INTO session_message SELECT 'msg_' || i, 'ses_2b2b', 'assistant', i, i, i, '`+reply.data+`' FROM n;`))
	session := clienttest.Only(b, source, "ses_2b2b")
	b.SetBytes(countLines(b, session.Path))
	clienttest.MeasureRead(b, source, session, 2*steps)
}

var (
	lineBuffer [16 << 10]byte
	lineCount  int
)

func countLines(b *testing.B, path string) (size int64) {
	file, err := os.Open(path)
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	for n := 1; n > 0; size += int64(n) {
		n, _ = file.Read(lineBuffer[:])
		lineCount += bytes.Count(lineBuffer[:n], []byte("\n"))
	}
	return size
}
