package trajectory

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mcp-recover/evidence/excerpt"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/internal/shell"
)

const maxOpenCalls = 128

// call is a tool call that has no final result yet.
type call struct {
	id, name, text, dir string
	tool                history.Tool
	at                  Moment
	edits               []history.Edit
	line                shell.Line
	background          bool
}

func (f *Fold) startCall(event *history.Event, at Moment) {
	c := f.blankCall()
	*c = call{id: event.ID, name: event.Name, text: event.Text, dir: f.dirOf(event), tool: event.Tool, at: at, edits: slices.Clone(event.Edits)}
	if c.tool == history.Command {
		c.line, f.trail.ranCommands = shell.Analyze(c.text, shell.DialectOf(event.Shell, event.Name, c.dir)), true
		f.noteScratch(c.line.Scratch...)
	}
	c.text = excerpt.Clip(c.text, maxText)
	if len(f.calls) == maxOpenCalls {
		f.recordUnanswered(f.calls[0])
		f.calls = slices.Delete(f.calls, 0, 1)
	}
	f.calls = append(f.calls, c)
	if event.Child != "" {
		f.childNamed(event.Child).end = ""
		return
	}
	f.turn.end, f.turn.cut, f.turn.question = nil, nil, ""
	switch {
	case c.tool == history.Delegate:
		f.delegate(c)
	case c.tool == history.Question:
		f.turn.question = excerpt.Line(c.text, 400)
	case isOwnTool(c):
		return // a session that has only asked for a recovery has done no work
	}
	f.turn.usedTools, f.task.worked, f.trail.Worked = true, true, true
}

// blankCall reuses an ended call, of which a long transcript has hundreds of thousands.
func (f *Fold) blankCall() *call {
	if len(f.spare) == 0 {
		return &call{}
	}
	c := f.spare[len(f.spare)-1]
	f.spare = f.spare[:len(f.spare)-1]
	return c
}

func (f *Fold) endCall(result *history.Event, at Moment) {
	if result.Path != "" {
		f.noteScratch(history.CleanPath(result.Path))
	}
	open := slices.IndexFunc(f.calls, func(c *call) bool { return c.id == result.ID && c.at.child == result.Child })
	if open < 0 {
		return
	}
	c := f.calls[open]
	if c.background = result.Status == history.Background; c.background {
		return
	}
	f.calls = slices.Delete(f.calls, open, open+1)
	if result.Status != history.CutOff { // the turn may hold on to such a call
		f.spare = append(f.spare, c)
	}
	switch {
	case c.tool == history.Delegate:
		f.delegateEnded(c, result)
	case c.tool == history.Other && result.Status == history.Succeeded && strings.HasSuffix(c.name, "recover_session"):
		f.offer = handoverIn(result.Printed(), f.turn.prompt)
	}
	if result.Status == history.Refused {
		return
	}
	f.applyEdits(c, result, at)
	f.noteGit(c.line.Git, at)
	if c.tool == history.Command && c.line.MayWrite() && !at.At.IsZero() {
		f.trail.runs = keepLast(f.trail.runs, run{c.text, c.at, at.At}, maxRuns)
	}
	outcome := f.recordCheck(c, result, at)
	if result.Child == "" {
		f.completed(c, result.Status, outcome)
	}
}

func (f *Fold) completed(c *call, status history.Status, outcome string) {
	switch {
	case status == history.CutOff:
		if f.turn.cut == nil || c.weight() >= f.turn.cut.weight() {
			f.turn.cut = c
		}
	case c.tool == history.Command:
		if status == history.Failed && outcome == "" {
			outcome = "failed"
		}
		if !c.line.OnlyLooks() || f.task.lastAction.text == "" {
			f.task.lastAction = note{"ran " + c.text + parenthesis(outcome), c.at}
		}
		if outcome != "failed" {
			f.task.prose.settle(c.text)
		}
	case c.tool == history.Editor && status == history.Succeeded && len(c.edits) > 0:
		f.task.lastAction = note{"edited " + c.subject(), c.at}
	}
}

func parenthesis(text string) string {
	if text == "" {
		return ""
	}
	return " (" + text + ")"
}

// abandonCalls ends the wait for calls that a new turn has overtaken.
func (f *Fold) abandonCalls(backgroundToo bool) {
	f.calls = slices.DeleteFunc(f.calls, func(c *call) bool {
		overtaken := backgroundToo || !c.background && c.at.child == ""
		if overtaken {
			f.recordUnanswered(c)
		}
		return overtaken
	})
}

// weight orders open calls by how much they say about where the work stopped.
func (c *call) weight() int {
	switch {
	case c.background && len(c.line.Checks) == 0 && c.tool != history.Delegate, c.tool == history.Planner, isOwnTool(c):
		return 0
	case c.background:
		return 1
	case c.tool == history.Other:
		return 2
	case c.tool == history.Question:
		return 4
	}
	return 3
}

func (c *call) subject() string {
	var names []string
	for _, edit := range c.edits {
		name := history.JoinPath(c.dir, edit.Path)
		if rel, ok := history.Under(c.dir, name); ok {
			name = rel
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return cmp.Or(strings.Join(names, ", "), c.text)
}

func (c *call) describe() string {
	subject := excerpt.Line(c.subject(), 400)
	switch {
	case c.tool == history.Command && c.background:
		return "running in the background: " + subject
	case c.tool == history.Command:
		return "running " + subject
	case c.tool == history.Editor:
		return strings.TrimSpace("editing " + subject)
	case c.tool == history.Question:
		return "asking the user: " + subject
	case c.tool == history.Delegate:
		return "waiting for a subagent: " + subject
	}
	return strings.TrimSpace("calling " + c.name + " " + subject)
}

var ownTools = []string{"recover_session", "resume_context", "load_stream", "compact_stats", "progress_check", "read_evidence", "save_stream", "save_recovery_note"}

// isOwnTool recognises this server's tools under any client's prefix, also inside a script.
func isOwnTool(c *call) bool {
	return c.tool == history.Other && slices.ContainsFunc(ownTools, func(tool string) bool { return c.names(tool) })
}

func (c *call) names(tool string) bool {
	server, inScript := strings.CutSuffix(c.text, tool)
	return strings.HasSuffix(c.name, tool) || inScript && strings.HasSuffix(server, "__")
}

func (f *Fold) noteScratch(paths ...string) {
	for _, file := range paths {
		if !slices.Contains(f.trail.Scratch, file) && path.Base(file) != "tmp" {
			f.trail.Scratch = keepLast(f.trail.Scratch, file, maxScratch)
		}
	}
}

func (f *Fold) noteGit(effect shell.GitEffect, at Moment) {
	f.trail.MovedHead = f.trail.MovedHead || effect&shell.MovesHead != 0
	if effect&shell.SwitchesBranch != 0 {
		f.trail.Git.Branch = "" // unknown until the client records it again
	}
	if effect&shell.DiscardsChanges != 0 {
		f.discarded = at
	}
}
