// Package liveness says whether a conversation or a workspace is still being
// worked on. It only looks: it takes no lock and signals no process.
package liveness

import (
	"context"
	"errors"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/schemas"
)

// Activity is a status with what shows it.
type Activity struct {
	Status schemas.Live
	Signs  []history.Sign
}

// Report is all that was found at work.
type Report struct {
	Conversation, Workspace Activity
	// Unseen is what the system does not show of the workspace, which does not block.
	Unseen []history.Sign
	// GitLocks are those that no git process explains.
	GitLocks []string
	// Neighbours, and the Jobs that the thread left in the background, do not stop a takeover to which the user agrees.
	Neighbours []schemas.Caution
	Jobs       []history.Sign
	// These do not block at all. OwnServers were started by the thread.
	OwnServers, OtherServers, IdleFiles []history.Sign
	// TooManyFiles is true if not all untracked files could be watched.
	TooManyFiles bool
}

// HasCautions reports whether something is at work that the user's answer settles.
func (r Report) HasCautions() bool { return len(r.Neighbours)+len(r.Jobs) > 0 }

// Conversation judges a thread from its client's presence, whether its record ends in mid-turn, and how long ago.
func Conversation(presence history.Presence, midTurn bool, silence time.Duration) Activity {
	// recentWrite is how lately a transcript must have grown for a client in its folder to be taken for its writer.
	const recentWrite = 2 * time.Minute
	signs := []history.Sign{presence.Sign}
	switch state := presence.State; {
	case state == history.Gone:
		return Activity{schemas.LiveInactive, signs}
	case state == history.Working:
		return Activity{schemas.LiveActive, signs}
	case midTurn && (state == history.Attached || state == history.RunsInFolder && silence < recentWrite):
		return Activity{schemas.LiveActive, append(signs, history.Sign{Kind: history.TurnOpen})}
	}
	return Activity{schemas.LiveUnknown, signs}
}

// Scene is what is known of a workspace before its processes are looked at. Its functions may be nil.
type Scene struct {
	Root       string
	Unanswered [][]string // the words of programs whose end the thread never saw
	Background [][]string // the same, of those that it started in the background
	StoppedAt  time.Time  // the thread's last activity
	GitLocks   []string
	Busy       []history.Sign                // activity that is already proven
	Neighbours []schemas.Caution             // the agents that work in other files, whose writes to those are no activity
	Ignored    func(paths []string) []string // those that git ignores
	Tracked    func(paths []string) []string // those that git tracks
	// Dirty holds git's dirty paths, with a slash after an untracked folder. Outside git it is "./".
	Dirty        []string
	CallersFiles map[string]bool
}

// inspection is one judgement of a workspace in the making. It adds the activity that it finds to Busy.
type inspection struct {
	Scene
	*processTable
	found Report
}

// Workspace judges whether anything but the caller is changing the workspace, and leaves Conversation
// empty. It waits, for up to unsettledFor, only where a file was written a moment ago.
func Workspace(ctx context.Context, scene Scene, machine Machine) Report {
	processes, listErr := machine.Processes()
	in := inspection{scene, newProcessTable(scene.Root, processes, machine), Report{Neighbours: scene.Neighbours}}
	in.judgeProcesses()
	writers, filesErr := machine.Writers(scene.Root)
	in.judgeFiles(ctx, writers)

	activity := Activity{Status: schemas.LiveInactive}
	switch {
	case len(in.Busy) > 0:
		activity = Activity{schemas.LiveActive, in.Busy}
	case listErr != nil:
		activity = Activity{schemas.LiveUnknown, []history.Sign{{Kind: history.NoProcessList}}}
	case len(scene.GitLocks) > 0:
		in.found.GitLocks = scene.GitLocks
		activity.Status = schemas.LiveUnknown
		for _, lock := range scene.GitLocks {
			activity.Signs = append(activity.Signs, history.Sign{Kind: history.StrayLock, Subject: lock})
		}
	case !in.found.HasCautions():
		activity.Signs = []history.Sign{{Kind: history.Quiet}}
	}
	if errors.Is(filesErr, errors.ErrUnsupported) {
		in.found.Unseen = []history.Sign{{Kind: history.NoOpenFiles}}
	} else if filesErr != nil {
		in.found.Unseen = []history.Sign{{Kind: history.OtherUsers}}
	}
	in.found.Workspace = activity
	return in.found
}

func (in *inspection) judgeProcesses() {
	for _, p := range in.all {
		inside := in.runsInside(p)
		mayBeThreads := (inside || p.Dir == "") && in.mayBeLeftOver(p)
		unanswered := mayBeThreads && runsOneOf(p, in.Unanswered)
		background := mayBeThreads && !unanswered && runsOneOf(p, in.Background)
		switch {
		case (unanswered || background) && in.isServer(p), background && in.listens(p):
			in.found.OwnServers = append(in.found.OwnServers, p.Shows(history.ServerRuns))
		case unanswered:
			in.Busy = append(in.Busy, p.Shows(history.Leftover))
		case background:
			in.found.Jobs = append(in.found.Jobs, p.Shows(history.Leftover))
		case !inside || in.isCallers(p):
		case len(in.GitLocks) > 0 && mayHoldGitLock(p):
			in.Busy = append(in.Busy, p.Shows(history.GitRuns))
		case startsServer(p) && !isMCPServer(p):
			in.found.OtherServers = append(in.found.OtherServers, p.Shows(history.ServerRuns))
		}
	}
}

// mayBeLeftOver reports whether the thread can have started p. Codex's threads
// share one daemon, so a descendant of the caller's client can still be the old thread's.
func (in *inspection) mayBeLeftOver(p history.Process) bool {
	const slack = 5 * time.Second
	return p.Depth == 0 && (!in.isCallers(p) || p.Started.Before(in.StoppedAt.Add(slack)))
}
