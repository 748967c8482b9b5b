package liveness

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/schemas"
)

// maxListed is how many findings of one kind are spelled out. The rest are counted.
const maxListed = 4

// Scene is what is known of a workspace before its processes are looked at. Its functions may be nil.
type Scene struct {
	Root       string
	Unanswered [][]string // the words of programs whose end the thread never saw
	Background [][]string // the same, of those that it started in the background
	StoppedAt  time.Time  // the thread's last activity
	GitLocks   []string
	Busy       []string                      // activity that is already proven, in words
	Neighbours []schemas.Caution             // the agents that work in other files, whose writes to those are no activity
	Ignored    func(paths []string) []string // those that git ignores
	Tracked    func(paths []string) []string // those that git tracks
	// Dirty holds git's dirty paths, with a slash after an untracked folder. Outside git it is "./".
	Dirty        []string
	CallersFiles map[string]bool
}

// inspection is one judgement of a workspace in the making.
type inspection struct {
	Scene
	table    *processTable
	active   []string
	cautions []schemas.Caution
	warnings []string
}

// Workspace judges whether anything but the caller is changing the workspace, and leaves Conversation
// empty. It waits, for up to unsettledFor, only where a file was written a moment ago.
func Workspace(ctx context.Context, scene Scene, machine Machine) (found schemas.Liveness, warnings []string) {
	processes, listErr := machine.Processes()
	in := inspection{Scene: scene, table: newProcessTable(scene.Root, processes, machine), active: slices.Clone(scene.Busy), cautions: slices.Clone(scene.Neighbours)}
	in.judgeProcesses()
	writers, uninspected := machine.Writers(scene.Root)
	in.judgeFiles(ctx, writers)

	activity := schemas.Activity{Status: schemas.LiveInactive}
	switch {
	case len(in.active) > 0:
		activity = schemas.Activity{Status: schemas.LiveActive, Evidence: abridged(in.active)}
	case listErr != nil:
		activity = unknown("the process list is unavailable")
	case len(scene.GitLocks) > 0:
		found.GitLocks = scene.GitLocks
		activity = unknown("no git process explains the lock " + strings.Join(scene.GitLocks, " and ") + "; unless git runs elsewhere, remove it")
	case len(in.cautions) == 0:
		activity.Evidence = []string{"no writer, leftover command or git lock found"}
	}
	if uninspected != "" {
		activity.Evidence = append(activity.Evidence, "not inspected: "+uninspected)
	}
	found.Workspace = activity
	found.Cautions = in.cautions
	return found, in.warnings
}

func unknown(evidence string) schemas.Activity {
	return schemas.Activity{Status: schemas.LiveUnknown, Evidence: []string{evidence}}
}

func (in *inspection) judgeProcesses() {
	var ownServers, otherServers []string
	for _, p := range in.table.all {
		inside := in.table.runsInside(p)
		mayBeThreads := (inside || p.Dir == "") && in.mayBeLeftOver(p)
		unanswered := mayBeThreads && runsOneOf(p, in.Unanswered)
		background := mayBeThreads && runsOneOf(p, in.Background)
		switch {
		case (unanswered || background) && in.table.isServer(p):
			ownServers = append(ownServers, label(p))
		case unanswered:
			in.active = append(in.active, "the thread's unfinished command still runs: "+label(p))
		case background && in.table.listens(p):
			ownServers = append(ownServers, label(p))
		case background:
			in.cautions = append(in.cautions, schemas.Caution{Kind: schemas.CautionBackgroundJob, Process: label(p)})
		case !inside || in.table.isCallers(p):
		case len(in.GitLocks) > 0 && mayHoldGitLock(p):
			in.active = append(in.active, "git is changing the checkout: "+label(p))
		case startsServer(p) && !isMCPServer(p):
			otherServers = append(otherServers, label(p))
		}
	}
	in.warn("a server or watcher that the thread started still runs and does not block: ", ownServers)
	in.warn("a dev server or watcher runs here and does not block: ", otherServers)
}

// mayBeLeftOver reports whether the thread can have started p. Codex's threads
// share one daemon, so a descendant of the caller's client can still be the old thread's.
func (in *inspection) mayBeLeftOver(p history.Process) bool {
	const slack = 5 * time.Second
	return p.Depth == 0 && (!in.table.isCallers(p) || p.Started.Before(in.StoppedAt.Add(slack)))
}

func (in *inspection) warn(start string, findings []string) {
	if len(findings) > 0 {
		in.warnings = append(in.warnings, start+strings.Join(abridged(findings), ", "))
	}
}

func abridged(findings []string) []string {
	if len(findings) <= maxListed {
		return findings
	}
	return append(findings[:maxListed:maxListed], fmt.Sprintf("and %d more", len(findings)-maxListed))
}

// label leaves out a process's arguments, which can hold secrets.
func label(p history.Process) string { return fmt.Sprintf("%s (pid %d)", p.Name, p.PID) }
