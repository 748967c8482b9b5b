package kit

import (
	"strings"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

// Stream sends the events of one conversation: the thread's own, or a child's.
type Stream struct {
	Child string
	At    time.Time // the time that events are given
	Dir   string    // the folder of the last Place
	// Spoke is set by the reader while the last record is the agent's text,
	// which ends a turn unless more follows. See CloseTurn.
	Spoke bool

	thread            *Thread
	clock             jsonl.Clock
	rawDir, rawBranch string // as Follow last saw them, escapes and all
}

// Send gives an event the stream's time and child, and emits it.
func (s *Stream) Send(event history.Event) {
	t := s.thread
	t.event = event
	t.event.At = s.At
	t.event.Child = s.Child
	t.emit(&t.event)
}

// Advance moves the stream's time to an RFC 3339 timestamp, if one is recorded.
func (s *Stream) Advance(timestamp jsonl.Value) {
	if at := s.clock.Read(timestamp); !at.IsZero() {
		s.At = at
	}
}

// AdvanceMillis is Advance for a number of milliseconds since 1970.
func (s *Stream) AdvanceMillis(timestamp jsonl.Value) {
	if at := Millis(timestamp); !at.IsZero() {
		s.At = at
	}
}

// Place says where the work is going on.
func (s *Stream) Place(dir string, git history.GitPlace) {
	s.Dir = dir
	s.rawDir = ""
	s.Send(history.Event{Kind: history.Place, Dir: dir, Git: git})
}

// Follow is for a format that repeats the folder, and perhaps the branch, in
// every record. It sends a Place when they change, and otherwise allocates nothing.
func (s *Stream) Follow(dir, branch jsonl.Value) {
	sameBranch := string(branch.Word()) == s.rawBranch
	if !dir.IsString() || sameBranch && dir.Is(s.rawDir) {
		return
	}
	if decoded := dir.Text(); decoded != s.Dir || !sameBranch {
		var git history.GitPlace
		if !branch.Is("HEAD") { // a detached head is no branch
			git.Branch = branch.Text()
		}
		s.Place(decoded, git)
	}
	s.rawDir = string(dir.Word())
	s.rawBranch = string(branch.Word())
}

// Say sends the agent's text as a Message. It reports false for blank text, which is not sent.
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

// Usage reports the context's size, if it is recorded. window is 0 where unknown.
func (s *Stream) Usage(tokens, window int) {
	if tokens > 0 {
		s.Send(history.Event{Kind: history.Usage, Tokens: tokens, Window: window})
	}
}

// Spawn opens a child's stream.
func (s *Stream) Spawn(child Child) {
	s.Send(history.Event{Kind: history.Spawn, ID: child.Call, Text: child.Task})
}

// EndTurn closes the turn. text is the client's own message, if it has one.
func (s *Stream) EndTurn(cause schemas.Cause, text string) {
	s.EndTurnWith(history.Event{Cause: cause, Text: text})
}

// EndTurnWith is EndTurn for an ending that has more to say, such as when a limit resets.
func (s *Stream) EndTurnWith(end history.Event) {
	end.Kind = history.TurnEnd
	s.Spoke = false
	s.Send(end)
}

// CloseTurn ends the turn as finished if the agent spoke last. Where a format
// marks no ending, call it before each prompt and after the last record.
func (s *Stream) CloseTurn() {
	if s.Spoke {
		s.EndTurn(schemas.CauseNone, "")
	}
}
