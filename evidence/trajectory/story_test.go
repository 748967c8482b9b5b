package trajectory

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/schemas"
)

// tell folds a story. Each line is a verb, a space and its text, with ⏎ for a line break:
//
//	user, queued, agent, propose TEXT     edit FILE [NEW TEXT]     write FILE
//	pass, fail, start COMMAND             todos A|B|C (x marks a done step)
//	end, stop CAUSE                       rewind N (the Nth line's prompt)
func tell(story string) *Trail {
	fold, counter, at := NewFold("/p", ""), Counter{}, time.Unix(1e9, 0)
	add := func(event history.Event) {
		at = at.Add(time.Second)
		event.At = at
		fold.Add(&event, counter.Next(&event))
	}
	for i, line := range strings.Split(strings.TrimSpace(story), "\n") {
		verb, text, _ := strings.Cut(strings.TrimSpace(line), " ")
		for _, event := range eventsOf(verb, strings.ReplaceAll(text, "⏎", "\n"), strconv.Itoa(i+1)) {
			add(event)
		}
	}
	trail := fold.Finish()
	trail.Confine(func(file File) (string, bool) { return history.Under("/p", file.Path) })
	return trail
}

func eventsOf(verb, text, id string) []history.Event {
	command := history.Event{Kind: history.Call, ID: id, Tool: history.Command, Text: text}
	result := history.Event{Kind: history.Result, ID: id, Output: func() string { return "" }}
	switch verb {
	case "user":
		return []history.Event{{Kind: history.Prompt, ID: id, Text: text}}
	case "queued":
		return []history.Event{{Kind: history.Prompt, Via: history.Queued, Text: text}}
	case "agent":
		return []history.Event{{Kind: history.Message, Text: text}}
	case "propose":
		return []history.Event{{Kind: history.Proposal, Text: text}}
	case "edit", "write":
		file, content, _ := strings.Cut(text, " ")
		edit := history.Edit{Path: file, New: content, Op: map[string]history.Op{"write": history.Write}[verb]}
		return []history.Event{{Kind: history.Call, ID: id, Tool: history.Editor, Edits: []history.Edit{edit}}, result}
	case "fail":
		result.Status = history.Failed
		return []history.Event{command, result}
	case "pass":
		return []history.Event{command, result}
	case "start":
		return []history.Event{command}
	case "todos":
		plan := history.Event{Kind: history.Plan}
		for item := range strings.SplitSeq(text, "|") {
			step := history.Step{Text: strings.TrimPrefix(item, "x "), Status: schemas.StepPending}
			if step.Text != item {
				step.Status = schemas.StepDone
			}
			plan.Steps = append(plan.Steps, step)
		}
		return []history.Event{plan}
	case "rewind":
		return []history.Event{{Kind: history.Rewind, ID: text}}
	case "stop":
		return []history.Event{{Kind: history.TurnEnd, Cause: schemas.Cause(text)}}
	case "end":
		return []history.Event{{Kind: history.TurnEnd, Cause: schemas.CauseNone}}
	}
	return nil
}

func FuzzStory(f *testing.F) {
	f.Add("user Add a tide table\nagent My plan:⏎1. Write tide.go⏎2. Run the tests\nwrite tide.go\nagent Step 1 is done. All tests pass.\nfail go test\nend")
	f.Add("user Implement the following plan:⏎# Tides⏎### 1. A⏎### 2. B\nrewind 1\nqueued 继续\ntodos x a|b\nstart cat > a <<E⏎x⏎E\nstop usage_limit")
	f.Fuzz(func(t *testing.T, story string) {
		trail := tell(story)
		past, _ := trail.Past(true)
		trail.Present()
		trail.Future()
		trail.Doubts()
		trail.Authorization()
		for _, check := range past.Verifications {
			if check.Outcome == schemas.OutcomePassed && !strings.Contains(story, "pass") {
				t.Errorf("%s passed unseen", check.Command)
			}
		}
		calm := Situation{Trail: trail, Thread: schemas.LevelHigh, Conversation: schemas.LiveInactive, Workspace: schemas.LiveInactive}
		if Decide(calm).Mode == schemas.ModeContinue {
			t.Error("continue without the intent")
		}
	})
}
