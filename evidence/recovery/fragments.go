package recovery

import (
	"context"
	"fmt"
	"strings"

	"mcp-recover/evidence/excerpt"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/trajectory"
	"mcp-recover/schemas"
)

// Thread is a session's events, opened for reading by fragment.
type Thread struct{ chain []link }

// Open finds the session that anchors name, or else the caller's own.
func Open(ctx context.Context, setting Setting, anchors Anchors) (Thread, error) {
	c := newCatalog(setting)
	if !anchors.namesOne() {
		t, err := c.ownThread(ctx)
		if err != nil {
			return Thread{}, err
		}
		return Thread{t.chain}, nil
	}
	e, err := theOne(c.candidates(ctx, anchors), anchors.SessionID)
	if err != nil && len(c.problems) > 0 {
		err = fmt.Errorf("%w (%s)", err, c.problems[0])
	}
	if err != nil {
		return Thread{}, err
	}
	return Thread{c.read(ctx, e, "").chain}, nil
}

// Visit receives fragments until it returns false.
type Visit func(schemas.Fragment) bool

func (t Thread) each(ctx context.Context, visit func(*history.Event, trajectory.Moment) bool) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	more := true
	replay(ctx, t.chain, 0, func(event *history.Event, at trajectory.Moment) {
		if more = more && visit(event, at); !more {
			stop()
		}
	}, func(string, bool) {})
}

// Around visits the event at a ref in full, with its result if it is a call, and the start of its neighbours.
func (t Thread) Around(ctx context.Context, target trajectory.Target, visit Visit) {
	const reach, neighbours, glimpse = 12, 2, 400
	var before []schemas.Fragment
	found, call, shown := false, "", 0
	t.each(ctx, func(event *history.Event, at trajectory.Moment) bool {
		distance, beside := target.Distance(at)
		answers := call != "" && event.Kind == history.Result && event.ID == call
		if !beside || !answers && (distance < -reach || distance > reach || shown == neighbours) {
			return !beside || distance < 0 || call != ""
		}
		fragment := fragmentOf(event, at)
		if distance != 0 && !answers {
			fragment.Text = excerpt.Clip(fragment.Text, glimpse)
		}
		switch {
		case distance == 0:
			if found = true; event.Kind == history.Call {
				call = event.ID
			}
			for _, earlier := range before[max(len(before)-neighbours, 0):] {
				visit(earlier)
			}
		case answers && event.Status != history.Background:
			call = ""
		case distance < 0 && fragment.Text != "":
			before = append(before, fragment)
		case fragment.Text != "":
			shown++
		}
		return !found || fragment.Text == "" || visit(fragment)
	})
}

// All visits every fragment of one kind, or of every kind if kind is empty.
func (t Thread) All(ctx context.Context, kind schemas.FragmentKind, visit Visit) {
	t.each(ctx, func(event *history.Event, at trajectory.Moment) bool {
		if event.Kind == history.Result && kind != "" {
			return true
		}
		fragment := fragmentOf(event, at)
		return fragment.Text == "" || kind != "" && fragment.Kind != kind || visit(fragment)
	})
}

// Search visits the lines that hold query, in any letter case. They are matched
// after redaction, so that a search cannot be used to guess a secret.
func (t Thread) Search(ctx context.Context, query string, redact func(string) string, visit Visit) {
	query = strings.ToLower(query)
	t.All(ctx, "", func(fragment schemas.Fragment) bool {
		if !strings.Contains(strings.ToLower(fragment.Text), query) {
			return true
		}
		fragment.Text = matchingLines(redact(fragment.Text), query)
		return fragment.Text == "" || visit(fragment)
	})
}

// matchingLines returns a short text whole, and of a long one the first few matches with their surroundings.
func matchingLines(text, query string) string {
	const short, margin, most = 600, 160, 3
	lower := strings.ToLower(text)
	if len(lower) != len(text) {
		text = lower // offsets in one must be offsets in the other
	}
	var windows []string
	for from := 0; len(windows) < most; {
		at := strings.Index(lower[from:], query)
		if at < 0 {
			break
		}
		if len(text) <= short {
			return text
		}
		start, end := max(from+at-margin, from), min(from+at+len(query)+margin, len(text))
		windows, from = append(windows, strings.ToValidUTF8(text[start:end], "")), end
	}
	return strings.Join(windows, "\n"+excerpt.Mark+"\n")
}

func fragmentOf(event *history.Event, at trajectory.Moment) schemas.Fragment {
	fragment := schemas.Fragment{Text: event.Text}
	switch event.Kind {
	case history.Prompt:
		fragment.Kind = schemas.FragmentPrompt
	case history.Message, history.Spawn:
		fragment.Kind = schemas.FragmentMessage
	case history.Proposal, history.Plan, history.PlanItem:
		fragment.Kind, fragment.Text = schemas.FragmentPlan, event.Text+stepsText(event.Steps)
	case history.Compaction:
		fragment.Kind = schemas.FragmentSummary
	case history.TurnEnd:
		fragment.Kind, fragment.Text = schemas.FragmentStop, strings.TrimSuffix("turn ended, interruption "+string(event.Cause)+": "+event.Text, ": ")
	case history.Rewind:
		fragment.Kind, fragment.Text = schemas.FragmentStop, "the user rewound the conversation, withdrawing the latest prompts"
	case history.Call:
		fragment.Kind, fragment.Text = callText(event)
	case history.Result:
		fragment.Kind, fragment.Text = schemas.FragmentOutput, strings.TrimSpace(statusWords[event.Status]+event.Printed()+"\n"+editsText(event.Edits))
	default:
		return schemas.Fragment{}
	}
	fragment.Ref = at.Ref()
	return fragment
}

var statusWords = map[history.Status]string{
	history.Failed: "(failed) ", history.Refused: "(refused) ", history.CutOff: "(cut off) ", history.Background: "(still running) ",
}

func callText(call *history.Event) (schemas.FragmentKind, string) {
	switch {
	case call.Tool == history.Command:
		return schemas.FragmentCommand, call.Text
	case call.Tool == history.Editor:
		return schemas.FragmentEdit, editsText(call.Edits)
	case call.Text == "":
		return schemas.FragmentCall, ""
	}
	return schemas.FragmentCall, call.Name + " " + call.Text
}

func stepsText(steps []history.Step) string {
	var lines []string
	for _, step := range steps {
		status := string(step.Status)
		if step.Removed {
			status = "removed"
		}
		lines = append(lines, strings.Join(strings.Fields(fmt.Sprintf("%s [%s] %s", step.ID, status, step.Text)), " "))
	}
	return strings.Join(lines, "\n")
}

func editsText(edits []history.Edit) string {
	var text strings.Builder
	for _, edit := range edits {
		text.WriteString(edit.Path)
		if edit.Op == history.Delete {
			text.WriteString(" (deleted)")
		}
		if edit.Old != "" {
			text.WriteString("\n--- before\n" + edit.Old)
		}
		if edit.New != "" {
			text.WriteString("\n+++ after\n" + edit.New)
		}
		text.WriteByte('\n')
	}
	return strings.TrimSpace(text.String())
}
