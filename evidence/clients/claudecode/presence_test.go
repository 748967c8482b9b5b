package claudecode_test

import (
	"fmt"
	"slices"
	"testing"

	"mcp-recover/evidence/clients/claudecode"
	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/history"
	"mcp-recover/schemas"
)

func pidFile(pid int, session, rest string) string {
	return fmt.Sprintf(`{"pid":%d,"sessionId":%q,"procStart":"100",%s}`, pid, session, rest)
}

func client(pid, depth int, ticks string) history.Process {
	return history.Process{PID: pid, Name: "claude", Dir: clienttest.Dir, StartTicks: ticks, Depth: depth}
}

func TestPresenceGoesByThePidFile(t *testing.T) {
	const busy = `"status":"busy"`
	for name, test := range map[string]struct {
		file, ticks string
		want        history.State
	}{
		"busy":               {pidFile(19, "abcd", busy), "100", history.Working},
		"waiting":            {pidFile(19, "abcd", `"status":"waiting"`), "100", history.Idle},
		"no status":          {pidFile(19, "abcd", `"kind":"interactive"`), "100", history.Attached},
		"pid reused":         {pidFile(19, "abcd", busy), "200", history.Gone},
		"in a container":     {pidFile(19, "abcd", busy+`,"pidDomain":"linux:x:pid:[1]"`), "100", history.Unknown},
		"in another session": {pidFile(19, "ef01", busy), "100", history.Gone},
	} {
		source := claudecode.New(clienttest.Files{ownFile: transcript("abcd", user("A")), ".claude/sessions/19.json": test.file}.Home(t))
		machine := clienttest.Machine{Running: []history.Process{client(19, 0, test.ticks)}}
		if got := source.Presence(clienttest.Only(t, source, "abcd"), machine); got.State != test.want {
			t.Errorf("%s: %+v, want state %d", name, got, test.want)
		}
		tracker, _ := source.(interface {
			OpenSessions(history.Machine) []string
		})
		isOpen := test.want != history.Gone && test.want != history.Unknown
		if open := tracker.OpenSessions(machine); slices.Contains(open, "abcd") != isOpen {
			t.Errorf("%s: OpenSessions = %q", name, open)
		}
	}
}

func TestIdentifyTakesTheNearestAncestor(t *testing.T) {
	source := claudecode.New(clienttest.Files{
		".claude/sessions/17.json": pidFile(17, "stranger", `"status":"busy"`),
		".claude/sessions/18.json": pidFile(18, "outer", `"status":"busy"`),
		".claude/sessions/19.json": pidFile(19, "inner", `"status":"busy"`),
	}.Home(t))
	machine := clienttest.Machine{Running: []history.Process{client(17, 0, "100"), client(18, 3, "100"), client(19, 1, "100")}}
	for caller, want := range map[schemas.Client]string{schemas.ClientClaudeCode: "inner", schemas.ClientCodex: ""} {
		if got := source.Identify(history.Caller{Client: caller}, machine); got != want {
			t.Errorf("for %s, Identify = %q, want %q", caller, got, want)
		}
	}
}
