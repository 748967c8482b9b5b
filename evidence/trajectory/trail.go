package trajectory

import (
	"slices"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/internal/checks"
	"mcp-recover/evidence/internal/fingerprint"
	"mcp-recover/evidence/internal/report"
	"mcp-recover/evidence/internal/task"
	"mcp-recover/evidence/internal/timeline"
	"mcp-recover/evidence/trajectory/internal/verdict"
	"mcp-recover/schemas"
)

// Trail is a thread as its own record tells it. Call Confine before reading
// its past or future, so that paths and staleness are the workspace's.
type Trail struct {
	Started, LastActivity time.Time
	CutShortAt            time.Time // when an earlier turn was last cut short
	Dirs                  []string  // every folder that it worked in
	Git                   history.GitPlace
	MovedHead             bool   // it ran a command that may commit
	Files                 []File // in the order of their last edit
	TooManyFiles          bool
	EditCalls             int
	Checks                []Check // oldest first
	Scratch               []string
	Ending                Ending
	Handover              Handover
	Worked                bool    // it used a tool
	Match                 float64 // with the query, from 0 to 1
	Tokens, Window        int
	Limit                 history.Limit

	task *task.Task
}

// File is a file that a thread changed.
type File struct {
	Path       string // clean and as recorded, which need not be a path on this machine
	Last       Moment
	Deleted    bool
	Incidental bool // only copied, removed or filled with a program's output
	Undone     bool // the thread ran a git command afterwards that may have taken the edit back
	// Added and Removed are lines, without white space, by which the edits can be recognised on disk.
	Added, Removed []string
	Original       []string // such lines from before the first edit
}

// Check is the last run of a test, lint or build command.
type Check struct {
	verdict.Verdict
	Command      string
	Ended        time.Time // zero if it has no result, or no time was recorded
	StaleBecause string
}

// Ending is how a turn stopped.
type Ending struct {
	Cause    schemas.Cause
	Detail   string
	ResetsAt time.Time
}

func (t *Trail) interpret(record *timeline.Timeline, files []timeline.File, locate func(string) (string, bool)) {
	t.task = task.Of(record, task.Workspace{Changes: checks.Changes{Files: files}, Locate: locate})
	t.Ending = Ending{t.task.Ending.Cause, t.task.Ending.Detail, t.task.Ending.ResetsAt}
	t.Files = nil
	for _, file := range files {
		edits := file.Fingerprint()
		t.Files = append(t.Files, File{file.Path, momentOf(file.Last), file.Deleted, file.Incidental, file.MaybeUndone, edits.Added, edits.Removed, edits.Original})
	}
	t.Checks = nil
	for _, check := range t.task.AllChecks {
		judged := verdict.Verdict{Outcome: check.Outcome, Lines: check.Lines, Note: check.Note}
		t.Checks = append(t.Checks, Check{judged, check.Command, check.Run.Call.Ended.Time, report.Staleness(check.Stale)})
	}
}

// inner lets a Trail that no Fold made stand for an empty thread.
func (t *Trail) inner() *task.Task {
	if t.task == nil {
		return task.Of(timeline.NewRecorder("").Finish(), task.Workspace{})
	}
	return t.task
}

// Confine rewrites each file's path with locate, and forgets those that it
// refuses. Only the rest can make a check stale.
func (t *Trail) Confine(locate func(File) (path string, ok bool)) {
	inner := t.inner()
	located := map[string]string{}
	var files []timeline.File
	for _, file := range t.Files {
		index := slices.IndexFunc(inner.Workspace.Files, func(known timeline.File) bool { return known.Path == file.Path })
		if path, ok := locate(file); ok && index >= 0 {
			located[file.Path] = path
			files = append(files, inner.Workspace.Files[index])
			files[len(files)-1].Path = path
		}
	}
	t.interpret(inner.Timeline, files, func(recorded string) (string, bool) {
		before, _ := inner.Workspace.Locate(recorded)
		return located[before], located[before] != ""
	})
}

// Past returns what was asked and done, without the files. Unless whole is set, long lists are shortened, and cut names them.
func (t *Trail) Past(whole bool) (past *schemas.Past, cut []string) {
	return report.Past(t.inner(), whole)
}

// Present returns where the thread stopped, without the state of git.
func (t *Trail) Present() *schemas.Present { return report.Present(t.inner()) }

// Future returns what the thread meant to do.
func (t *Trail) Future() *schemas.Future { return report.Future(t.inner()) }

// Authorization lists what the old conversation approved or was about to do that needs fresh consent.
func (t *Trail) Authorization() []schemas.Consent { return report.Authorization(t.inner()) }

// Doubts returns what the record contradicts in itself, and what it only makes likely.
func (t *Trail) Doubts() (conflicts []schemas.Conflict, inferences []schemas.Inference) {
	return report.ClaimConflicts(t.inner()), report.Inferences(t.inner())
}

// Unsettled returns the check of the task in hand that has not passed, or nil.
func (t *Trail) Unsettled() *Check {
	index := slices.Index(t.inner().AllChecks, t.inner().OpenCheck())
	if index < 0 || index >= len(t.Checks) {
		return nil
	}
	return &t.Checks[index]
}

// Finished reports whether the agent ended its turn with nothing known to be left.
func (t *Trail) Finished() bool { return t.inner().Finished() }

// AtBoundary reports whether a check has just passed, or the plan is all done or not yet begun.
func (t *Trail) AtBoundary() bool { return t.inner().AtBoundary() }

// HasEvidence reports whether there is anything to recover.
func (t *Trail) HasEvidence() bool { return t.Worked || t.inner().HasEvidence() }

// RealWork reports whether the thread did something, or was given a task and stopped by its API before it could.
func (t *Trail) RealWork() bool { return t.Worked || t.inner().IsRealWork() }

// MidTurn reports whether the record ends inside a turn.
func (t *Trail) MidTurn() bool { return t.inner().MidTurn() }

// Awaits reports whether the thread has an unanswered call with this id, or one to this tool made after since.
func (t *Trail) Awaits(id, tool string, since time.Time) bool {
	return t.inner().Timeline.Awaits(id, tool, since)
}

// Unanswered returns the words of each program whose end the thread never saw, servers in the background aside.
func (t *Trail) Unanswered() [][]string {
	foreground, _ := t.inner().Unended()
	return foreground
}

// HasOpenChild reports whether a subagent of the task in hand has not ended.
func (t *Trail) HasOpenChild() bool {
	return slices.ContainsFunc(t.inner().Children(), (*timeline.Child).IsOpen)
}

// Wrote reports whether a command of the thread's that may write files was running at a time.
func (t *Trail) Wrote(modified time.Time) bool { return t.inner().Timeline.WriterAt(modified) != nil }

// SideEffect words the files for which Wrote is true, given the time of one of them.
func (t *Trail) SideEffect(files []string, modified time.Time) schemas.Inference {
	return report.SideEffect(files, t.inner().Timeline.WriterAt(modified))
}

// Squeeze removes white space, quotes and separators, so that a formatter does not hide an edit.
func Squeeze(text string) string { return fingerprint.Normalize(text) }

// Listed names the first few of some files.
func Listed(names []string) string { return report.FirstFew(names) }
