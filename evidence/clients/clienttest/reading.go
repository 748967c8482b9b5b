package clienttest

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"mcp-recover/evidence/history"
)

// Reading is all that Read gave for one thread.
type Reading struct {
	history.Report
	Events []history.Event
}

// Read collects a thread's events, with their output decoded.
func Read(t testing.TB, source history.Source, session history.Session) Reading {
	t.Helper()
	var r Reading
	r.Report = source.Read(t.Context(), session, func(event *history.Event) {
		kept := *event
		if output := event.Printed(); event.Output != nil {
			kept.Output = func() string { return output }
		}
		if event.Copies != nil {
			copies := event.Copies()
			for i, seen := range copies {
				if seen.Text != nil {
					text := seen.Text()
					copies[i].Text = func() string { return text }
				}
			}
			kept.Copies = func() []history.Copy { return copies }
		}
		kept.Steps = slices.Clone(event.Steps)
		kept.Edits = slices.Clone(event.Edits)
		if !utf8.ValidString(kept.Text + kept.Printed()) {
			t.Errorf("event %d has text that is not UTF-8", len(r.Events))
		}
		r.Events = append(r.Events, kept)
	})
	return r
}

// Only returns the one session that an id, or its prefix, names.
func Only(t testing.TB, source history.Source, id string) history.Session {
	t.Helper()
	listing := source.Find(t.Context(), history.Scope{IDPrefix: id})
	if len(listing.Sessions) != 1 {
		t.Fatalf("want one session for %q, got %+v", id, listing)
	}
	if titler, ok := source.(history.Titler); ok {
		return titler.Titled(t.Context(), listing.Sessions[0])
	}
	return listing.Sessions[0]
}

var (
	vias     = [...]string{"prompt", "queued", "answered", "accepted"}
	tools    = [...]string{"other", "command", "edit", "question", "delegate", "planner"}
	statuses = [...]string{"succeeded", "failed", "ended", "refused", "cut off", "background"}
	ops      = [...]string{"modify", "write", "delete"}
)

// Lines words the events one a line, leaving out places, usage and the calls that only carry a plan.
func (r Reading) Lines() []string {
	var lines []string
	planners := map[string]bool{}
	prompts := map[string]string{}
	for _, event := range r.Events {
		call := event.Child + "/" + event.ID
		switch event.Kind {
		case history.Call:
			planners[call] = event.Tool == history.Planner
		case history.Prompt:
			prompts[event.ID] = event.Text
		case history.Rewind:
			event.Text = prompts[event.ID]
		}
		isCall := event.Kind == history.Call || event.Kind == history.Result
		if line := word(event); line != "" && (!isCall || !planners[call]) {
			if event.Child != "" {
				line = "child " + line
			}
			lines = append(lines, strings.Join(strings.Fields(line), " "))
		}
	}
	return lines
}

// Want fails the test unless Lines gives these lines.
func (r Reading) Want(t testing.TB, lines ...string) {
	t.Helper()
	if got := r.Lines(); !slices.Equal(got, lines) {
		t.Errorf("got:\n\t%s\nwant:\n\t%s", strings.Join(got, "\n\t"), strings.Join(lines, "\n\t"))
	}
}

func word(event history.Event) string {
	switch event.Kind {
	case history.Prompt:
		return vias[event.Via] + ": " + event.Text
	case history.Message:
		return "message: " + event.Text
	case history.Plan:
		return "plan: " + wordSteps(event.Steps)
	case history.PlanItem:
		return "item " + event.Steps[0].ID + ": " + wordSteps(event.Steps)
	case history.Proposal:
		return "proposal: " + event.Text
	case history.Call:
		return tools[event.Tool] + ": " + event.Text + wordEdits(event.Edits)
	case history.Result:
		if event.Status == history.Failed {
			return fmt.Sprintf("failed %d%s", event.Exit, wordEdits(event.Edits))
		}
		return statuses[event.Status] + wordEdits(event.Edits)
	case history.Compaction:
		return "compaction: " + event.Text
	case history.Spawn:
		return "spawn: " + event.Text
	case history.TurnEnd:
		return "end: " + string(event.Cause)
	case history.Rewind:
		return "rewind: " + event.Text
	}
	return ""
}

func wordSteps(steps []history.Step) string {
	var words []string
	for _, step := range steps {
		if step.Removed {
			step.Status = "removed"
		}
		words = append(words, fmt.Sprintf("%s [%s]", step.Text, step.Status))
	}
	return strings.Join(words, ", ")
}

func wordEdits(edits []history.Edit) string {
	var words strings.Builder
	for _, edit := range edits {
		fmt.Fprintf(&words, " %s %s (%s→%s)", ops[edit.Op], strings.TrimPrefix(edit.Path, Dir+"/"), strings.TrimSpace(edit.Old), strings.TrimSpace(edit.New))
	}
	return words.String()
}

// WantWellFormed fails the test where the events break the contract of history.Event.
func (r Reading) WantWellFormed(t testing.TB) {
	t.Helper()
	r.wantWellFormed(t, true)
}

func (r Reading) wantWellFormed(t testing.TB, hasTimes bool) {
	t.Helper()
	spawned := map[string]bool{"": true}
	called := map[string]bool{}
	for i, event := range r.Events {
		spawned[event.Child] = spawned[event.Child] || event.Kind == history.Spawn
		call := event.Child + "/" + event.ID
		called[call] = called[call] || event.Kind == history.Call
		for _, rule := range []struct {
			broken bool
			words  string
		}{
			{i == 0 && event.Child == "" && event.Kind != history.Place, "the thread's first event is a Place"},
			{!spawned[event.Child], "a child's events follow its Spawn"},
			{event.Kind == history.Spawn && event.Child == "", "a Spawn names its child"},
			{event.Kind == history.Prompt && event.Child != "", "a child has no Prompt"},
			{event.Kind == history.Prompt && event.Text == "", "a Prompt has text"},
			{event.Kind == history.Call && (event.ID == "" || event.Name == ""), "a Call has an ID and a Name"},
			{event.Kind == history.Call && hasTimes && event.At.IsZero(), "a Call has a time"},
			{event.Kind == history.Result && !called[call], "a Result follows its Call"},
			{event.Kind == history.TurnEnd && event.Cause == "", "a TurnEnd has a Cause"},
		} {
			if rule.broken {
				t.Errorf("event %d breaks the rule that %s: %+v", i, rule.words, event)
			}
		}
	}
}
