package clienttest

import (
	"slices"
	"strings"
	"testing"

	"mcp-recover/evidence/history"
)

// The launch folders of the story's thread, and of a second one that met a usage limit.
const (
	Dir      = "/srv/orchard"
	OtherDir = "/srv/quarry"
)

// Part is something in the story that not every format can record. Parts are joined with |.
type Part uint

// The parts that a Client may lack. Its story leaves them out.
const (
	Todos       Part = 1 << iota // a todo tool
	Children                     // subagents, and the call that starts one
	Tokens                       // the size of the context
	Results                      // how calls ended, and what they printed
	Compactions                  // summaries of the context
	Times                        // when calls were made
	Resume                       // a command that reopens a session
)

// line is one of Reading.Lines, with the parts that a format needs to record it.
type line struct {
	text  string
	needs Part
}

const delegation = "delegate: Write the page"

// story is the thread's own events, and then its subagent's.
var story = []line{
	{"prompt: Add a frost warning.", 0},
	{"message: I will start with the threshold.", 0},
	{"plan: Raise the threshold [in_progress], Test it [pending]", Todos},
	{"edit: modify frost.go (limit := 0→limit := 2)", 0},
	{"succeeded", Results},
	{"command: go test ./...", 0},
	{"failed 1", Results},
	{"message: One test fails.", 0},
	{"end: none", 0},
	{"compaction: The threshold is raised.", Compactions},
	{"prompt: Keep Celsius.", 0},
	{"other:", 0},
	{"succeeded", Results},
	{delegation, Children},
	{"succeeded", Children | Results},
	{"command: go vet ./...", 0},
	{"child spawn: Write the page", Children},
	{"child edit: write frost.md (→# Frost)", Children},
	{"child succeeded", Children | Results},
	{"child message: Written.", Children},
	{"child end: none", Children},
}

var otherStory = []line{
	{"prompt: Count the stones.", 0},
	{"end: usage_limit", 0},
}

const storyTokens = 4200

func (c Client) lacks(parts Part) bool { return c.Lacks&parts != 0 }

// expected returns a story's lines as this client can record them.
func (c Client) expected(lines []line) []string {
	var texts []string
	for i, line := range lines {
		text := line.text
		if c.Detaches && i > 0 && lines[i-1].text == delegation {
			text = "background"
		}
		if other, differs := c.Instead[text]; differs {
			text = other
		}
		if text != "" && !c.lacks(line.needs) {
			texts = append(texts, text)
		}
	}
	return texts
}

func (c Client) wantStory(t testing.TB, r Reading) {
	t.Helper()
	r.Events = slices.Clone(r.Events)
	if c.lacks(Results) { // the source may still close its calls, as Ended
		r.Events = slices.DeleteFunc(r.Events, func(event history.Event) bool { return event.Kind == history.Result })
	}
	// A child's events may come in place or after the parent's.
	slices.SortStableFunc(r.Events, func(a, b history.Event) int { return strings.Compare(a.Child, b.Child) })
	r.Want(t, c.expected(story)...)
}

func (c Client) wantWellFormed(t testing.TB, r Reading) {
	t.Helper()
	r.wantWellFormed(t, !c.lacks(Times))
}

func (c Client) tellsTheStory(t *testing.T) {
	source, session := c.open(t)
	r := Read(t, source, session)
	c.wantWellFormed(t, r)
	c.wantStory(t, r)
	if len(r.Problems)+len(r.Unrecognized)+len(r.Bases) > 0 {
		t.Errorf("a sound history gave the report %+v", r.Report)
	}
	other := Read(t, source, Only(t, source, c.OtherID))
	c.wantWellFormed(t, other)
	other.Want(t, c.expected(otherStory)...)
}

func (c Client) keepsDetails(t *testing.T) {
	source, session := c.open(t)
	if session.Client != source.Client() || session.ID != c.ID || session.Dir != Dir {
		t.Errorf("session = %+v", session)
	}
	if !c.lacks(Resume) && !strings.Contains(strings.Join(session.Resume, " "), c.ID) {
		t.Errorf("Resume = %q, which does not name the session", session.Resume)
	}
	events := Read(t, source, session).Events
	if len(events) == 0 || events[0].Dir != Dir {
		t.Fatalf("the events do not begin in %s: %+v", Dir, events)
	}
	tokens := 0
	calls := map[string]history.Event{}
	results := map[string]history.Event{}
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
			results["recover_session"] = event
		case event.Kind == history.Result:
			results[call.Text] = event
		}
	}
	if !c.lacks(Tokens) && tokens != storyTokens {
		t.Errorf("the last context is %d tokens, want %d", tokens, storyTokens)
	}
	c.wantOutputs(t, results)
}

func (c Client) wantOutputs(t *testing.T, results map[string]history.Event) {
	test, ended := results["go test ./..."]
	if c.lacks(Results) {
		if ended && test.Status != history.Ended {
			t.Errorf("a command whose result is not recorded has the status %q", statuses[test.Status])
		}
		return
	}
	recovery := results["recover_session"]
	if !strings.Contains(test.Printed(), "FAIL: TestFrost") || !strings.Contains(recovery.Printed(), `"mode":"stop"`) {
		t.Errorf("the test printed %q, and recover_session %q", test.Printed(), recovery.Printed())
	}
}
