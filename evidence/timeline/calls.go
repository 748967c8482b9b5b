package timeline

import (
	"slices"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/shell"
	"mcp-recover/internal/files"
	"mcp-recover/internal/text"
)

const (
	// Beyond these, the earliest unanswered calls and writing commands are forgotten.
	maxOpenCalls = 128
	maxWrites    = 32

	maxCallText = 4000
	maxOutput   = 1200
)

// Call is one use of a tool, with its result once that has come.
type Call struct {
	At   Moment
	ID   string
	Name string // the client's name for the tool
	Tool history.Tool
	Text string // see history.Tool
	Dir  string // clean
	// Line is the analysis of a command, and nil for other tools.
	Line *shell.Line
	// Targets are the files that an edit tool was asked to change, whether or not it did.
	Targets []string
	// Changes are the edits that happened. Their paths are clean and absolute.
	Changes []history.Edit

	Ended  Moment // zero while it has no final result
	Status history.Status
	// WasInBackground is true if the agent did not wait for it, whether or not it has ended since.
	WasInBackground bool
	// Output is both ends of what it printed, unless it only looked or ran a check.
	Output string
	Run    *Run // if it ran a check

	asked  []history.Edit
	isOurs bool
}

// HasEnded reports whether the call has a final result.
func (c *Call) HasEnded() bool { return !c.Ended.IsZero() }

// RanThrough reports whether the call ended with no sign of a failure.
func (c *Call) RanThrough() bool {
	return c.HasEnded() && (c.Status == history.Succeeded || c.Status == history.Ended)
}

// InBackground reports whether the call goes on running while the agent does other things.
func (c *Call) InBackground() bool { return !c.HasEnded() && c.Status == history.Background }

func (c *Call) isInForeground() bool { return !c.InBackground() && !c.At.InChild() }

// OnlyLooks reports whether the call is a read, a search or the like.
func (c *Call) OnlyLooks() bool {
	return c.Tool == history.Other || c.Line != nil && c.Run == nil && c.Line.OnlyLooks()
}

var ourTools = []string{
	"recover_session", "resume_context", "load_stream", "compact_stats", "progress_check",
	"read_evidence", "list_sessions", "save_stream", "save_recovery_note", "restore_edits",
}

// IsOurs reports whether the call is to one of this server's tools, or reads the file of a handover prompt.
func (c *Call) IsOurs() bool { return c.isOurs }

func (c *Call) servesThisProgram() bool {
	if history.NamesHandoverFile(c.Text) && c.OnlyLooks() {
		return true
	}
	mayNameOne := strings.Contains(c.Name, "_") || strings.Contains(c.Text, "__")
	return c.Tool == history.Other && mayNameOne && slices.ContainsFunc(ourTools, c.Calls)
}

// Calls recognises an MCP tool under any client's prefix, also inside a script.
func (c *Call) Calls(tool string) bool {
	server, inScript := strings.CutSuffix(c.Text, tool)
	return strings.HasSuffix(c.Name, tool) || inScript && strings.HasSuffix(server, "__")
}

func (r *Recorder) startCall(event *history.Event, at Moment) {
	call := &Call{At: at, ID: event.ID, Name: event.Name, Tool: event.Tool, Dir: r.folderOf(event)}
	call.Text = text.Clip(event.Text, maxCallText)
	for _, edit := range event.Edits {
		edit.Path = files.JoinPath(call.Dir, edit.Path)
		call.asked = append(call.asked, edit)
		if !slices.Contains(call.Targets, edit.Path) {
			call.Targets = append(call.Targets, edit.Path)
		}
	}
	if call.Tool == history.Command {
		r.startCommand(call, event)
	}
	call.isOurs = call.servesThisProgram()
	r.observe(call, event, at)
	r.open = appendLatest(r.open, call, maxOpenCalls)
	if at.InChild() {
		r.childNamed(event.Child).Ending = ""
		return
	}
	if call.Tool == history.Delegate {
		r.addChild(&Child{Task: text.FirstWords(call.Text, maxChildTask), At: at, Call: call})
	}
	r.timeline.UsedTools = r.timeline.UsedTools || !call.IsOurs()
	r.window.add(&Entry{Kind: KindCall, At: at, Call: call})
	if call.Line != nil {
		r.window.grow(len(event.Text)) // the analysis holds on to parts of the whole command
	}
}

// plainRead stands in for the analysis of a command that only prints files, as most of Codex's do.
var plainRead shell.Line

// analyzeLatestReads gives the plain reads that a result can speak of their own analysis.
func (r *Recorder) analyzeLatestReads() {
	const latestEntries = 300
	calls := slices.Clone(r.open)
	for _, entry := range r.window.entries[max(len(r.window.entries)-latestEntries, 0):] {
		calls = append(calls, entry.Call)
	}
	for _, call := range calls {
		if call != nil && call.Line == &plainRead {
			call.Line = new(shell.Analyze(call.Text, shell.POSIX))
		}
	}
}

func (r *Recorder) startCommand(call *Call, event *history.Event) {
	dialect := shell.DialectOf(event.Shell, event.Name, call.Dir)
	if dialect == shell.POSIX && shell.IsPlainRead(event.Text) {
		call.Line = &plainRead
		return
	}
	call.Line = new(shell.Analyze(event.Text, dialect))
	r.noteScratch(call.Line.Scratch...)
	if len(call.Line.Checks) > 0 {
		call.Run = r.runs.start(call)
	}
}

func (r *Recorder) endCall(result *history.Event, at Moment) {
	if result.Path != "" {
		r.noteScratch(files.CleanPath(result.Path))
	}
	index := slices.IndexFunc(r.open, func(call *Call) bool { return call.ID == result.ID && call.At.child == result.Child })
	if index < 0 {
		r.lateReport(result, at)
		return
	}
	call := r.open[index]
	call.Status = result.Status
	if call.Run != nil {
		r.runs.noteOutputFile(call.Run, result.Path)
	}
	if result.Status == history.Background {
		call.WasInBackground = true
		return
	}
	call.Ended = at
	r.observe(call, result, at)
	r.open = slices.Delete(r.open, index, index+1)
	if call.Tool == history.Command {
		r.endCommand(call, result)
	}
	if result.Status != history.Refused {
		r.applyEdits(call, result)
	}
	call.asked = nil
	r.keepOutput(call, result)
}

func (r *Recorder) endCommand(call *Call, result *history.Event) {
	if result.Status == history.Refused {
		return
	}
	onOtherCode := r.tree.apply(call, r.timeline.Launch, r.timeline.Git.Branch, r.files.hasWork)
	if call.Run != nil {
		r.runs.end(call.Run, result, onOtherCode)
	}
	if call.Line.MayWrite() && !call.Ended.Time.IsZero() {
		r.timeline.Writes = appendLatest(r.timeline.Writes, call, maxWrites)
	}
}

// keepOutput decodes only the outputs that can matter: most of a transcript is files that were read.
func (r *Recorder) keepOutput(call *Call, result *history.Event) {
	succeeded := call.RanThrough()
	switch {
	case call.Tool == history.Delegate:
		r.endDelegation(call, result)
	case call.Tool == history.Other && succeeded && strings.HasSuffix(call.Name, "recover_session"):
		r.noteRecovery(call, result.Printed())
	case call.OnlyLooks() && succeeded && !call.WasInBackground:
		r.runs.noteRead(call, result)
	case call.At.InChild() || call.Run != nil && result.Status != history.Refused:
	case !succeeded || call.Tool == history.Command:
		call.Output = text.Ends(strings.TrimSpace(result.Printed()), maxOutput)
		call.Output = strings.Clone(call.Output)
		r.window.grow(len(call.Output))
	}
}

// stopWaiting gives up on the open calls that something later has overtaken.
func (r *Recorder) stopWaiting(overtaken func(*Call) bool) {
	r.open = slices.DeleteFunc(r.open, overtaken)
}
