// Package timeline records a thread's events as a bounded list of turns, edited
// files and check runs. It holds facts only and reads no human language, so
// nothing that it records ever has to be taken back.
package timeline

import (
	"slices"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/schemas"
)

// Timeline is a whole thread, its subagents included. Nothing changes it once it is finished.
type Timeline struct {
	Launch   string // the folder that it was started in, clean
	Turns    []Turn // without those that the user withdrew
	Files    []File // in the order of their last edit
	Runs     []*Run // oldest first
	Children []*Child
	// Open holds the calls that were still waiting for a result at the end, oldest first.
	Open []*Call
	// Writes holds the latest commands that may have written files without naming them.
	Writes     []*Call
	Recoveries []Recovery

	Started      time.Time
	LastActivity time.Time
	Folders      []string // that it worked in
	Scratch      []string // temporary files and folders that it named
	Images       []Image  // the latest that the user pasted
	Git          history.GitPlace
	MovedHead    bool // it ran a command that may commit
	UsedTools    bool // other than this server's
	Rewound      bool
	EditCalls    int
	Compactions  int

	Tokens int // the size of its context, or 0
	Window int
	Limit  history.Limit

	Lost  Lost
	Bytes int // roughly how much memory it holds
}

// Image is a picture in a prompt. Path is "" if only the transcript holds it.
type Image struct {
	Path string
	At   Moment
}

// Lost says which of the timeline's bounds were reached.
type Lost struct {
	Files bool
	Runs  bool
	Todos bool
}

// Turn is one prompt and all that followed it.
type Turn struct {
	// Entries begins with the prompt, unless the record starts in mid-turn.
	Entries []*Entry
}

// Kind is the sort of an Entry. Each constant names the fields that it sets.
type Kind int

// The kinds of entry.
const (
	// KindPrompt is the user's own words: Text and Prompt.
	KindPrompt Kind = iota
	// KindMessage is what the agent told the user: Text.
	KindMessage
	// KindCall is the use of a tool: Call.
	KindCall
	// KindReport is what a subagent answered: Text.
	KindReport
	// KindProposal is a plan from a client's plan mode: Text, and Path if it is a file.
	KindProposal
	// KindTodos replaces the todo list: Steps.
	KindTodos
	// KindTodoChange adds or changes the items in Steps.
	KindTodoChange
	// KindSummary is a compaction's summary: Text.
	KindSummary
	// KindEnd closes a turn: Ending.
	KindEnd
	// KindGap stands for entries that were let go: Gap.
	KindGap
)

// Entry is one thing that was said or done in the thread's own conversation.
type Entry struct {
	Kind   Kind
	At     Moment
	Text   string
	Path   string
	Steps  []history.Step
	Prompt *Prompt
	Call   *Call
	Ending *Ending
	Gap    *Gap

	withdrawn bool
}

// Prompt is how the user's words came about.
type Prompt struct {
	Via  history.Via
	Body string // what a slash command stood for
	// IsGoal is true if the client keeps it as the thread's objective.
	IsGoal bool
	// OpensSession is true for the first prompt of an earlier session that was spliced in.
	OpensSession bool
	// TakesOver is true for the prompt that led this session to carry on an earlier one.
	TakesOver bool
	// Generated is true if this program wrote the prompt, to hand a thread over.
	Generated bool

	id string
}

// Ending is how a turn stopped.
type Ending struct {
	Cause    schemas.Cause
	Detail   string
	ResetsAt time.Time
	At       Moment
}

// Gap counts what was let go.
type Gap struct {
	Prompts  int
	Messages int
	Calls    int
	Edits    int // calls that changed a file
}

// OpensTurn reports whether the entry is a prompt that the agent was waiting for.
func (e *Entry) OpensTurn() bool {
	return e.Kind == KindPrompt && (e.Prompt.Via == history.Typed || e.Prompt.Via == history.Accepted)
}

// Prompt returns the prompt that opened the turn, or nil.
func (t Turn) Prompt() *Entry {
	if len(t.Entries) == 0 || !t.Entries[0].OpensTurn() {
		return nil
	}
	return t.Entries[0]
}

// Last returns the turn's last entry of a kind, or nil.
func (t Turn) Last(kind Kind) *Entry {
	for _, entry := range slices.Backward(t.Entries) {
		if entry.Kind == kind {
			return entry
		}
	}
	return nil
}

// Ending returns how the turn stopped, or nil if its record just breaks off.
func (t Turn) Ending() *Ending {
	userSpokeSince := false
	for _, entry := range slices.Backward(t.Entries) {
		switch entry.Kind {
		case KindEnd:
			if userSpokeSince && entry.Ending.Cause == schemas.CauseNone {
				return nil
			}
			return entry.Ending
		case KindPrompt:
			userSpokeSince = true
		case KindMessage, KindCall:
			return nil
		default:
		}
	}
	return nil
}

// CutShort reports whether the turn stopped before the agent chose to end it.
func (t Turn) CutShort() bool {
	ending := t.Ending()
	return ending == nil || ending.Cause != schemas.CauseNone
}

// UsedTools reports whether the agent called any tool but this server's.
func (t Turn) UsedTools() bool {
	for _, entry := range t.Entries {
		if entry.Kind == KindCall && !entry.Call.IsOurs() || entry.Kind == KindGap && entry.Gap.Calls > 0 {
			return true
		}
	}
	return false
}

// Edited reports whether the agent itself changed a file.
func (t Turn) Edited() bool {
	for _, entry := range t.Entries {
		if entry.Kind == KindCall && len(entry.Call.Changes) > 0 || entry.Kind == KindGap && entry.Gap.Edits > 0 {
			return true
		}
	}
	return false
}

// LastTurn returns the latest turn, which is empty if there is none.
func (t *Timeline) LastTurn() Turn {
	if len(t.Turns) == 0 {
		return Turn{}
	}
	return t.Turns[len(t.Turns)-1]
}

// WriterAt returns the command of Writes that was running at a time, or nil.
func (t *Timeline) WriterAt(at time.Time) *Call {
	for _, call := range slices.Backward(t.Writes) {
		if !at.Before(call.At.Time.Truncate(time.Second)) && !at.After(call.Ended.Time) {
			return call
		}
	}
	return nil
}

// Awaits reports whether the thread has an open call with this id, or one to this tool that was made after since.
func (t *Timeline) Awaits(id, tool string, since time.Time) bool {
	return slices.ContainsFunc(t.Open, func(call *Call) bool {
		isRecentCallOfTool := tool != "" && call.Calls(tool) && call.At.Time.After(since)
		return isRecentCallOfTool || id != "" && call.ID == id
	})
}
