package history

import (
	"strconv"
	"strings"

	"mcp-recover/schemas"
)

var problemWords = [...]string{
	Unreadable:        "{path}: {cause}",
	DamagedRecords:    "{path}: {count} damaged line(s) skipped",
	OversizedRecords:  "{path}: {count} line(s) over the 64 MB limit skipped",
	MiddleUnread:      "{path}: over the size limit; only the start and the end were read, not the {count} MB between",
	EndUnread:         "{path}: it could not be read to its end",
	NoHeader:          "{path}: it does not begin with a session's records",
	UnknownVersion:    "{path}: its format, version {cause}, is not known",
	NewerVersion:      "{path}: its format, version {cause}, is newer than the known one; parts may be missing",
	TwoWriters:        "{path}: two processes wrote to it at once, so all its branches are read as one conversation",
	BaseMissing:       "{path}: the rollout that holds its earlier turns is missing",
	NoClientsFile:     "{path}: not a history file of a supported client ({clients})",
	NoClientsDatabase: "{path}: a database of no supported client, or one that is locked, damaged or without its -shm file",
	NoSuchHome:        "--history {path}: no such folder",
	HomeUnset:         "HOME is not set, so this machine's history was not searched",
	Unlisted:          "{cause}: its history could not be listed",
	EarlierGone:       "session {cause}, which this work was taken over from, is no longer on disk",
	EarlierUnread:     "session {cause} and any before it, which this work was taken over from, were not read",
}

func (p Problem) String() string {
	clients := strings.Join(schemas.Client("").Values(), ", ")
	return strings.NewReplacer("{path}", p.Path, "{count}", strconv.Itoa(p.Count), "{cause}", p.Cause, "{clients}", clients).Replace(problemWords[p.Kind])
}

var hiddenWords = [...]string{
	Reasoning:         "the model's reasoning",
	EncryptedSummary:  "the compaction summary (encrypted)",
	EncryptedMessages: "messages between agents (encrypted)",
	ComputedPlan:      "a plan update that a script computed; the plan shown may be older",
	TodoList:          "the todo list: session.db is not beside the transcript",
	RewoundPrompts:    "which prompts a rewind took back",
	EarlierTurns:      "the turns of the earlier session that this one continues",
	UsersCommand:      "a command that the user ran",
	ScriptCalls:       "calls of a script that pi did not record in full",
	SavedOutput:       "a large tool output whose saved file is gone",
	SubagentSteps:     "the steps of a subagent whose session is not in this file",
	CallResults:       "the results of its calls, which Cursor's transcripts leave out",
	UnsavedOutputs:    "the outputs of the last calls, which VS Code had not yet saved",
	RemoteOutputs:     "the outputs of its calls and perhaps its first prompt, which VS Code keeps on the machine that shows the window",
	RemoteFiles:       "the files of its remote window, unless this is that machine",
}

func (h Hidden) String() string { return hiddenWords[h] }

// Sentences words problems, or what is hidden.
func Sentences[T interface{ String() string }](values []T) (sentences []string) {
	for _, value := range values {
		sentences = append(sentences, value.String())
	}
	return sentences
}
