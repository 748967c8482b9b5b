package vscode

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/clients/editor"
	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

// call is a tool's part, joined with what other records say of it.
type call struct {
	event    history.Event
	part     jsonl.Value
	bytes    int64  // of the part
	child    string // the subagent that made it
	preamble string // what the agent said just before
	approval approval
	model    *modelCall     // nil unless its request has ended
	applied  []history.Edit // the changes that the editor made for it
	form     jsonl.Value    // the part in which the user answers it
	isPast   bool           // later parts show that it is over
}

// approval is whether a call was let run.
type approval int

const (
	undecided approval = iota
	allowed
	refused
)

func approvalOf(confirmed jsonl.Value) approval {
	const denied, skipped = 0, 5
	kind := confirmed.Get("type").Int()
	switch {
	case !confirmed.Exists():
		return undecided
	case confirmed.Bool(): // older files have a boolean
		return allowed
	case kind == denied || kind == skipped:
		return refused
	}
	return allowed
}

// is is false for another program's tool that only looks like one of this sort: it answers in its own way.
func (c *call) is(sort history.Tool) bool { return c.event.Tool == sort && !c.event.Guessed }

func (c *call) data() jsonl.Value { return c.part.Get("toolSpecificData") }

func (p *response) newCall(part jsonl.Value) *call {
	c := &call{part: part, child: part.Get("subAgentInvocationId").Text(), approval: approvalOf(part.Get("isConfirmed"))}
	id := part.Get("toolCallId").Text()
	name := modelName(cmp.Or(part.Get("toolId").Text(), "tool"))
	data := c.data()
	proposed := cmp.Or(data.Get("commandLine", "original").Ends(history.MaxOutput), data.Get("command").Ends(history.MaxOutput))
	if c.child == "" && !part.Get("fromSubAgent").Bool() {
		c.model = p.rounds.claim(id, name, func(arguments jsonl.Value) bool {
			// The client may have taken a cd off the start of the command.
			return strings.Contains(arguments.Get("command").Text(), strings.TrimSpace(proposed))
		})
	}
	arguments := data.Get("rawInput")
	if logged, isLogged := p.second[id]; c.model != nil {
		arguments = c.model.arguments.embedded()
	} else if isLogged {
		arguments = logged.arguments
	}
	caption := kit.Between(markdownOf(part.Get("invocationMessage")), "`", "`") // as in "Searching for `frost`", in any language
	c.event = p.tasks.callOf(id, name, arguments, caption)
	if data.Get("alternativeRecommendation").Exists() {
		c.approval = refused // the client advised another tool, and ran nothing
	}
	switch kind := data.Get("kind"); {
	case kind.Is("terminal"):
		c.event.Tool, c.event.Guessed = history.Command, false
		c.event.Text = cmp.Or(data.Get("commandLine", "userEdited").Ends(history.MaxOutput), proposed, c.event.Text)
		c.event.Dir = editor.Locate(data.Get("cwd")).Path
		c.event.Shell = data.Get("language").Text()
	case kind.Is("subagent"):
		c.event.Tool = history.Delegate
		c.event.Text = cmp.Or(data.Get("description").Ends(history.MaxOutput), c.event.Text, kit.BriefOf(data.Get("prompt").Text()))
	case c.event.Tool == history.Other && c.event.Text == "":
		c.event.Text = cmp.Or(linkedFile(part), caption)
	case c.event.Tool == history.Editor && len(c.event.Edits) == 0 && c.editsOneFile():
		c.event.Edits = editor.CleanEdits([]history.Edit{{Path: linkedFile(part)}})
	}
	return c
}

// linkedFile returns the first file that a call's caption links to.
func linkedFile(part jsonl.Value) string {
	for _, uri := range part.Get("invocationMessage", "uris").Fields() {
		return editor.Locate(uri).Path
	}
	return ""
}

func (p *response) sendCall(c *call) {
	if c.child == "" && c.event.Tool != history.Delegate {
		p.sendReports()
	}
	logged := p.second[c.event.ID]
	p.AdvanceTo(logged.started)
	if c.model != nil {
		p.sendSummariesBefore(c.model.round)
		p.AdvanceTo(c.model.at)
	}
	p.say(c.preamble)
	state := c.data().Get("terminalCommandState")
	started := kit.Millis(state.Get("timestamp"))
	p.AdvanceTo(started)
	c.settleEdits()
	if isPlanReview(c.form) {
		p.in(c.child).Send(history.Event{Kind: history.Proposal, Text: markdownOf(c.form.Get("content")), Path: editor.Locate(c.form.Get("planUri")).Path})
	}
	id := p.start(c.child, c.event, c.data(), c.approval != refused)
	if !started.IsZero() {
		p.AdvanceTo(started.Add(time.Duration(state.Get("duration").Int()) * time.Millisecond))
	}
	if !logged.ended.IsZero() && !logged.ended.After(p.saved) {
		c.isPast = true
		p.AdvanceTo(logged.ended)
	}
	result, isKnown := p.resultOf(c)
	if !isKnown {
		return
	}
	open, _ := p.in(c.child).Take(id)
	p.in(c.child).Result(open, result)
	switch {
	case c.event.Tool == history.Delegate && result.Status == history.Succeeded:
		p.reports = append(p.reports, report{id, result.Printed()})
	case c.child != "":
	case result.Status == history.Background:
		p.noteBackground(id, c.terminalID())
	case c.is(history.Question):
		p.sendAnswers(c, result.Printed())
	}
}

// start sends a call and, if it runs, its todo list or its subagent's Spawn. It returns the call's id.
func (r *reader) start(child string, call history.Event, details jsonl.Value, runs bool) string {
	open := r.in(child).Call(call)
	open.Edits = call.Edits
	if todos := details.Get("todoList"); todos.Exists() && runs {
		r.in(child).Plan(history.StepsOf(todos, "title"))
	} else if call.Tool == history.Delegate && runs {
		r.in(open.ID)
	}
	return open.ID
}

// stoppedExit is the exit code of a command that was stopped, which is no failure.
const stoppedExit = -1

// resultOf works out how a call ended. A part's own isComplete is always true, so it proves nothing.
func (p *response) resultOf(c *call) (result history.Event, isKnown bool) {
	result = history.Event{Output: c.output()}
	exit := c.data().Get("terminalCommandState", "exitCode")
	wasStopped := p.end.cause == schemas.CauseUserInterrupt && !c.isPast
	hasRun := c.approval == allowed || result.Output != nil || c.isPast
	inBackground := c.data().Get("isBackground").Bool() || c.data().Get("didContinueInBackground").Bool()
	hasAnswered := result.Output != nil && !c.is(history.Command) // a command prints while it runs
	isOver := hasAnswered || c.isPast || !p.end.isOpen
	switch {
	case len(c.applied) > 0:
		result.Status = history.Succeeded
	case c.approval == refused:
		result.Status = history.Refused
	case exit.Exists() && exit.Int() == stoppedExit:
		result.Status = history.CutOff
	case exit.Exists() && exit.Int() != 0:
		result.Status, result.Exit = history.Failed, exit.Int()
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
		result.Status, result.Exit = history.Failed, 1
	case c.is(history.Command) || result.Output == nil:
		// Its edits are named, for the disk to confirm.
		result.Status, result.Edits = history.Ended, c.event.Edits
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
	return c.is(history.Editor) && !strings.HasPrefix(result.Printed(), "The following files were successfully edited")
}

// output returns nil if nothing that the call printed is recorded.
func (c *call) output() func() string {
	if shown := c.data().Get("terminalCommandOutput", "text"); shown.IsString() {
		return func() string { return editor.PlainOutput(shown.Ends(history.MaxOutput)) }
	}
	if report := c.data().Get("result"); report.IsString() {
		return kit.OutputOf(report)
	}
	// An MCP tool's part has its whole answer; the model may have been given only the path of a file.
	for shown := range c.part.Get("resultDetails", "output").Items() {
		if text := shown.Get("value"); text.IsString() && shown.Get("isText").Bool() {
			return kit.OutputOf(text)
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
	r.Send(result)
	return true
}
