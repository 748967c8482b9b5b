//go:build linux

package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"mcp-recover/internal/fixture"
)

const requests = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"benchmark","version":"1"}}}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"recover_session","arguments":{}}}
`

// race times a whole server process, from start to answer, in turns with a
// baseline program. It reports medians, and the server's peak memory.
func race(b *testing.B, w *fixture.World, binary string, baseline ...string) {
	b.Helper()
	var ours, theirs, ratios []float64
	peak := 0
	for b.Loop() {
		took, kilobytes := timeRecovery(w, binary)
		start, plain := time.Now(), exec.Command(baseline[0], baseline[1:]...)
		plain.Dir, plain.Env = w.Project, w.Env().Vars
		w.Must(plain.Run())
		base := time.Since(start).Seconds()
		ours, theirs, ratios, peak = append(ours, took), append(theirs, base), append(ratios, took/base), max(peak, kilobytes)
	}
	median := func(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(ours)*1000, "ms")
	b.ReportMetric(median(theirs)*1000, "baseline-ms")
	b.ReportMetric(median(ratios), "ratio")
	b.ReportMetric(float64(peak)/1024, "peak-MB")
}

func timeRecovery(w *fixture.World, binary string) (seconds float64, peakKilobytes int) {
	server := exec.Command(binary)
	server.Dir, server.Env = w.Project, w.Env().Vars
	in, _ := server.StdinPipe()
	out, _ := server.StdoutPipe()
	start := time.Now()
	w.Must(server.Start())
	_, err := in.Write([]byte(requests))
	var replies []byte
	for buffer := make([]byte, 64<<10); err == nil && bytes.Count(replies, []byte("\n")) < 2; {
		var n int
		n, err = out.Read(buffer)
		replies = append(replies, buffer[:n]...)
	}
	seconds = time.Since(start).Seconds()
	if !bytes.Contains(replies, []byte(fixture.Goal)) {
		w.Fatalf("the thread was not recovered: %s", replies)
	}
	peakKilobytes, _ = strconv.Atoi(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindStringSubmatch(w.Read(fmt.Sprintf("/proc/%d/status", server.Process.Pid)))[1])
	w.Must(in.Close())
	w.Must(server.Wait())
	return seconds, peakKilobytes
}

// toolOutput returns pieces of real source code, from 200 bytes to 6 KB long.
func toolOutput(w *fixture.World) func(int) string {
	goroot, err := exec.Command("go", "env", "GOROOT").Output()
	w.Must(err)
	source := w.Read(filepath.Join(strings.TrimSpace(string(goroot)), "src/net/http/server.go"))
	return func(i int) string { return source[i*7919%90_000:][:200+i*613%6000] }
}

// grow repeats the work that follows a transcript's opening until the file has the given size.
func grow(log *fixture.Log, megabytes int, work func(i int)) {
	opening := log.Size()
	for i := 0; log.Size() < 1e6; i++ {
		work(i)
	}
	log.Save()
	block := []byte(log.Read(log.File))[opening:]
	file, err := os.OpenFile(log.File, os.O_APPEND|os.O_WRONLY, 0)
	for i := 1; i < megabytes && err == nil; i++ {
		// With the same ids, a reader would pass over the block as one that was written twice.
		_, err = file.Write(bytes.ReplaceAll(block, []byte(log.ID+"-"), fmt.Appendf(nil, "%s.%d-", log.ID, i)))
	}
	log.Must(err)
	log.Must(file.Sync())
	log.Must(file.Close())
	runtime.GC()
}

// mix is what a session does. A busy one spends three calls of every ten on an edit, a check and a search.
type mix int

const (
	reads mix = iota
	busy
	// realistic has, in each megabyte, about as many records, prompts, messages, edits and commands as real sessions.
	realistic
)

// agent is what the clients' fixtures have in common.
type agent interface {
	Prompt(text string)
	Say(text string)
	Create(name, content string)
	Run(command string, exit int, output string)
}

// work returns the ith call of the mix. Clients differ in how they read a file.
func (m mix) work(a agent, output func(int) string, read func(int)) func(int) {
	switch m {
	case reads:
		return read
	case realistic:
		return func(i int) { realisticTurn(a, i, output, read) }
	default:
	}
	return func(i int) {
		switch i % 10 {
		case 0:
			a.Say("The height is still in centimetres here. Let me look at the callers next.")
			a.Create(fmt.Sprintf("port%d.go", i), output(i))
		case 1:
			a.Run(fmt.Sprintf("go test -run Port%d ./... 2>&1 | tail -20", i), 0, "ok  \talmanac\t0.1s")
		case 2:
			a.Run(fmt.Sprintf(`grep -rn "Height%d" . | head -50`, i), 0, output(i))
		default:
			read(i)
		}
	}
}

// realisticCommands are as long and as involved as agents' commands are. Each takes a number.
var realisticCommands = []string{
	`cd internal/ports && go build ./... && go test -run 'Port%d|Spring' -count=1 ./... 2>&1 | grep -E '^(ok|FAIL|---)' | tail -20; echo "exit: $?"`,
	`git status --short && git diff --stat HEAD~%d -- '*.go' | tail -15 && git log --oneline -8 --format='%%h %%an %%s'`,
	`for file in $(grep -rl "Height%d" --include='*.go' .); do echo "== $file"; sed -n '1,40p' "$file"; done | head -200`,
	"git add -A && git commit -q -m \"$(cat <<'END'\nGive port %d in metres\n\n" + strings.Repeat("The gauge reports centimetres, and the table was read as decimetres.\n", 8) + "END\n)\"",
	`gofmt -l . ; go vet ./port%d/... && golangci-lint run --timeout 5m ./... 2>&1 | head -40`,
}

func realisticTurn(a agent, turn int, output func(int) string, read func(int)) {
	a.Prompt(fmt.Sprintf("%s Now port %d. %s", fixture.Goal, turn, strings.Repeat("Its gauge is older, so mind the datum. ", 22)))
	for step := range 4 {
		i := 4*turn + step
		a.Say(strings.Repeat("The height is still in centimetres here, so I will look at the callers next. ", 5))
		switch step {
		case 0, 2:
			read(i)
			read(i + 1)
			command := fmt.Sprintf(realisticCommands[i/2%len(realisticCommands)], turn)
			if strings.Contains(command, " go ") {
				a.Run(command, 0, strings.Repeat("ok  \talmanac/internal/ports\t0.1s\n", 20))
			} else {
				a.Run(command, 0, output(i))
			}
		case 1:
			a.Create(fmt.Sprintf("port%d.go", turn), output(i))
		default:
			a.Create(fmt.Sprintf("port%d_test.go", turn), output(i)[:200])
		}
	}
}

func claudeSession(w *fixture.World, megabytes int, mix mix) string {
	session, output := w.Claude("s1", w.Project), toolOutput(w)
	session.Prompt(fixture.Goal)
	grow(&session.Log, megabytes, mix.work(session, output, func(i int) {
		session.Answer(session.Call("Read", `{"file_path":"tide.go"}`), output(i), false, `{"file":{"content":`+fixture.Quote(output(i))+`}}`)
		if mix == realistic {
			session.Record("assistant", `"message":{"content":[{"type":"thinking","signature":"`+strings.Repeat("x", 7000)+`"}]}`)
			session.Record("attachment", `"attachment":{"type":"hook_success","content":""}`)
			session.Raw(`{"type":"file-history-snapshot","snapshot":{"trackedFileBackups":{}}}`)
		}
	}))
	return session.File
}

// codexSession works in code mode, where reading a file is a command too.
func codexSession(w *fixture.World, megabytes int, mix mix) string {
	thread, output := w.Codex("t1", w.Project, ""), toolOutput(w)
	thread.Prompt(fixture.Goal)
	grow(&thread.Log, megabytes, mix.work(thread, output, func(i int) {
		thread.Run(fmt.Sprintf("sed -n '%d,%dp' tide.go", i, i+80), 0, output(i))
		if mix == realistic {
			thread.Record("response_item", `{"type":"reasoning","encrypted_content":"`+strings.Repeat("x", 7000)+`"}`)
			thread.Record("event_msg", `{"type":"token_count","info":{"last_token_usage":{"total_tokens":900}}}`)
		}
	}))
	return thread.File
}

func BenchmarkLongTranscript(b *testing.B) {
	binary := buildBinary(b)
	for _, load := range []struct {
		name      string
		write     func(*fixture.World, int, mix) string
		mix       mix
		megabytes int
	}{
		{"claude-code-reads", claudeSession, reads, 200},
		{"claude-code-reads", claudeSession, reads, 2000},
		{"claude-code-busy", claudeSession, busy, 200},
		{"claude-code-realistic", claudeSession, realistic, 200},
		{"codex-reads", codexSession, reads, 200},
		{"codex-reads", codexSession, reads, 2000},
		{"codex-busy", codexSession, busy, 200},
		{"codex-realistic", codexSession, realistic, 200},
	} {
		b.Run(fmt.Sprintf("%s-%dMB", load.name, load.megabytes), func(b *testing.B) {
			w := fixture.New(b)
			race(b, w, binary, "wc", "-l", load.write(w, load.megabytes, load.mix))
		})
	}
}

func BenchmarkOrdinarySession(b *testing.B) {
	w, binary := fixture.New(b), buildBinary(b)
	claudeSession(w, 1, realistic)
	race(b, w, binary, binary, "--version")
}

func BenchmarkManySessions(b *testing.B) {
	w := fixture.New(b)
	today, padding := w.Now, strings.Repeat("Reading. ", 1000)
	for i := range 1000 {
		w.Now = today.AddDate(0, 0, -30+i%25)
		dir := filepath.Join(w.Home, fmt.Sprint("project", i%50))
		if i%50 == 0 {
			dir = w.Project
		}
		session, thread := w.Claude(fmt.Sprint("s", i), dir), w.Codex(fmt.Sprint("t", i), dir, "")
		session.Prompt("Read the tables")
		session.Run("ls", 0, padding)
		session.Save()
		thread.Prompt("Read the tables")
		thread.Run("ls", 0, padding)
		thread.Save()
	}
	w.Must(os.RemoveAll(filepath.Join(w.Home, ".claude/sessions")))
	w.Now = today
	w.Interrupted("today")
	race(b, w, buildBinary(b), "find", w.Home, "-name", "*.jsonl", "-exec", "head", "-qc", "4096", "{}", "+")
}

func BenchmarkLargeRepository(b *testing.B) {
	w := fixture.New(b)
	w.Now = w.Now.AddDate(0, -1, 0)
	for i := range 50_000 {
		w.Write(fmt.Sprintf("vendor/%d/%d.txt", i/100, i), "filler\n")
		w.Write(fmt.Sprintf("local/%d/%d.txt", i/100, i), "filler\n")
	}
	w.Git("config", "gc.auto", "0")
	w.Commit("Vendor")
	w.Git("gc", "-q")
	w.Interrupted("s1")
	race(b, w, buildBinary(b), "git", "--no-optional-locks", "status", "--porcelain")
}
