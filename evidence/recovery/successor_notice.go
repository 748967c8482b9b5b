package recovery

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"mcp-recover/evidence/clients"
	"mcp-recover/evidence/timeline"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

// These keep a notice of maxSuccessors under the 9,900 characters that Claude Code passes on.
const (
	maxFileNames     = 20
	maxFileListBytes = 900
	maxCommandBytes  = 120
)

const (
	adviceToCatchUp = "Your memory of these files, and of what is left to do, may be out of date. Before you edit, call recover_session with session_id %q, " +
		"or else look at git status and read the files again. Do not redo or undo that work unless the user asks. Tell the user about it."
	adviceToWait = "Two agents in one working tree overwrite each other. Edit nothing until the user has said which of you goes on. " +
		"recover_session with session_id %q shows where the work stands."
)

// endings words the ways in which a successor's record can end. Any other is "It stopped unfinished".
var endings = map[schemas.Cause]string{
	schemas.CauseNone:          "It ended its turn",
	schemas.CauseUsageLimit:    "It hit its usage limit",
	schemas.CauseUserInterrupt: "The user interrupted it",
	schemas.CauseAwaitingUser:  "It asked the user a question",
	schemas.CauseAbrupt:        "Its record ends in mid-turn",
}

// takeoverNotice says what other agents have done with the caller's task since it was last told, or returns "" twice.
// It holds recovered file names and commands, in quotes, and is still to be redacted.
func takeoverNotice(ctx context.Context, s *Search) (toUser, toModel string) {
	now := s.Env.Now() // before the reading, so that no edit falls between two notices
	successors, since := s.newSuccessors(ctx)
	if len(successors) == 0 {
		return "", ""
	}
	lines := []string{noticeLabel(s.Caller.SessionID) + schemas.Timestamp(now) + ": another agent has carried on this conversation's work."}
	var summaries []string
	advice := adviceToCatchUp
	for _, next := range successors {
		isWorking := s.ActivityOf(next.Thread).Status == schemas.LiveActive
		if isWorking {
			advice = adviceToWait
		}
		sentences := []string{next.origin(s), next.edits(since), next.lastCheck(), next.state(isWorking)}
		lines = append(lines, "- "+strings.Join(slices.DeleteFunc(sentences, func(text string) bool { return text == "" }), " "))
		summaries = append(summaries, next.summary(since, isWorking))
	}
	latest := slices.MaxFunc(successors, func(a, b successor) int { return a.LastActive().Compare(b.LastActive()) })
	lines = append(lines, fmt.Sprintf(advice, latest.ID))
	return "mcp-recover: " + strings.Join(summaries, " "), strings.Join(lines, "\n")
}

func (s successor) title() string { return clients.Title(clients.All(), s.Client) }

func (s successor) origin(caller *Search) string {
	text := s.title() + " session " + s.ID + " took it over"
	if s.takeover.SessionID != caller.Caller.SessionID {
		text += " from session " + s.takeover.SessionID
	}
	if !s.takeover.At.Time.IsZero() {
		text += " at " + schemas.Timestamp(s.takeover.At.Time)
	}
	if s.Checkout != caller.Checkouts.Here {
		text += ", and works in " + strconv.Quote(s.Checkout.Root)
	}
	return text + "."
}

func (s successor) edits(since time.Time) string {
	files := s.editsAfter(since)
	switch {
	case len(files) == 0:
		return "Its history shows no edit so far."
	case len(files) < len(s.editsAfter(time.Time{})):
		return "Since " + schemas.Timestamp(since) + " it has changed " + fileList(files, maxFileNames) + "."
	}
	return "It changed " + fileList(files, maxFileNames) + "."
}

func fileList(files []timeline.File, most int) string {
	var names []string
	size := 0
	for _, file := range files[:min(len(files), most)] {
		name := strconv.Quote(file.Path)
		if file.Deleted {
			name += " (deleted)"
		}
		size += len(name)
		if size > maxFileListBytes {
			break
		}
		names = append(names, name)
	}
	switch more := len(files) - len(names); {
	case len(names) == 0:
		return fmt.Sprintf("%d file(s)", more)
	case more > 0:
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), more)
	}
	return strings.Join(names, ", ")
}

func (s successor) lastCheck() string {
	check := s.Task.AllChecks.After(s.takeover.At).Last()
	if check == nil || !check.Passed() && !check.Failed() {
		return ""
	}
	text := fmt.Sprintf("Its last check, %q, %s", text.FirstWords(check.Command, maxCommandBytes), check.Outcome)
	if check.Stale.Any() {
		text += " before its last edit"
	}
	return text + "."
}

func (s successor) state(isWorking bool) string {
	if isWorking {
		return "It is working right now."
	}
	ending, isWorded := endings[s.Task.Ending.Cause]
	if !isWorded {
		ending = "It stopped unfinished"
	}
	return ending + " at " + schemas.Timestamp(s.LastActive()) + "."
}

// summary is the user's line.
func (s successor) summary(since time.Time, isWorking bool) string {
	const names = 3
	text := s.title() + " has carried on this work"
	if files := s.editsAfter(since); len(files) > 0 {
		text += " and changed " + fileList(files, names)
	}
	if isWorking {
		return text + ". It is still working."
	}
	return text + "."
}
