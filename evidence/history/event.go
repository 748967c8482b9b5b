package history

import (
	"time"

	"mcp-recover/schemas"
)

// Kind is the sort of an Event. Each constant names the fields that it sets.
type Kind int

// The kinds of event.
const (
	// Place says where the work is going on: Dir, and Git where recorded.
	Place Kind = iota
	// Prompt is the user's own words, never injected text: Text, Via, Images, and an ID that a Rewind can name.
	// For a slash command, Text is what was typed and Body the instructions that it stood for.
	Prompt
	// Message is what the agent told the user: Text. Reasoning is no message.
	Message
	// Plan replaces the whole todo list: Steps.
	Plan
	// PlanItem adds or changes the one step in Steps, matched by its ID.
	PlanItem
	// Proposal is a plan in Markdown from a client's plan mode: Text, and Path if it is a file.
	Proposal
	// Call starts a tool: ID, Tool, Name, Text, Dir, the Edits that it asks for, and Shell if a command's is recorded.
	Call
	// Result answers the Call with the same ID: Status, Exit, Output, Path if
	// the output was saved to a file, any Edits that the client saw happen, and any Copies.
	Result
	// Compaction marks a summarised context: Text, empty if the summary cannot be read.
	Compaction
	// Spawn introduces the child named in Child: Text is its task, and ID the parent's Call if known.
	Spawn
	// TurnEnd closes a turn: Cause, with the client's message in Text and Limit.ResetsAt if known.
	// A source sends none where nothing was recorded.
	TurnEnd
	// Usage reports the context's size (Tokens, Window) or a rate Limit. Zero fields are unknown.
	Usage
	// Rewind withdraws the Prompt with this ID and every prompt and plan after it. Edits stay.
	Rewind
	// Snapshot has the Copies that a client keeps of files, apart from any call. It is no activity.
	Snapshot
)

// Event is one thing that happened in a thread, in terms common to all clients.
// Paths are as the client recorded them: absolute, or relative to Dir or the last Place.
type Event struct {
	Kind  Kind
	At    time.Time // zero if not recorded
	Child string    // the subagent that it happened in, or "" for the thread itself
	ID    string
	Text  string
	Path  string
	Dir   string
	Git   GitPlace

	Via    Via
	IsGoal bool // the client keeps this prompt as the thread's objective
	Body   string
	Images []string // for each pasted image its file, or "" if only the transcript holds it
	Steps  []Step

	Tool    Tool
	Name    string // the client's name for the tool
	Shell   string // the program that runs a command, such as bash or pwsh.exe
	Guessed bool   // the reader does not know the tool, and told its sort from its arguments
	Edits   []Edit
	Status  Status
	Exit    int           // meaningful when Status is Failed
	Output  func() string // decodes on demand, and only until the event's handler returns
	Copies  func() []Copy // likewise; nil if there are none

	Cause  schemas.Cause
	Tokens int
	Window int
	Limit  Limit
}

// Printed returns a Result's output, or "" if it has none.
func (e *Event) Printed() string {
	if e.Output == nil {
		return ""
	}
	return e.Output()
}

// MaxOutput is how much of a tool's output a source keeps: its start and its end.
const MaxOutput = 512 << 10

// GitPlace is the repository state that a client recorded.
type GitPlace struct{ Branch, Commit, Remote string }

// Via is how a prompt reached the agent.
type Via int

// The ways that a user speaks.
const (
	Typed    Via = iota // it started a turn
	Queued              // typed while the agent worked
	Answered            // an answer to a Question call, or the reason for refusing a call
	Accepted            // the client's stock words for approving a Proposal
)

// Tool is what a call does.
type Tool int

// The sorts of tool. Each says what the Call's Text holds.
const (
	Other    Tool = iota // a path, a pattern or another short subject
	Command              // the shell command line
	Editor               // nothing; see Edits
	Question             // what the user is asked, approval of a plan included
	Delegate             // the child's task in a few words
	Planner              // nothing; a Plan or PlanItem event carries the content
)

// Status is how a call ended.
type Status int

// The ways that a call ends.
const (
	Succeeded  Status = iota // for a command, it exited with 0
	Failed                   // an error, or an exit status other than 0
	Ended                    // it ran to its end, but the exit status was not recorded
	Refused                  // the user or a policy stopped it before it ran
	CutOff                   // it was interrupted or timed out while running
	Background               // it goes on running; another Result may follow
)

// Step is one entry of a todo list. In a PlanItem, empty fields keep their value.
type Step struct {
	ID      string
	Text    string
	Status  schemas.StepStatus
	Removed bool
}

// Limit is a client's record of a usage limit.
type Limit struct {
	Percent  float64
	ResetsAt time.Time
}

// StepStatus translates the status words that the clients' todo tools share.
// Cancelled and deleted steps are reported as removed.
func StepStatus(word string) (status schemas.StepStatus, removed bool) {
	switch word {
	case "":
		return "", false
	case "completed", "done":
		return schemas.StepDone, false
	case "in_progress", "in-progress":
		return schemas.StepInProgress, false
	case "pending", "blocked", "not-started":
		return schemas.StepPending, false
	case "deleted", "cancelled":
		return "", true
	}
	return schemas.StepUnknown, false
}

// NewStep returns a step whose status is one of the words that StepStatus knows.
func NewStep(text, word string) Step {
	status, removed := StepStatus(word)
	return Step{Text: text, Status: status, Removed: removed}
}
