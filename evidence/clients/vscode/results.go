package vscode

import (
	"slices"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/internal/text"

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
	case hasRun && (inBackground || c.terminalID() != ""):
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
		result.Edits = c.event.Edits                                                                 // for the disk to confirm
		if exit := kit.NumberIn(markdownOf(c.part.Get("pastTenseMessage")), exitCode()); exit != 0 { // a task's caption
			result.Status, result.Exit = history.Failed, exit
		}
	}
	return result, true
}

// hasFailed judges a call that is over and shows no change to a file. A failed edit leaves the
// same part as a good one; only a deletion, and in older releases a new file, succeed without a trace.
func (c *call) hasFailed(result history.Event) bool {
	switch {
	case c.part.Get("resultDetails", "isError").Bool():
		return true
	case c.event.Name == "create_file":
		return len(c.event.Edits) == 0 || strings.HasPrefix(strings.ToUpper(result.Printed()), "ERROR")
	}
	return c.event.Tool == history.Editor && !strings.HasPrefix(result.Printed(), "The following files were successfully edited")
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

// terminal is a command that goes on in the background.
type terminal struct {
	call string
	id   string // as the model was told it; "" if that is not on record
}

var (
	exitCode       = text.Regexp("exit code:? `?(-?\\d+)")
	stillRunning   = text.Regexp(`^(?:Note|Command|The command)\b[^\n]*? terminal (?:with )?ID[= ]([\w-]+)`)
	terminalNotice = text.Regexp(`^\[Terminal ([\w-]+) notification: ([^\]]*)\]\s*(?:Terminal output:\s?)?`)
)

// terminalID returns the terminal in which the model was told that a command goes on, or "".
func (c *call) terminalID() string {
	if c.event.Tool != history.Command || c.model == nil {
		return ""
	}
	if match := stillRunning().FindStringSubmatch(printed(c.model.result.load())); match != nil {
		return match[1]
	}
	return ""
}

func (r *reader) noteBackground(call, id string) {
	r.background = append(r.background[max(0, len(r.background)-maxHeld):], terminal{call, id})
}

// takeNotice reports whether a message is a terminal's notice. One that a command has ended is sent as its result.
func (r *reader) takeNotice(message string) bool {
	match := terminalNotice().FindStringSubmatch(message)
	if match == nil {
		return false
	}
	whole, id, news := match[0], match[1], match[2]
	at := slices.IndexFunc(r.background, func(open terminal) bool { return open.id == id })
	if len(r.background) == 1 && r.background[0].id == "" {
		at = 0
	}
	result := kit.WithStatus(history.Ended)
	switch {
	case at < 0:
		return true
	case exitCode().MatchString(news):
		result = kit.WithExit(kit.NumberIn(news, exitCode()))
	case !strings.HasPrefix(news, "command completed"):
		return true // it waits for input
	}
	result.ID = r.background[at].call
	result.Output = func() string { return editor.PlainOutput(message[len(whole):]) }
	r.background = slices.Delete(r.background, at, at+1)
	r.send("", result)
	return true
}
