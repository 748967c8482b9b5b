package vscode

import (
	"strings"

	"mcp-recover/evidence/clients/editor"
	"mcp-recover/evidence/history"
	"mcp-recover/schemas"
)

// stoppedExit is the exit code of a command that was stopped, which is no failure.
const stoppedExit = -1

// resultOf works out how a call ended. A part's own isComplete is always true, so it proves nothing.
func (p *response) resultOf(c *call) (result history.Event, isKnown bool) {
	result = history.Event{Kind: history.Result, ID: c.event.ID, Output: c.output()}
	exit := c.data().Get("terminalCommandState", "exitCode")
	wasStopped := p.end.cause == schemas.CauseUserInterrupt && !c.isPast
	hasRun := c.approval == allowed || result.Output != nil || c.isPast
	inBackground := c.data().Get("isBackground").Bool() || c.data().Get("didContinueInBackground").Bool()
	hasAnswered := result.Output != nil && c.event.Tool != history.Command // a command prints while it runs
	isOver := hasAnswered || c.isPast || p.end.isOver()
	switch {
	case len(c.applied) > 0:
		result.Status = history.Succeeded
	case c.approval == refused:
		result.Status = history.Refused
	case exit.Exists() && exit.Int() == stoppedExit:
		result.Status = history.CutOff
	case exit.Exists() && exit.Int() != 0:
		result.Status = history.Failed
		result.Exit = exit.Int()
	case exit.Exists(), c.form.Get("data").Exists(), hasRun && c.event.Tool == history.Planner:
		result.Status = history.Succeeded
	case hasRun && inBackground:
		result.Status = history.Background
	case !isOver:
		return result, false
	case wasStopped && !hasAnswered:
		result.Status = history.CutOff
	case !hasRun:
		return result, false
	case c.hasFailed(result):
		result.Status = history.Failed
		result.Exit = 1
	case c.event.Tool == history.Command || result.Output == nil:
		result.Status = history.Ended
	}
	return result, true
}

// hasFailed judges a call that is over and changed no file. A failed edit leaves
// the same part as a good one; only a deletion succeeds without a trace.
func (c *call) hasFailed(result history.Event) bool {
	if c.event.Tool == history.Editor {
		return !strings.HasPrefix(result.Printed(), "The following files were successfully edited")
	}
	return c.part.Get("resultDetails", "isError").Bool()
}

// output returns nil if nothing that the call printed is recorded.
func (c *call) output() func() string {
	if shown := c.data().Get("terminalCommandOutput", "text"); shown.IsString() {
		return func() string { return editor.PlainOutput(shown.Ends(history.MaxOutput)) }
	}
	if report := c.data().Get("result"); report.IsString() {
		return func() string { return report.Ends(history.MaxOutput) }
	}
	// An MCP tool's part has its whole answer; the model may have been given only the path of a file.
	for shown := range c.part.Get("resultDetails", "output").Items() {
		if text := shown.Get("value"); text.IsString() && shown.Get("isText").Bool() {
			return func() string { return text.Ends(history.MaxOutput) }
		}
	}
	if c.model != nil && c.model.result.exists() {
		return func() string { return editor.PlainOutput(printed(c.model.result.load())) }
	}
	return nil
}
