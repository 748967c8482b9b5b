package render

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/recovery"
	"mcp-recover/evidence/search"
	"mcp-recover/schemas"
)

var problemWords = map[history.ProblemKind]string{
	history.Unreadable:        "{path}: {cause}",
	history.DamagedRecords:    "{path}: {count} damaged line(s) skipped",
	history.OversizedRecords:  "{path}: {count} line(s) over the 64 MB limit skipped",
	history.LostRows:          "{path}: {count} record(s) are missing, damaged or over the 64 MB limit",
	history.MiddleUnread:      "{path}: over the size limit; only the start and the end were read, not the {count} MB between",
	history.EndUnread:         "{path}: it could not be read to its end",
	history.NoHeader:          "{path}: it does not begin with a session's records",
	history.UnknownVersion:    "{path}: its format, version {cause}, is not known",
	history.NewerVersion:      "{path}: its format, version {cause}, is newer than the known one; parts may be missing",
	history.TwoWriters:        "{path}: two processes wrote to it at once, so all its branches are read as one conversation",
	history.BaseMissing:       "{path}: the rollout that holds its earlier turns is missing",
	history.NoClientsFile:     "{path}: not a history file of a supported client ({clients})",
	history.NoClientsDatabase: "{path}: a database of no supported client, or one that is locked, damaged or without its -shm file",
	history.NoSuchHome:        "--history {path}: no such folder",
	history.HomeUnset:         "HOME is not set, so this machine's history was not searched",
	history.Unlisted:          "{cause}: its history could not be listed",
	history.EarlierGone:       "session {cause}, which this work was taken over from, is no longer on disk",
	history.EarlierUnread:     "session {cause} and any before it, which this work was taken over from, were not read",
}

var hiddenWords = map[history.Hidden]string{
	history.Reasoning:         "the model's reasoning",
	history.EncryptedSummary:  "the compaction summary (encrypted)",
	history.EncryptedMessages: "messages between agents (encrypted)",
	history.ComputedPlan:      "a plan update that a script computed; the plan shown may be older",
	history.TodoList:          "the todo list: session.db is not beside the transcript",
	history.RewoundPrompts:    "which prompts a rewind took back",
	history.EarlierTurns:      "the turns of the earlier session that this one continues",
	history.UsersCommand:      "a command that the user ran",
	history.ScriptCalls:       "calls of a script that pi did not record in full",
	history.SavedOutput:       "a large tool output whose saved file is gone",
	history.SubagentSteps:     "the steps of a subagent whose session is not in this file",
	history.CallResults:       "the results of its calls, which Cursor's transcripts leave out",
	history.UnsavedOutputs:    "the outputs of the last calls, which VS Code had not yet saved",
	history.RemoteOutputs:     "the outputs of its calls and perhaps its first prompt, which VS Code keeps on the machine that shows the window",
	history.RemoteFiles:       "the files of its remote window, unless this is that machine",
}

// Problems says why sources were skipped.
func Problems(problems []history.Problem) []string {
	return Each(problems, func(p history.Problem) string {
		clients := strings.Join(schemas.Client("").Values(), ", ")
		return strings.NewReplacer("{path}", p.Path, "{count}", strconv.Itoa(p.Count), "{cause}", p.Cause, "{clients}", clients).Replace(problemWords[p.Kind])
	})
}

// Error words an error, with the problem that may be why a session was not found.
func Error(err error) string {
	if missing, ok := errors.AsType[*search.MissingError](err); ok {
		return Remark(err.Error(), Problems(first(missing.Problems, 1))...)
	}
	return err.Error()
}

// notesOf names the root and the first few distinct problems, and counts the rest.
func notesOf(coverage recovery.Coverage) schemas.Notes {
	const most = 6
	problems := distinct(coverage.Problems)
	skipped := append(Problems(first(problems, most)), counted(len(problems)-most, "more; mcp-recover doctor lists them"))
	return schemas.Notes{Root: coverage.Root, Skipped: nonEmpty(skipped...)}
}

// searched says where the search looked and stopped.
func (w wording) searched() []string {
	var places, absent []string
	for _, place := range w.Searched {
		if place.IsAbsent {
			absent = append(absent, place.Path)
		} else {
			places = append(places, place.Path+If(w.Transcript == "", fmt.Sprintf(": %d session(s)", place.Sessions)))
		}
	}
	return append(places, nonEmpty(
		If(len(absent) > 0, "not present: "+strings.Join(absent, ", ")),
		counted(w.Unread, "less likely session(s) were not read"),
		counted(w.UnreadMissing, "older session(s) of folders that no longer exist were not read"))...)
}
