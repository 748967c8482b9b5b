//go:build linux

package tools

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"mcp-recover/internal/fixture"
	"mcp-recover/schemas"
)

var everyRead = [][2]string{
	{"recover_session", "{}"},
	{"resume_context", `{"session_id":"s1"}`},
	{"compact_stats", `{"session_id":"s1"}`},
	{"read_evidence", `{"session_id":"s1","query":"tide"}`},
	{"load_stream", "{}"},
	{"progress_check", "{}"},
}

func TestParallelCallsWhileTheTranscriptIsAppendedToAndRotated(t *testing.T) {
	w := fixture.New(t)
	session := w.Interrupted("s1")
	content, service := []byte(w.Read(session.File)), &Service{Env: w.Env()}
	done := make(chan struct{})
	var writer, callers sync.WaitGroup
	writer.Go(func() {
		for tick := time.Tick(time.Millisecond); ; {
			_ = os.Rename(session.File, session.File+".1")
			file, _ := os.OpenFile(session.File, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
			for from := 0; from < len(content); from += 700 {
				_, _ = file.Write(content[from:min(from+700, len(content))])
				<-tick
			}
			_ = file.Close()
			select {
			case <-done:
				return
			default:
			}
		}
	})
	for i := range 200 {
		callers.Go(func() {
			call := everyRead[i%len(everyRead)]
			if text, failed := callTool(w, service, call[0], call[1]); failed || strings.Contains(text, `"outcome":"passed"`) {
				t.Errorf("%s: %s", call[0], text)
			}
		})
	}
	callers.Wait()
	close(done)
	writer.Wait()
}

type footprint struct{ heap, files, goroutines int }

// takeFootprint waits for goroutines that are on their way out.
func takeFootprint(goroutines int) footprint {
	for tries := 0; runtime.NumGoroutine() > goroutines && tries < 200; tries++ {
		time.Sleep(10 * time.Millisecond)
	}
	open, _ := os.ReadDir("/proc/self/fd") // before the collector could close a leaked file
	runtime.GC()
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	return footprint{int(memory.HeapAlloc), len(open), runtime.NumGoroutine()}
}

func TestManyCallsLeakNothing(t *testing.T) {
	calls := 300
	if os.Getenv("MCP_RECOVER_SOAK") != "" {
		calls = 10_000
	}
	w := fixture.New(t)
	w.Interrupted("s1")
	service, idle := &Service{Env: w.Env()}, runtime.NumGoroutine()
	run := func(count int) {
		for i := range count {
			if text, failed := callTool(w, service, everyRead[i%len(everyRead)][0], everyRead[i%len(everyRead)][1]); failed {
				t.Fatal(text)
			}
		}
	}
	run(60)
	before := takeFootprint(idle)
	run(calls)
	after := takeFootprint(before.goroutines)
	if t.Logf("%d calls: %+v, then %+v", calls, before, after); after.files > before.files || after.goroutines > before.goroutines || after.heap > before.heap+1<<20 {
		t.Error("something leaked")
	}
}

func TestAHostileFileCostsAWarningAndNotTheCall(t *testing.T) {
	for want, plant := range map[string]func(w *fixture.World, folder string){
		"not a regular file": func(w *fixture.World, folder string) {
			w.Must(syscall.Mkfifo(filepath.Join(folder, "pipe.jsonl"), 0o600))
		},
		"too many links": func(w *fixture.World, folder string) {
			w.Must(os.Symlink("loop.jsonl", filepath.Join(folder, "loop.jsonl")))
		},
		"not a directory": func(w *fixture.World, _ string) { w.Write(filepath.Join(w.Home, ".codex/sessions"), "") },
		"permission denied": func(w *fixture.World, folder string) {
			if os.Geteuid() == 0 {
				w.Skip("root can read any folder")
			}
			w.Must(os.Mkdir(folder+"-docs", 0))
		},
		"beyond the limit": func(w *fixture.World, _ string) {
			thread := w.Codex("bomb", w.Project, "")
			thread.Prompt("hi")
			thread.Save()
			encoder, _ := zstd.NewWriter(nil)
			filler := encoder.EncodeAll([]byte(strings.Repeat(strings.Repeat(" ", 1023)+"\n", 16<<10)), nil)
			w.Write(thread.File+".zst", string(encoder.EncodeAll([]byte(w.Read(thread.File)), nil))+strings.Repeat(string(filler), 8))
			w.Must(os.Remove(thread.File))
		},
		"git is not installed": nil,
	} {
		t.Run(want, func(t *testing.T) {
			w := fixture.New(t)
			session, service := w.Interrupted("s1"), &Service{Env: w.Env()}
			if plant == nil {
				service.Env.Vars = nil
			} else {
				plant(w, filepath.Dir(session.File))
			}
			result, err := RecoverSession.Call(t.Context(), service, schemas.RecoverArgs{})
			w.Must(err)
			wantSame(t, "session", result.Source.SessionID, "s1")
			wantWithin(t, "notes", strings.Join(append(result.Skipped, result.Warnings...), "\n"), want)
		})
	}
}
