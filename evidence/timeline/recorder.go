package timeline

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

const (
	maxFolders = 32
	maxScratch = 24
	maxImages  = 6
)

// Recorder takes a thread's events in order and builds its Timeline.
type Recorder struct {
	// Observer, if it is set, is shown what bears on the content of files.
	Observer Observer

	timeline   Timeline
	window     window
	files      ledger
	runs       runList
	tree       tree
	open       []*Call
	folders    map[string]string // the working folder of the thread ("") and of each child
	lastPrompt Moment
	shell      shellPlace
	nextPrompt Prompt // the marks that EnterSession leaves for the prompt after it
}

// An Observer is shown each Call and final Result with its call. For a Snapshot
// or a Rewind, the call has only a Dir.
type Observer func(call *Call, event *history.Event, at Moment)

func (r *Recorder) observe(call *Call, event *history.Event, at Moment) {
	if r.Observer != nil {
		r.Observer(call, event, at)
	}
}

// NewRecorder starts a thread that was launched in dir.
func NewRecorder(dir string) *Recorder {
	dir = files.CleanPath(dir)
	return &Recorder{timeline: Timeline{Launch: dir}, folders: map[string]string{"": dir}}
}

// Add takes the next event.
func (r *Recorder) Add(event *history.Event, at Moment) {
	switch {
	case event.Kind == history.Place:
		r.place(event)
		return
	case event.Kind == history.Usage:
		r.usage(event)
		return
	case event.Kind == history.Snapshot:
		r.observe(&Call{Dir: r.folderOf(event)}, event, at)
		return
	case event.Kind == history.Call:
		r.startCall(event, at)
	case event.Kind == history.Result:
		r.endCall(event, at)
	case event.Child != "":
		r.childEvent(event, at)
	default:
		r.ownEvent(event, at)
	}
	if event.At.After(r.timeline.LastActivity) {
		r.timeline.LastActivity = event.At
	}
	if r.timeline.Started.IsZero() {
		r.timeline.Started = event.At
	}
}

func (r *Recorder) ownEvent(event *history.Event, at Moment) {
	switch event.Kind {
	case history.Prompt:
		r.prompt(event, at)
	case history.Message:
		r.addText(KindMessage, event.Text, at)
	case history.Plan:
		r.window.add(&Entry{Kind: KindTodos, At: at, Steps: slices.Clone(event.Steps)})
	case history.PlanItem:
		r.window.add(&Entry{Kind: KindTodoChange, At: at, Steps: slices.Clone(event.Steps)})
	case history.Proposal:
		r.window.add(&Entry{Kind: KindProposal, At: at, Text: event.Text, Path: event.Path})
	case history.Compaction:
		r.timeline.Compactions++
		r.addText(KindSummary, event.Text, at)
	case history.TurnEnd:
		r.endTurn(event, at)
	case history.Rewind:
		r.rewind(event.ID)
		r.observe(&Call{Dir: r.folderOf(event)}, event, at)
	default:
	}
}

func (r *Recorder) addText(kind Kind, text string, at Moment) {
	text = strings.TrimSpace(text)
	if text != "" {
		r.window.add(&Entry{Kind: kind, At: at, Text: text})
	}
}

func (r *Recorder) prompt(event *history.Event, at Moment) {
	for _, file := range event.Images {
		r.timeline.Images = appendLatest(r.timeline.Images, Image{strings.Clone(file), at}, maxImages)
	}
	prompt := r.nextPrompt
	prompt.Via = event.Via
	prompt.Body = strings.TrimSpace(event.Body)
	prompt.IsGoal = event.IsGoal
	prompt.id = event.ID
	entry := &Entry{Kind: KindPrompt, At: at, Text: strings.TrimSpace(event.Text), Prompt: &prompt}
	if entry.Text == "" {
		return
	}
	r.nextPrompt = Prompt{}
	if entry.OpensTurn() {
		r.lastPrompt = at
		r.stopWaiting((*Call).isInForeground)
		r.tree.newTurn()
		prompt.Generated = r.noteHandoverPrompt(entry)
	}
	r.window.add(entry)
}

func (r *Recorder) endTurn(event *history.Event, at Moment) {
	ending := &Ending{Cause: event.Cause, Detail: text.FirstWords(event.Text, 200), ResetsAt: event.Limit.ResetsAt, At: at}
	r.window.add(&Entry{Kind: KindEnd, At: at, Ending: ending})
	if event.Cause == schemas.CauseNone {
		r.stopWaiting(func(call *Call) bool { return call.isInForeground() && call.Tool != history.Question })
	}
}

// rewind marks a prompt and all that followed it as withdrawn. Its edits and runs stay: they happened.
func (r *Recorder) rewind(promptID string) {
	for i, entry := range slices.Backward(r.window.entries) {
		if entry.Kind != KindPrompt || entry.Prompt.id != promptID || promptID == "" {
			continue
		}
		for _, later := range r.window.entries[i:] {
			later.withdrawn = true
		}
		r.timeline.Rewound = true
		r.stopWaiting((*Call).isInForeground)
		return
	}
}

// EnterSession is called wherever a chain's events pass from one session to another, with the folder of the one that comes next.
// isFirstTime is true at the start of an earlier session, and false where a session takes the work over or back.
func (r *Recorder) EnterSession(dir string, isFirstTime bool) {
	r.stopWaiting(func(*Call) bool { return true })
	r.nextPrompt = Prompt{OpensSession: isFirstTime, TakesOver: !isFirstTime}
	r.folders[""] = files.CleanPath(dir)
	for _, entry := range r.window.entries {
		if entry.Kind == KindPrompt {
			entry.Prompt.id = "" // ids are unique only within a session
		}
	}
}

func (r *Recorder) place(event *history.Event) {
	if event.Dir != "" {
		dir := files.CleanPath(event.Dir)
		r.folders[event.Child] = dir
		if len(r.timeline.Folders) < maxFolders && !slices.Contains(r.timeline.Folders, dir) {
			r.timeline.Folders = append(r.timeline.Folders, dir)
		}
	}
	if event.Child == "" {
		git := &r.timeline.Git
		git.Branch = cmp.Or(event.Git.Branch, git.Branch)
		git.Commit = cmp.Or(event.Git.Commit, git.Commit)
		git.Remote = cmp.Or(event.Git.Remote, git.Remote)
	}
}

func (r *Recorder) folderOf(event *history.Event) string {
	dir, hasOwn := r.folders[event.Child]
	if !hasOwn {
		dir = r.folders[""]
	}
	if event.Dir == "" {
		return dir
	}
	return files.JoinPath(dir, event.Dir)
}

func (r *Recorder) usage(event *history.Event) {
	if event.Child != "" {
		return
	}
	if event.Tokens > 0 {
		r.timeline.Tokens = event.Tokens
	}
	if event.Window > 0 {
		r.timeline.Window = event.Window
	}
	if event.Limit.Percent > 0 {
		r.timeline.Limit = event.Limit
	}
}

func (r *Recorder) noteScratch(files ...string) {
	for _, file := range files {
		if path.Base(file) != "tmp" && !slices.Contains(r.timeline.Scratch, file) {
			r.timeline.Scratch = appendLatest(r.timeline.Scratch, strings.Clone(file), maxScratch)
		}
	}
}

// Finish returns the timeline. The recorder must not be used again.
func (r *Recorder) Finish() *Timeline {
	r.analyzeLatestReads()
	t := &r.timeline
	t.Turns = r.window.turns()
	t.Files = r.files.finish()
	t.Runs = r.runs.finish()
	t.Open = r.open
	t.Bytes = min(r.window.total, 2*wholeBytes+outlineBytes) + r.files.editBytes + r.runs.outputBytes
	t.Lost = Lost{Todos: r.window.lostTodos, Files: r.files.full, Runs: r.runs.lost}
	return t
}

// appendLatest appends to a list that holds only its latest most items.
func appendLatest[T any](list []T, item T, most int) []T {
	if len(list) >= most {
		list = slices.Delete(list, 0, len(list)+1-most)
	}
	return append(list, item)
}
