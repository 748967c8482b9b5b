package kit

import (
	"strings"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/text"
)

// Stream sends the events of one conversation: the thread's own, or a child's.
// It keeps the open calls (calls.go) and the way that the turn ends (turns.go).
type Stream struct {
	*Thread
	Child string
	At    time.Time // the time that events are given
	Dir   string    // the folder of the last Place
	// Open are the calls that have no result yet, oldest first.
	Open []OpenCall
	// Standing counts the prompts that were sent by Number and have not been withdrawn.
	Standing int

	branch    string // as Follow last saw it
	unspawned *Child // until the child's first event
	ending    ending
	marksEnds bool // the client has recorded that a turn finished
	isCalling bool // the last thing that the agent did was to start a call
	unnamed   int  // how many calls had no id
	jobs      map[string]*job
	draft     history.Draft
}

// Send gives an event the stream's time and child, and emits it.
func (s *Stream) Send(event history.Event) {
	if s.unspawned != nil {
		s.spawn("")
	}
	s.event = event
	s.event.At = s.At
	s.event.Child = s.Child
	s.emit(&s.event)
}

// Advance moves the stream's time to an RFC 3339 timestamp, if one is recorded.
func (s *Stream) Advance(timestamp jsonl.Value) {
	if at := timestamp.Time(); !at.IsZero() {
		s.At = at
	}
}

// AdvanceMillis is Advance for a number of milliseconds since 1970.
func (s *Stream) AdvanceMillis(timestamp jsonl.Value) {
	if at := Millis(timestamp); !at.IsZero() {
		s.At = at
	}
}

// AdvanceTo moves the stream's time forward, and never back.
func (s *Stream) AdvanceTo(at time.Time) { s.At = Later(s.At, at) }

// Place says where the work is going on.
func (s *Stream) Place(dir string, git history.GitPlace) {
	s.Dir = dir
	if s.unspawned == nil { // otherwise it follows the Spawn
		s.Send(history.Event{Kind: history.Place, Dir: dir, Git: git})
	}
}

// Follow is for a format that repeats the folder, and perhaps the branch, in
// every record. It sends a Place when they change, and otherwise allocates nothing.
func (s *Stream) Follow(dir, branch jsonl.Value) {
	if !dir.IsString() || dir.Is(s.Dir) && string(branch.Word()) == s.branch {
		return
	}
	s.branch = branch.Text()
	var git history.GitPlace
	if s.branch != "HEAD" { // a detached head is no branch
		git.Branch = s.branch
	}
	s.Place(dir.Text(), git)
}

// Say sends the agent's text as a Message, with no bearing on how the turn ends.
// It reports false for blank text, which is not sent.
func (s *Stream) Say(text string) bool {
	if strings.TrimSpace(text) == "" {
		return false
	}
	s.Send(history.Event{Kind: history.Message, Text: text})
	return true
}

// Answer sends the user's answer to a question, or their reason for refusing a
// call. Blank text is not sent, nor is a child's: no user speaks there.
func (s *Stream) Answer(text string) { s.respond(history.Answered, text) }

// AcceptPlan says that the user approved a Proposal.
func (s *Stream) AcceptPlan() { s.respond(history.Accepted, PlanAccepted) }

// PlanAccepted stands for an approval that the user gave with a key, not in words.
const PlanAccepted = "(approved the plan)"

func (s *Stream) respond(via history.Via, text string) {
	text = strings.TrimSpace(text)
	if text != "" && s.Child == "" {
		s.Send(history.Event{Kind: history.Prompt, Via: via, Text: text})
	}
}

// Plan replaces the whole todo list.
func (s *Stream) Plan(steps []history.Step) {
	s.Send(history.Event{Kind: history.Plan, Steps: steps})
}

// PlanItem adds or changes one step of the todo list.
func (s *Stream) PlanItem(step history.Step) {
	s.Send(history.Event{Kind: history.PlanItem, Steps: []history.Step{step}})
}

// Propose sends a plan from the client's plan mode, unless it is empty.
func (s *Stream) Propose(plan string) {
	if plan != "" {
		s.Send(history.Event{Kind: history.Proposal, Text: text.Ends(plan, history.MaxOutput)})
	}
}

// Revise follows edits to a plan-mode file. It sends the plan and returns it, if its text is known.
func (s *Stream) Revise(edits ...history.Edit) (plan string) {
	var latest history.Event
	for _, edit := range edits {
		if proposal, isKnown := s.draft.Apply(edit); isKnown {
			latest = proposal
		}
	}
	if latest.Text != "" {
		s.Send(latest)
	}
	return latest.Text
}

// Snapshot sends the copies that a client keeps of files apart from any call.
func (s *Stream) Snapshot(copies func() []history.Copy) {
	s.Send(history.Event{Kind: history.Snapshot, Copies: copies})
}

// Usage reports the context's size, if it is recorded. window is 0 where unknown.
func (s *Stream) Usage(tokens, window int) {
	if tokens > 0 {
		s.Send(history.Event{Kind: history.Usage, Tokens: tokens, Window: window})
	}
}
