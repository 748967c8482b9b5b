package clienttest

import (
	"strconv"
	"strings"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/task"
	"mcp-recover/evidence/timeline"
	"mcp-recover/internal/files"
	"mcp-recover/schemas"
)

// Tell records a story as no client in particular would, in the folder /p, and derives its task.
// Each line is a verb, a space and its text, with ⏎ for a line break:
//
//	user, queued, answered, accepted, objective, agent, propose, summary TEXT
//	edit FILE [NEW TEXT]     write FILE [TEXT]     read FILE     reading FILE     tick FILE STEP
//	pass, fail, refuse, start, background COMMAND[ ⇒ OUTPUT]     todos A|B|C (x marks a done step)
//	delegate TASK[ ⇒ REPORT]     spawn TASK[ ⇒ CAUSE OF THE CHILD'S END]     ask QUESTION
//	end     stop CAUSE     rewind N (the Nth line's prompt)     finish N (the Nth line's background call)
func Tell(story string) *task.Task {
	recorder := timeline.NewRecorder("/p")
	var counter timeline.Counter
	at := time.Unix(1e9, 0)
	for i, line := range strings.Split(strings.TrimSpace(story), "\n") {
		verb, content, _ := strings.Cut(strings.TrimSpace(line), " ")
		for _, event := range eventsTold(verb, strings.ReplaceAll(content, "⏎", "\n"), strconv.Itoa(i+1)) {
			at = at.Add(time.Second)
			event.At = at
			recorder.Add(&event, counter.Next(&event))
		}
	}
	record := recorder.Finish()
	workspace := task.Workspace{Locate: func(recorded string) (string, bool) { return files.Under("/p", recorded) }}
	for _, file := range record.Files {
		file.Path, _ = workspace.Locate(file.Path)
		workspace.Files = append(workspace.Files, file)
	}
	return task.Of(record, workspace)
}

var (
	toldPrompts  = map[string]history.Via{"user": history.Typed, "queued": history.Queued, "answered": history.Answered, "accepted": history.Accepted, "objective": history.Typed}
	toldTexts    = map[string]history.Kind{"agent": history.Message, "propose": history.Proposal, "summary": history.Compaction}
	toldCommands = map[string]history.Status{"pass": history.Succeeded, "fail": history.Failed, "refuse": history.Refused, "background": history.Background}
)

func eventsTold(verb, content, id string) []history.Event {
	if via, ok := toldPrompts[verb]; ok {
		return []history.Event{{Kind: history.Prompt, ID: id, Via: via, Text: content, IsGoal: verb == "objective"}}
	}
	if kind, ok := toldTexts[verb]; ok {
		return []history.Event{{Kind: kind, Text: content}}
	}
	switch verb {
	case "todos":
		plan := history.Event{Kind: history.Plan}
		for item := range strings.SplitSeq(content, "|") {
			step := history.Step{Text: strings.TrimPrefix(item, "x "), Status: schemas.StepPending}
			if step.Text != item {
				step.Status = schemas.StepDone
			}
			plan.Steps = append(plan.Steps, step)
		}
		return []history.Event{plan}
	case "rewind":
		return []history.Event{{Kind: history.Rewind, ID: content}}
	case "finish":
		return []history.Event{{Kind: history.Result, ID: content}}
	case "stop":
		return []history.Event{{Kind: history.TurnEnd, Cause: schemas.Cause(content)}}
	case "end":
		return []history.Event{{Kind: history.TurnEnd, Cause: schemas.CauseNone}}
	}
	return callTold(verb, content, id)
}

func callTold(verb, content, id string) []history.Event {
	subject, output, _ := strings.Cut(content, " ⇒ ")
	file, rest, _ := strings.Cut(content, " ")
	call := history.Event{Kind: history.Call, ID: id, Tool: history.Command, Text: subject}
	result := history.Event{Kind: history.Result, ID: id, Status: toldCommands[verb], Output: func() string { return output }}
	switch verb {
	case "read", "reading":
		call = history.Event{Kind: history.Call, ID: id, Name: "Read", Text: "/p/" + content}
	case "edit", "write", "tick":
		edit := history.Edit{Path: file, New: rest}
		if verb == "write" {
			edit.Op = history.Write
		}
		if verb == "tick" {
			edit = history.Edit{Path: file, Old: "- [ ] " + rest, New: "- [x] " + rest}
		}
		call = history.Event{Kind: history.Call, ID: id, Tool: history.Editor, Edits: []history.Edit{edit}}
	case "ask":
		call.Tool = history.Question
	case "delegate":
		call.Tool = history.Delegate
	case "spawn":
		call.Tool = history.Delegate
		result.Status = history.Background
		return []history.Event{call, result, {Kind: history.Spawn, ID: id, Child: id}, {Kind: history.TurnEnd, Child: id, Cause: schemas.Cause(output)}}
	}
	if verb == "start" || verb == "reading" || verb == "ask" {
		return []history.Event{call}
	}
	return []history.Event{call, result}
}
