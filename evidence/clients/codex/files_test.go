package codex_test

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/clients/codex"
	"mcp-recover/evidence/history"
)

func only(t *testing.T, files clienttest.Files) history.Session {
	t.Helper()
	return clienttest.Only(t, codex.New(files.Home(t)), "abcd")
}

func TestAForkInheritsTheTurnsBeforeItsCut(t *testing.T) {
	const base = `"forked_from_id":"ef01","history_base":{"thread_id":"ef01","end_ordinal_exclusive":3}`
	files := clienttest.Files{fileOf(5, "abcd"): rollout(meta("abcd", base), ask("Graft"))}
	if r := readFiles(t, files); len(r.Problems) != 1 {
		t.Errorf("without its base: %+v", r.Report)
	}
	files[fileOf(0, "ef01")] = rollout(meta("ef01"), ask("Prune"), ask("Else"))
	r := readFiles(t, files)
	if r.Want(t, "prompt: Prune", "prompt: Graft"); !slices.Equal(r.Bases, []string{"ef01"}) {
		t.Errorf("bases = %q", r.Bases)
	}
}

func TestARewindWithdrawsTheTurnsAfterItsCut(t *testing.T) {
	readFiles(t, clienttest.Files{
		ownFile:              rollout(meta("abcd"), ask("Prune"), ask("Oops")),
		fileOf(5, "abcd_r2"): rollout(meta("abcd", `"history_base":{"thread_id":"abcd","end_ordinal_exclusive":3}`), ask("Graft")),
	}).Want(t, "prompt: Prune", "prompt: Oops", "rewind: Oops", "prompt: Graft")
}

func TestAChildsCopyOfItsParentIsSkipped(t *testing.T) {
	child := meta("kid", `"parent_thread_id":"abcd","subagent_history_start_ordinal":3`)
	files := clienttest.Files{
		ownFile: rollout(meta("abcd"), call("spawn_agent", `{"task_name":"count"}`),
			event("sub_agent_activity", `"event_id":"spawn_agent","kind":"started","agent_thread_id":"kid","agent_path":"/root/count"`)),
		fileOf(1, "kid"): rollout(child, meta("abcd"), message("assistant", "Copied."), ask("Count"), done("Nine.")),
	}
	readFiles(t, files).Want(t, "delegate: count", "child spawn: count", "child message: Nine.", "child end: none")
	if got := only(t, files).Modified; !got.Equal(morning.Add(6 * time.Second)) {
		t.Errorf("Modified = %v, which is not the child's last record", got)
	}
}

func TestASessionIsDatedByItsLastWork(t *testing.T) {
	session := only(t, clienttest.Files{ownFile: rollout(meta("abcd"), ask("Prune"), event("thread_settings_applied", `"x":1`))})
	if !session.Modified.Equal(morning.Add(2 * time.Second)) {
		t.Errorf("Modified = %v", session.Modified)
	}
}

func TestUnattended(t *testing.T) {
	for members, want := range map[string]bool{
		`"source":"cli"`:  false,
		`"source":"exec"`: true,
		`"source":"mcp"`:  true,
		`"source":"vscode","thread_source":"user"`:       false,
		`"source":"vscode","thread_source":"automation"`: true,
		`"source":"vscode","thread_source":"subagent"`:   true,
	} {
		if got := only(t, clienttest.Files{ownFile: rollout(meta("abcd", members))}).Unattended; got != want {
			t.Errorf("with %s, Unattended = %t", members, got)
		}
	}
}

func TestAnArchivedRolloutMayBeCompressed(t *testing.T) {
	encoder, err := zstd.NewWriter(nil)
	if err != nil {
		t.Fatal(err)
	}
	const archived = ".codex/archived_sessions/rollout-2025-03-01T08-00-00-abcd.jsonl"
	files := clienttest.Files{archived + ".zst": string(encoder.EncodeAll([]byte(rollout(meta("abcd"), ask("Prune"))), nil))}
	readFiles(t, files).Want(t, "prompt: Prune")
	files[archived] = rollout(meta("abcd"), ask("Graft"))
	readFiles(t, files).Want(t, "prompt: Graft")
}

func TestTheLayoutWithoutEnvelopes(t *testing.T) {
	files := clienttest.Files{ownFile: `{"id":"abcd","timestamp":"2025-03-01T08:00:00Z","instructions":null}
{"record_type":"state"}
{"type":"message","role":"user","content":[{"text":"<environment_context><cwd>/srv/orchard</cwd></environment_context>"}]}
{"type":"message","role":"user","content":[{"text":"<user_instructions>Be brief.</user_instructions>"}]}
{"type":"message","role":"user","content":[{"text":"Prune"}]}
{"type":"message","role":"assistant","content":[{"text":"Done."}]}
`}
	readFiles(t, files).Want(t, "prompt: Prune", "message: Done.", "end: none")
	if session := only(t, files); session.Dir != clienttest.Dir || !session.Modified.After(morning) {
		t.Errorf("session = %+v", session)
	}
}

func TestAnExpiredSessionKeepsItsPrompts(t *testing.T) {
	source := codex.New(clienttest.Files{".codex/history.jsonl": `{"session_id":"abcd","ts":1740816000,"text":"Prune"}` + "\n"}.Home(t))
	clienttest.Read(t, source, clienttest.Only(t, source, "abcd")).Want(t, "prompt: Prune")
}

// lockingMachine holds the lock of one thread, or cannot tell.
type lockingMachine struct {
	clienttest.Machine
	thread string
	err    error
}

func (m lockingMachine) Locked(path string) (bool, error) {
	return filepath.Base(path) == m.thread+".lock", m.err
}

func TestOpenSessions(t *testing.T) {
	source := codex.New(clienttest.Files{".codex/thread-writer-locks/abcd.lock": "", ".codex/thread-writer-locks/ef01.lock": ""}.Home(t))
	tracker, _ := source.(interface {
		OpenSessions(history.Machine) []string
	})
	running := clienttest.Machine{Running: []history.Process{{PID: 19, Name: "codex"}}}
	for name, test := range map[string]struct {
		machine lockingMachine
		want    []string
	}{
		"one lock is held":        {lockingMachine{Machine: running, thread: "abcd"}, []string{"abcd"}},
		"untestable, and it runs": {lockingMachine{Machine: running, err: errors.ErrUnsupported}, []string{"abcd", "ef01"}},
		"untestable, and gone":    {lockingMachine{err: errors.ErrUnsupported}, nil},
	} {
		if got := tracker.OpenSessions(test.machine); !slices.Equal(got, test.want) {
			t.Errorf("%s: %q, want %q", name, got, test.want)
		}
	}
}

func TestIdentifyNamesTheTopThread(t *testing.T) {
	caller := history.Caller{Meta: map[string]string{"threadId": "kid", "sessionId": "abcd"}}
	if got := codex.New(history.Home{}).Identify(caller, clienttest.Machine{}); got != "abcd" {
		t.Errorf("Identify = %q", got)
	}
}

func TestAThreadThatWasResumedInAnotherFolder(t *testing.T) {
	turn := `"type":"turn_context","payload":{"cwd":"/srv/quarry"}`
	source := codex.New(clienttest.Files{
		ownFile:           rollout(meta("abcd"), ask("Prune"), turn, ask("Count"), done(strings.Repeat("stone ", 9000))),
		fileOf(1, "ef01"): rollout(meta("ef01"), ask("Graft")),
	}.Home(t))
	for dir, want := range map[string][]string{clienttest.Dir: {"abcd", "ef01"}, clienttest.OtherDir: {"abcd"}} {
		if got := clienttest.WantIDs(t, source, history.Scope{Roots: []string{dir}}, want...).Sessions[0].Dir; got != dir {
			t.Errorf("Dir = %q, want %q", got, dir)
		}
	}
}

func TestTheLatestNameIsTheTitle(t *testing.T) {
	const index = `{"id":"abcd","thread_name":"Pruning"}` + "\n" + `{"id":"abcd","thread_name":"Row nine"}` + "\n"
	if got := only(t, clienttest.Files{ownFile: rollout(meta("abcd")), ".codex/session_index.jsonl": index}).Title; got != "Row nine" {
		t.Errorf("Title = %q", got)
	}
}

func TestARewoundThreadNamesItsEarlierRollout(t *testing.T) {
	session := only(t, clienttest.Files{
		ownFile:              rollout(meta("abcd"), ask("Prune")),
		fileOf(5, "abcd_r2"): rollout(meta("abcd", `"history_base":{"thread_id":"abcd","end_ordinal_exclusive":3}`)),
	})
	if !strings.HasSuffix(session.Path, "_r2.jsonl") || len(session.Parts) != 1 || filepath.Base(session.Parts[0]) != filepath.Base(ownFile) {
		t.Errorf("session = %+v", session)
	}
}
