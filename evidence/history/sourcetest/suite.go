// Package sourcetest is the one test suite that every history.Source runs.
// Each client supplies a home folder that tells the same story in its own
// format; docs/adding-a-client.md has the story in words.
package sourcetest

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/host"
	"mcp-recover/schemas"
)

// The launch folders of the story's thread, and of a second one that met a usage limit.
const (
	Dir      = "/srv/orchard"
	OtherDir = "/srv/quarry"
)

// story is the thread's own events; childStory is its subagent's.
var (
	story = []string{
		"prompt: Add a frost warning.",
		"message: I will start with the threshold.",
		"plan: Raise the threshold [in_progress], Test it [pending]",
		"edit: modify frost.go (limit := 0→limit := 2)",
		"succeeded",
		"command: go test ./...",
		"failed 1",
		"message: One test fails.",
		"end: none",
		"compaction: The threshold is raised.",
		"prompt: Keep Celsius.",
		"other:",
		"succeeded",
		"delegate: Write the page",
		"succeeded",
		"command: go vet ./...",
	}
	childStory = []string{
		"child spawn: Write the page",
		"child edit: write frost.md (→# Frost)",
		"child succeeded",
		"child message: Written.",
		"child end: none",
	}
)

const storyTokens = 4200

// Client is a source together with its telling of the story.
type Client struct {
	New         func(history.Home) history.Source
	Story       Files
	ID, OtherID string
	Program     string // the name of its process
	// Variable moves the history: it names Folder, which is relative to the home folder.
	Variable, Folder string
	// Detaches says that the call which starts a child returns at once.
	Detaches bool
}

// Run checks a source against the contract of history.Source and history.Event.
func Run(t *testing.T, c Client) {
	t.Run("story", c.tellsTheStory)
	t.Run("details", c.keepsDetails)
	t.Run("scope", c.honoursScope)
	t.Run("variable", c.followsItsVariable)
	t.Run("recognize", c.recognizesByContent)
	t.Run("changes nothing", c.changesNothing)
	t.Run("not installed", c.isQuietWhenMissing)
	t.Run("cancelled", c.stopsWhenCancelled)
	t.Run("presence", c.judgesPresence)
	t.Run("concurrent", c.readsConcurrently)
	t.Run("cut at any byte", c.survivesTruncation)
	t.Run("scrambled", c.survivesScrambling)
	t.Run("damaged lines", c.skipsDamagedLines)
	t.Run("odd text", c.keepsOddText)
}

func (c Client) open(t testing.TB) (history.Source, history.Session) {
	source := c.New(c.Story.Home(t))
	return source, Only(t, source, c.ID)
}

func (c Client) wantStory(t testing.TB, r Reading) {
	t.Helper()
	want := slices.Concat(story, childStory)
	if c.Detaches {
		want[slices.Index(want, "delegate: Write the page")+1] = "background"
	}
	// A child's events may come in place or after the parent's.
	r.Events = slices.Clone(r.Events)
	slices.SortStableFunc(r.Events, func(a, b history.Event) int { return strings.Compare(a.Child, b.Child) })
	r.Want(t, want...)
}

func (c Client) tellsTheStory(t *testing.T) {
	source, session := c.open(t)
	r := Read(t, source, session)
	r.WantWellFormed(t)
	c.wantStory(t, r)
	if len(r.Problems)+len(r.Unrecognized)+len(r.Bases) > 0 {
		t.Errorf("a sound history gave the report %+v", r.Report)
	}
	other := Read(t, source, Only(t, source, c.OtherID))
	other.WantWellFormed(t)
	other.Want(t, "prompt: Count the stones.", "end: usage_limit")
}

func (c Client) keepsDetails(t *testing.T) {
	source, session := c.open(t)
	if session.Client != source.Client() || session.ID != c.ID || session.Dir != Dir || !strings.Contains(session.Resume, c.ID) {
		t.Errorf("session = %+v", session)
	}
	events, tokens := Read(t, source, session).Events, 0
	calls, outputs := map[string]history.Event{}, map[string]string{}
	for _, event := range events {
		switch call := calls[event.ID]; {
		case event.At.After(session.Modified):
			t.Errorf("Modified is %v, before an event at %v", session.Modified, event.At)
		case event.Kind == history.Spawn && call.Tool != history.Delegate:
			t.Errorf("the Spawn names %q, which is not the call that delegated", event.ID)
		case event.Child != "":
		case event.Kind == history.Usage && event.Tokens > 0:
			tokens = event.Tokens
		case event.Kind == history.Call:
			calls[event.ID] = event
		case event.Kind == history.Result && strings.HasSuffix(call.Name, "recover_session"):
			outputs["recover_session"] = event.Printed()
		case event.Kind == history.Result:
			outputs[call.Text] = event.Printed()
		}
	}
	if events[0].Dir != Dir || tokens != storyTokens {
		t.Errorf("began in %q with a last context of %d; want %q and %d", events[0].Dir, tokens, Dir, storyTokens)
	}
	if !strings.Contains(outputs["go test ./..."], "FAIL: TestFrost") || !strings.Contains(outputs["recover_session"], `"mode":"stop"`) {
		t.Errorf("outputs = %q", outputs)
	}
}

func (c Client) honoursScope(t *testing.T) {
	source := c.New(c.Story.Home(t))
	for _, test := range []struct {
		scope history.Scope
		want  []string
	}{
		{history.Scope{}, []string{c.ID, c.OtherID}},
		{history.Scope{Roots: []string{Dir}}, []string{c.ID}},
		{history.Scope{Roots: []string{Dir + "/rows"}}, []string{c.ID}},
		{history.Scope{Roots: []string{Dir, OtherDir}}, []string{c.ID, c.OtherID}},
		{history.Scope{Roots: []string{Dir + "-2"}}, nil},
		{history.Scope{IDPrefix: c.OtherID[:6]}, []string{c.OtherID}},
		{history.Scope{IDPrefix: c.OtherID, Roots: []string{Dir}}, nil},
		{history.Scope{IDPrefix: "../" + c.ID}, nil},
	} {
		listing := source.Find(t.Context(), test.scope)
		slices.Sort(test.want)
		if got := idsOf(listing.Sessions); !slices.Equal(got, test.want) || !listing.Installed || len(listing.Problems) > 0 {
			t.Errorf("Find(%+v) = %+v, want %v", test.scope, listing, test.want)
		}
	}
}

func idsOf(sessions []history.Session) []string {
	var ids []string
	for _, session := range sessions {
		ids = append(ids, session.ID)
	}
	slices.Sort(ids)
	return ids
}

func (c Client) followsItsVariable(t *testing.T) {
	moved := filepath.Join(c.Story.Home(t).Dir, filepath.FromSlash(c.Folder))
	home := history.Home{Dir: t.TempDir(), Env: host.Env{Vars: []string{c.Variable + "=" + moved}}}
	Only(t, c.New(home), c.ID)
	home.Foreign = true
	if listing := c.New(home).Find(t.Context(), history.Scope{}); listing.Installed {
		t.Errorf("%s was applied to another machine's home: %+v", c.Variable, listing)
	}
}

// samples are how each client's transcript begins.
var samples = map[schemas.Client]string{
	schemas.ClientClaudeCode: `{"type":"user","uuid":"u1","sessionId":"s1","cwd":"/srv","message":{"content":"hi"}}`,
	schemas.ClientCodex:      `{"timestamp":"2025-03-01T08:00:00Z","type":"session_meta","payload":{"id":"s1","cwd":"/srv"}}`,
	schemas.ClientGeminiCLI:  `{"sessionId":"s1","projectHash":"00","startTime":"2025-03-01T08:00:00Z","kind":"main"}`,
	schemas.ClientOpenCode:   `{"id":"ses_1","directory":"/srv","title":"hi","time":{"created":1,"updated":2}}`,
	schemas.ClientCopilotCLI: `{"type":"session.start","data":{"sessionId":"s1","context":{"cwd":"/srv"}},"id":"e1"}`,
}

func (c Client) recognizesByContent(t *testing.T) {
	source, session := c.open(t)
	stranger := c.New(history.Home{Dir: t.TempDir()})
	found := stranger.Recognize(t.Context(), session.Path)
	at := slices.IndexFunc(found, func(s history.Session) bool { return s.ID == c.ID && s.Dir == Dir })
	if at < 0 {
		t.Fatalf("Recognize(its own transcript) = %+v", found)
	}
	c.wantStory(t, Read(t, stranger, found[at]))

	others := Files{"empty": "", "prose.txt": "Dear diary\n", "list.json": "[1]\n", "log.jsonl": `{"id":"a","type":"user"}` + "\n", "notes.db.sql": "CREATE TABLE notes(text)"}
	for client, sample := range samples {
		others[string(client)+".json"] = sample + "\n"
	}
	dir := others.Home(t).Dir
	for _, name := range append(slices.Collect(maps.Keys(others)), "absent", ".") {
		found := source.Recognize(t.Context(), filepath.Join(dir, strings.TrimSuffix(name, ".sql")))
		if own := name == string(source.Client())+".json"; own != (len(found) > 0) {
			t.Errorf("Recognize(%s) = %+v", name, found)
		}
	}
}

// exercise makes every call that a recovery would.
func exercise(t testing.TB, source history.Source) {
	for _, session := range source.Find(t.Context(), history.Scope{}).Sessions {
		Read(t, source, session)
		source.Recognize(t.Context(), session.Path)
		source.Presence(session, Machine{})
	}
	source.Identify(history.Caller{}, Machine{})
}

func (c Client) changesNothing(t *testing.T) {
	home := c.Story.Home(t)
	before := Snapshot(t, home.Dir)
	exercise(t, c.New(home))
	if after := Snapshot(t, home.Dir); !maps.Equal(before, after) {
		t.Errorf("files changed:\nbefore %v\nafter %v", before, after)
	}
}

func (c Client) isQuietWhenMissing(t *testing.T) {
	home := history.Home{Dir: t.TempDir()}
	source := c.New(home)
	listing := source.Find(t.Context(), history.Scope{})
	if listing.Installed || len(listing.Sessions)+len(listing.Problems) > 0 || !strings.HasPrefix(listing.Root, home.Dir) {
		t.Errorf("listing = %+v", listing)
	}
	if id := source.Identify(history.Caller{}, Machine{}); id != "" {
		t.Errorf("Identify = %q with nothing to go by", id)
	}
	source, session := c.open(t)
	must(t, os.Remove(session.Path))
	if r := Read(t, source, session); !names(r.Problems, session.Path) {
		t.Errorf("a transcript that vanished gave %+v", r.Report)
	}
}

func names(problems []string, path string) bool {
	return slices.ContainsFunc(problems, func(problem string) bool { return strings.Contains(problem, path) })
}

func (c Client) stopsWhenCancelled(t *testing.T) {
	source, session := c.open(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if listing := source.Find(ctx, history.Scope{}); len(listing.Sessions) > 0 {
		t.Errorf("Find went on: %+v", listing)
	}
	report := source.Read(ctx, session, func(event *history.Event) {
		if event.Kind != history.Place {
			t.Errorf("Read went on: %+v", event)
		}
	})
	if len(report.Problems) == 0 {
		t.Error("a cancelled Read must not pass for a complete one")
	}
}

func (c Client) judgesPresence(t *testing.T) {
	source, session := c.open(t)
	running := func(name, dir string, depth int) Machine {
		return Machine{Running: []history.Process{{PID: 77, Name: name, Args: []string{"/usr/bin/" + name}, Dir: dir, Depth: depth, Started: time.Unix(1, 0)}}}
	}
	for name, test := range map[string]struct {
		machine Machine
		want    history.State
	}{
		"nothing runs":          {Machine{}, history.Gone},
		"no process list":       {Machine{Err: errors.New("withheld")}, history.Untold},
		"client in the folder":  {running(c.Program, Dir, 0), history.Nearby},
		"client elsewhere":      {running(c.Program, OtherDir, 0), history.Gone},
		"the caller's client":   {running(c.Program, Dir, 1), history.Gone},
		"editor in that folder": {running("vim", Dir, 0), history.Gone},
	} {
		if got := source.Presence(session, test.machine); got.State != test.want || got.Evidence == "" {
			t.Errorf("%s: Presence = %+v, want state %d with evidence", name, got, test.want)
		}
	}
}

func (c Client) readsConcurrently(t *testing.T) {
	source, session := c.open(t)
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() { c.wantStory(t, Read(t, source, session)) })
	}
	group.Wait()
}
