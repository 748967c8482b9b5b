package history

import "mcp-recover/internal/files"

// Problem is a source that was skipped, wholly or in part.
type Problem struct {
	Kind  ProblemKind
	Path  string
	Count int
	Cause string
}

// ProblemKind is the sort of a Problem. Each constant says what Count or Cause holds, if anything.
type ProblemKind int

// The kinds of problem with a file.
const (
	Unreadable        ProblemKind = iota // Cause is the error's text
	DamagedRecords                       // Count were skipped
	OversizedRecords                     // Count were skipped
	LostRows                             // Count records of a store are missing, damaged or oversized
	MiddleUnread                         // it is over the size limit, and Count MB were skipped
	EndUnread                            // the reading broke off
	NoHeader                             // it does not begin as a session does
	UnknownVersion                       // it was not read; Cause is the version of its format
	NewerVersion                         // it was read, but parts may be missing; Cause is the version
	TwoWriters                           // its branches are read as one conversation
	BaseMissing                          // the file with its earlier turns is gone
	NoClientsFile                        // the user named it, and no reader knows it
	NoClientsDatabase                    // likewise, for a database, which may also be locked or damaged
	NoSuchHome                           // --history names it

	// These have no Path.

	HomeUnset     // so this machine's history was not searched
	Unlisted      // Cause is the client whose listing broke off
	EarlierGone   // Cause is the id of the session that the work was taken over from
	EarlierUnread // likewise; the chain is too long
)

// ProblemOf returns the Problem of a file that could not be read.
func ProblemOf(path string, err error) Problem {
	return Problem{Kind: Unreadable, Path: path, Cause: files.Reason(err)}
}

// Hidden is a part of a thread that no reader can get at.
type Hidden int

// What can be hidden.
const (
	Reasoning         Hidden = iota
	EncryptedSummary         // of a compaction
	EncryptedMessages        // between agents
	ComputedPlan             // a script built it, so the plan shown may be older
	TodoList                 // its database is not beside the transcript
	RewoundPrompts           // which ones a rewind took back
	EarlierTurns             // of the session that this one continues
	UsersCommand             // one that the user ran
	ScriptCalls              // the client did not record them in full
	SavedOutput              // a large one, whose file is gone
	SubagentSteps            // its session is not in the file
	CallResults              // the client's transcripts leave them out
	UnsavedOutputs           // of the last calls
	RemoteOutputs            // the editor keeps them on the machine that shows its window
	RemoteFiles              // of a remote window
)
