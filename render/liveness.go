package render

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/liveness"
	"mcp-recover/schemas"
)

// shownSigns is how many signs of one sort are spelled out. The rest are counted.
const shownSigns = 4

var signWords = map[history.SignKind]string{
	history.NoTranscript:  "no transcript to go by",
	history.NoProcessList: "the process list is unavailable",
	history.OtherMachine:  "its record is from another machine, container or profile",
	history.ClientExited:  "its client (pid {pid}) has exited",
	history.ClientRuns:    "its client (pid {pid}) is running",
	history.ClientWaits:   "its client (pid {pid}) is open and waiting",
	history.ClientWorks:   "its client (pid {pid}) is busy",
	history.ClientClosed:  "its client has closed the session",
	history.ProgramRuns:   "{name} is running (pid {pid}) and may have this session open",
	history.ServerRuns:    "{name} is running as a server and may have this session open",
	history.NoProgram:     "no {name} process has this session",
	history.LockHeld:      "its client holds the conversation's lock",
	history.DaemonsLock:   "a client holds its writer lock ({name}'s daemon keeps it for about a minute after quitting)",
	history.LockFree:      "no client holds its writer lock",
	history.CallerMayLock: "its lock file exists, and the caller's own {name} may hold it",
	history.TurnOpen:      "a turn is open",
	history.Quiet:         "no writer, leftover command or git lock found",
	history.OtherAgent:    "another agent is at work here ({name} session {subject})",
	history.OpenSubagent:  "a subagent of the thread has not ended, and its client is running",
	history.Leftover:      "the thread's unfinished command still runs: {name} (pid {pid})",
	history.GitRuns:       "git is changing the checkout: {name} (pid {pid})",
	history.StrayLock:     "no git process explains the lock {subject}; unless git runs elsewhere, remove it",
	history.HeldOpen:      "{subject} is open for writing by {name} (pid {pid})",
	history.BeingWritten:  "{subject} is being written by {name} (pid {pid})",
	history.Changing:      "{subject} is still changing",
	history.OtherUsers:    "not inspected: open files of other users' processes",
	history.NoOpenFiles:   "not inspected: open files (this system does not show them)",
}

// Liveness words what is still at work.
func Liveness(found liveness.Report) *schemas.Liveness {
	jobs := Each(found.Jobs, func(job history.Sign) schemas.Caution {
		return schemas.Caution{Kind: schemas.CautionBackgroundJob, Process: processOf(job)}
	})
	return &schemas.Liveness{
		Conversation: schemas.Activity{Status: found.Conversation.Status, Evidence: evidenceOf(found.Conversation.Signs)},
		Workspace:    schemas.Activity{Status: found.Workspace.Status, Evidence: append(evidenceOf(found.Workspace.Signs), evidenceOf(found.Unseen)...)},
		Cautions:     slices.Concat(found.Neighbours, jobs),
		GitLocks:     found.GitLocks,
	}
}

func evidenceOf(signs []history.Sign) []string {
	return abridged(signs, func(sign history.Sign) string {
		return strings.NewReplacer("{name}", sign.Name, "{pid}", strconv.Itoa(sign.PID), "{subject}", sign.Subject).Replace(signWords[sign.Kind])
	})
}

func livenessWarnings(found liveness.Report) []string {
	list := func(start string, signs []history.Sign) string {
		return If(len(signs) > 0, start+strings.Join(abridged(signs, processOf), ", "))
	}
	return []string{
		list("a server or watcher that the thread started still runs and does not block: ", found.OwnServers),
		list("a dev server or watcher runs here and does not block: ", found.OtherServers),
		list("these files are held open and do not block: ", found.IdleFiles),
		If(found.TooManyFiles, "There are too many untracked files to watch them all for writes."),
	}
}

func abridged(signs []history.Sign, word func(history.Sign) string) []string {
	shown := Each(signs[:min(len(signs), shownSigns)], word)
	return nonEmpty(append(shown, If(len(signs) > shownSigns, fmt.Sprintf("and %d more", len(signs)-shownSigns)))...)
}

// processOf names a sign's process, after the file that it holds.
func processOf(sign history.Sign) string {
	return Join(" by ", sign.Subject, fmt.Sprintf("%s (pid %d)", sign.Name, sign.PID))
}
