package render

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"mcp-recover/evidence/clients"
	"mcp-recover/evidence/decide"
	"mcp-recover/evidence/recovery"
	"mcp-recover/evidence/task"
	"mcp-recover/evidence/timeline"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

// These keep a notice of six successors under the 9,900 characters that Claude Code passes on.
const (
	maxFileNames     = 20
	maxFileListBytes = 900
)

const (
	adviceToCatchUp = "Your memory of these files, and of what is left to do, may be out of date. Before you edit, call recover_session with session_id %q, " +
		"or else look at git status and read the files again. Do not redo or undo that work unless the user asks. Tell the user about it."
	adviceToWait = "Two agents in one working tree overwrite each other. Edit nothing until the user has said which of you goes on. " +
		"recover_session with session_id %q shows where the work stands."
)

// Greeting tells a new session of interrupted work, or is "" if there is none. It quotes nothing from that work.
func Greeting(work *decide.Profile) string {
	if work == nil {
		return ""
	}
	return fmt.Sprintf("A %s session in this project stopped unfinished (%s) at %s. If the user wants it carried on, call recover_session. %s",
		work.Client, work.Cause, schemas.Timestamp(work.LastActive), HowToTakeOver)
}

// News says what other agents have done with the caller's work, or returns "" twice.
// It holds recovered file names and commands, in quotes, and is still to be redacted.
func News(news recovery.News) (toUser, toModel string) {
	if len(news.Successors) == 0 {
		return "", ""
	}
	lines := []string{recovery.NoticeLabel(news.SessionID) + schemas.Timestamp(news.At) + ": another agent has carried on this conversation's work."}
	advice := adviceToCatchUp
	for _, next := range news.Successors {
		state := "It " + Cause(next.Task.Ending.Cause) + " at " + schemas.Timestamp(next.LastActive()) + "."
		if next.Live == schemas.LiveActive {
			state = "It is working right now."
			advice = adviceToWait
		}
		lines = append(lines, Join(" ", "-", successorOrigin(next, news), successorEdits(next, news.Since), successorCheck(next.Task.AllChecks.After(next.Takeover.At).Last()), state))
	}
	latest := slices.MaxFunc(news.Successors, func(a, b recovery.Successor) int { return a.LastActive().Compare(b.LastActive()) })
	lines = append(lines, fmt.Sprintf(advice, latest.ID))
	return "mcp-recover: " + strings.Join(Each(news.Successors, successorSummary), " "), strings.Join(lines, "\n")
}

func successorOrigin(next recovery.Successor, news recovery.News) string {
	from := next.Takeover
	return clients.Title(clients.All(), next.Client) + " session " + next.ID + " took it over" +
		If(from.SessionID != news.SessionID, " from session "+from.SessionID) +
		If(!from.At.Time.IsZero(), " at "+schemas.Timestamp(from.At.Time)) +
		If(next.Checkout.Root != news.Root, ", and works in "+strconv.Quote(next.Checkout.Root)) + "."
}

func successorEdits(next recovery.Successor, since time.Time) string {
	switch {
	case len(next.Edits) == 0:
		return "Its history shows no edit so far."
	case next.EditedBefore:
		return "Since " + schemas.Timestamp(since) + " it has changed " + fileList(next.Edits, maxFileNames) + "."
	}
	return "It changed " + fileList(next.Edits, maxFileNames) + "."
}

func successorCheck(check *task.Check) string {
	if check == nil || !check.Passed() && !check.Failed() {
		return ""
	}
	return fmt.Sprintf("Its last check, %q, %s%s.", text.Line(check.Command, titleBytes), check.Outcome, If(check.Stale.Any(), " before its last edit"))
}

// successorSummary is the user's line.
func successorSummary(next recovery.Successor) string {
	const names = 3
	return clients.Title(clients.All(), next.Client) + " has carried on this work" +
		If(len(next.Edits) > 0, " and changed "+fileList(next.Edits, names)) + "." + If(next.Live == schemas.LiveActive, " It is still working.")
}

func fileList(files []timeline.File, most int) string {
	var names []string
	size := 0
	for _, file := range files[:min(len(files), most)] {
		name := Remark(strconv.Quote(file.Path), If(file.Deleted, "deleted"))
		if size += len(name); size > maxFileListBytes {
			break
		}
		names = append(names, name)
	}
	if len(names) == 0 {
		return Count(len(files), "file")
	}
	return someOf(names, len(files))
}

// Reminder tells the user and the model that the edit count has reached a threshold.
func Reminder(count int) (toUser, toModel string) {
	return fmt.Sprintf("mcp-recover: %d edits in this session. Consider /compact at the next boundary.", count),
		fmt.Sprintf("This session has made %d edits. At the next boundary (a step finished, checks passing), write down decisions "+
			"and the user's spoken preferences, then suggest /compact to the user. Do not break off unfinished work for it.", count)
}

// HalfDone tells a fresh session of a tracked feature that was begun, if there is one.
func HalfDone(feature *schemas.Feature, project *schemas.Project) string {
	if feature == nil {
		return ""
	}
	return fmt.Sprintf("progress-tracker has feature %d, %q, in progress (%d of %d features are complete). "+
		"If the user wants it carried on, call progress_check.", feature.ID, feature.Name, project.Completed, project.Total)
}
