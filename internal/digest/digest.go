// Package digest fits a conversation to a budget. It chooses by position in the
// thread alone, never by wording, so it works alike in every language. It is pure.
package digest

// Role is who or what speaks in an entry.
type Role string

// The roles.
const (
	User     Role = "user"
	Agent    Role = "agent"
	Action   Role = "action"
	Subagent Role = "subagent"
	Summary  Role = "summary"
	Gap      Role = "gap"
)

// Entry is one piece of a conversation.
type Entry struct {
	Role Role
	Text string
	Ref  string
}

// Part is where an entry stands in relation to the task in hand.
type Part int

// The parts of a conversation.
const (
	// Request is the prompt that set the task, with any plan that was pasted or proposed for it.
	Request Part = iota
	// Direction is a later prompt of the task.
	Direction
	// Answered is a message of the agent's that the request or a direction replies to.
	Answered
	// Narration is any other message of the task.
	Narration
	// Report is a subagent's answer during the task.
	Report
	// Step is an action of the task.
	Step
	// EarlierPrompt is a prompt before the task.
	EarlierPrompt
	// EarlierClosing is the message that ended a turn before the task.
	EarlierClosing
	// EarlierNarration is any other message or report before the task.
	EarlierNarration
	// LatestSummary is the last compaction's summary.
	LatestSummary

	partCount
)

// Draft is all that a conversation could hold, oldest first.
type Draft struct {
	items []item
	// omitted counts what was left out before any fitting.
	omitted counts
	goalRef string
}

type item struct {
	Entry
	part Part
}

type counts struct{ prompts, messages, actions int }

// Add appends an entry.
func (d *Draft) Add(part Part, entry Entry) {
	if entry.Text != "" {
		d.items = append(d.items, item{entry, part})
	}
}

// Omit counts what the draft has no entry for.
func (d *Draft) Omit(prompts, messages, actions int) {
	d.omitted.prompts += prompts
	d.omitted.messages += messages
	d.omitted.actions += actions
}

// SetGoal names the entry whose text is the goal, word for word.
func (d *Draft) SetGoal(ref string) { d.goalRef = ref }

// GoalRef returns what SetGoal was given, or "".
func (d *Draft) GoalRef() string { return d.goalRef }
