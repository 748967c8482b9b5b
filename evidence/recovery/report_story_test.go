package recovery

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"mcp-recover/evidence/decide"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/task"
	"mcp-recover/evidence/timeline"
	"mcp-recover/render"
	"mcp-recover/schemas"
)

// tell records a story and derives its task. Each line is a verb, a space and its text, with ⏎ for a line break:
//
//	user, queued, agent, propose, summary TEXT     edit FILE [NEW TEXT]     write FILE [TEXT]     read FILE
//	pass, fail, start COMMAND[ ⇒ OUTPUT]           todos A|B|C (x marks a done step)              tick FILE STEP
//	end, stop CAUSE                                rewind N (the Nth line's prompt)               delegate TASK[ ⇒ REPORT]
func tell(story string) *task.Task {
	recorder := timeline.NewRecorder("/p")
	var counter timeline.Counter
	at := time.Unix(1e9, 0)
	for i, line := range strings.Split(strings.TrimSpace(story), "\n") {
		verb, text, _ := strings.Cut(strings.TrimSpace(line), " ")
		for _, event := range eventsOf(verb, strings.ReplaceAll(text, "⏎", "\n"), strconv.Itoa(i+1)) {
			at = at.Add(time.Second)
			event.At = at
			recorder.Add(&event, counter.Next(&event))
		}
	}
	record := recorder.Finish()
	workspace := task.Workspace{Locate: func(recorded string) (string, bool) { return history.Under("/p", recorded) }}
	for _, file := range record.Files {
		file.Path, _ = workspace.Locate(file.Path)
		workspace.Files = append(workspace.Files, file)
	}
	return task.Of(record, workspace)
}

// calm is a situation in which nothing but the thread's own record can stand in the way.
func calm(t *task.Task) decide.Situation {
	return decide.Situation{Task: t, Intent: schemas.IntentContinue, Thread: schemas.LevelHigh, Conversation: schemas.LiveInactive, Workspace: schemas.LiveInactive}
}

func eventsOf(verb, text, id string) []history.Event {
	subject, output, _ := strings.Cut(text, " ⇒ ")
	command := history.Event{Kind: history.Call, ID: id, Tool: history.Command, Text: subject}
	result := history.Event{Kind: history.Result, ID: id, Output: func() string { return output }}
	switch verb {
	case "summary":
		return []history.Event{{Kind: history.Compaction, Text: text}}
	case "read":
		return []history.Event{{Kind: history.Call, ID: id, Name: "Read", Text: "/p/" + text}, result}
	case "delegate":
		return []history.Event{{Kind: history.Call, ID: id, Tool: history.Delegate, Text: subject}, result}
	case "tick":
		file, step, _ := strings.Cut(text, " ")
		edit := history.Edit{Path: file, Old: "- [ ] " + step, New: "- [x] " + step}
		return []history.Event{{Kind: history.Call, ID: id, Tool: history.Editor, Edits: []history.Edit{edit}}, result}
	case "user":
		return []history.Event{{Kind: history.Prompt, ID: id, Text: text}}
	case "queued":
		return []history.Event{{Kind: history.Prompt, Via: history.Queued, Text: text}}
	case "answered":
		return []history.Event{{Kind: history.Prompt, Via: history.Answered, Text: text}}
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
		told := tell(story)
		past, _ := Past(told, true)
		Present(told)
		ClaimConflicts(told)
		Inferences(told)
		Authorization(told)
		conversationOf(told, 500)
		if next := Future(told).FirstUnperformed; next == nil && !told.Finished() {
			t.Error("unfinished work has no starting point")
		}
		for _, check := range past.Verifications {
			if check.Outcome == schemas.OutcomePassed && !strings.Contains(story, "pass") && !strings.Contains(story, "⇒") {
				t.Errorf("%s passed unseen", check.Command)
			}
		}
		situation := calm(told)
		situation.Intent = schemas.IntentSummarize
		if decide.Decide(situation).Mode == schemas.ModeContinue {
			t.Error("continue without the intent")
		}
	})
}

// conversationOf returns the conversation that a result of so many tokens holds.
func conversationOf(t *task.Task, budget int) []schemas.Entry {
	result := &schemas.Recovery{Draft: draftOf(t, draftOptions{})}
	render.Fit(result, budget)
	return result.Conversation
}
