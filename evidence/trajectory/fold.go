// Package trajectory turns a thread's events into its past, present and
// future, ranks threads and decides the mode. It is pure, and every heuristic
// about what agents and users mean lives here, once for all clients.
package trajectory

import (
	"slices"
	"time"

	"mcp-recover/evidence/excerpt"
	"mcp-recover/evidence/history"
	"mcp-recover/schemas"
)

// What a fold keeps is bounded, so that memory does not grow with the transcript.
const (
	maxText    = 4000
	maxFolders = 32
	maxScratch = 24
)

// Fold takes a thread's events in order and keeps what a recovery needs.
type Fold struct {
	launch       string
	trail        Trail
	task         task
	snapshots    []snapshot
	turn         turn
	calls        []*call // open, oldest first
	spare        []*call
	files        map[string]*File
	discarded    Moment // the last git command that may have thrown edits away
	lastCodeEdit Moment
	checks       []Check
	children     []*child
	dirs         map[string]string // the working folder of the thread ("") and of each child
	query        *query
	offer        Handover // a recovery that no work has followed yet
	adopting     bool     // the next prompt only asks to carry on the task in hand
}

// turn is the state of the latest exchange.
type turn struct {
	prompt      Moment
	end         *Ending
	usedTools   bool
	edited      bool
	lastMessage note
	question    string // what the agent last asked, while it is unanswered
	cut         *call  // a call that was stopped, with nothing done since
}

// note is recorded text and where it stands.
type note struct {
	text string
	at   Moment
}

func (n note) fact(limit int) *schemas.Fact {
	if n.text == "" {
		return nil
	}
	return &schemas.Fact{Text: excerpt.Clip(n.text, limit), Ref: n.at.Ref()}
}

// NewFold starts a thread launched in dir. A query, which may be empty, is scored against it.
func NewFold(dir, query string) *Fold {
	return &Fold{launch: history.CleanPath(dir), files: map[string]*File{}, dirs: map[string]string{"": history.CleanPath(dir)}, query: newQuery(query)}
}

// Add takes the next event.
func (f *Fold) Add(event *history.Event, at Moment) {
	f.query.see(event)
	switch event.Kind {
	case history.Place:
		f.place(event)
		return
	case history.Usage:
		f.usage(event)
		return
	case history.Call:
		f.startCall(event, at)
	case history.Result:
		f.endCall(event, at)
	default:
		if event.Child != "" {
			f.childEvent(event, at)
		} else {
			f.ownEvent(event, at)
		}
	}
	if event.At.After(f.trail.LastActivity) {
		f.trail.LastActivity = event.At
	}
	if f.trail.Started.IsZero() {
		f.trail.Started = event.At
	}
}

func (f *Fold) ownEvent(event *history.Event, at Moment) {
	switch event.Kind {
	case history.Prompt:
		f.prompt(event, at)
	case history.Message:
		f.message(event.Text, at)
	case history.Plan:
		f.replaceLedger(event.Steps, at)
	case history.PlanItem:
		f.changeLedger(event.Steps, at)
	case history.Proposal:
		f.propose(event.Text, event.Path, at)
	case history.Compaction:
		f.trail.compactions++
		if event.Text != "" {
			f.task.summary = note{excerpt.Clip(event.Text, maxText), at}
		}
	case history.TurnEnd:
		f.endTurn(event, at)
	case history.Rewind:
		f.rewind(event.ID)
	default:
	}
}

// Splice is called before and after the events of an earlier session, with the
// folder of the session that comes next. The later session's prompt only asked
// for the handover, so it does not replace the goal.
func (f *Fold) Splice(dir string, takesOver bool) {
	f.abandonCalls(true)
	f.adopting, f.snapshots, f.dirs[""] = takesOver, nil, history.CleanPath(dir)
	if !takesOver {
		f.setGoal(said{})
	}
}

func (f *Fold) place(event *history.Event) {
	if event.Dir != "" {
		dir := history.CleanPath(event.Dir)
		f.dirs[event.Child] = dir
		if len(f.trail.Dirs) < maxFolders && !slices.Contains(f.trail.Dirs, dir) {
			f.trail.Dirs = append(f.trail.Dirs, dir)
		}
	}
	if event.Child != "" {
		return
	}
	git := &f.trail.Git
	if event.Git.Branch != "" {
		git.Branch = event.Git.Branch
	}
	if event.Git.Commit != "" {
		git.Commit = event.Git.Commit
	}
	if event.Git.Remote != "" {
		git.Remote = event.Git.Remote
	}
}

func (f *Fold) dirOf(event *history.Event) string {
	dir, own := f.dirs[event.Child]
	if !own {
		dir = f.dirs[""]
	}
	if event.Dir == "" {
		return dir
	}
	return history.JoinPath(dir, event.Dir)
}

func (f *Fold) usage(event *history.Event) {
	if event.Child != "" {
		return
	}
	if event.Tokens > 0 {
		f.trail.Tokens = event.Tokens
	}
	if event.Window > 0 {
		f.trail.Window = event.Window
	}
	if event.Limit.Percent > 0 {
		f.trail.Limit = event.Limit
	}
}

// Ending is how a turn stopped.
type Ending struct {
	Cause    schemas.Cause
	Detail   string
	ResetsAt time.Time
	at       Moment
}

func (f *Fold) endTurn(event *history.Event, at Moment) {
	f.turn.end = &Ending{event.Cause, excerpt.Line(event.Text, 200), event.Limit.ResetsAt, at}
	if event.Cause != schemas.CauseNone {
		return
	}
	f.calls = slices.DeleteFunc(f.calls, func(c *call) bool {
		lost := !c.background && c.at.child == "" && c.tool != history.Question
		if lost {
			f.recordUnanswered(c)
		}
		return lost
	})
	f.turn.cut = nil
	f.dropClosingList()
}

// keepLast appends to a list that holds at most limit items. It never writes
// into the old list's array, which a snapshot may share.
func keepLast[T any](list []T, item T, limit int) []T {
	list = list[max(len(list)+1-limit, 0):]
	return append(list[:len(list):len(list)], item)
}
