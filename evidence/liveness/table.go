package liveness

import (
	"slices"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
)

// processTable answers questions about processes that depend on their relatives.
type processTable struct {
	root    string
	all     []history.Process
	byPID   map[int]history.Process
	client  int // the calling client's pid, or 0
	machine Machine
}

// listenerFinder is a Machine that can tell which processes wait for TCP connections.
type listenerFinder interface{ listens(pid int) bool }

func newProcessTable(root string, all []history.Process, machine Machine) *processTable {
	return &processTable{root: root, all: all, byPID: indexByPID(all), client: callingClient(all), machine: machine}
}

func indexByPID(all []history.Process) map[int]history.Process {
	byPID := make(map[int]history.Process, len(all))
	for _, p := range all {
		byPID[p.PID] = p
	}
	return byPID
}

// callingClient is the nearest agent among this process's ancestors, else its parent, unless that is init.
func callingClient(all []history.Process) int {
	line := slices.DeleteFunc(slices.Clone(all), func(p history.Process) bool { return p.Depth == 0 })
	slices.SortFunc(line, func(a, b history.Process) int { return a.Depth - b.Depth })
	if at := slices.IndexFunc(line, isAgent); at >= 0 {
		return line[at].PID
	}
	if len(line) > 0 && line[0].PID != 1 {
		return line[0].PID
	}
	return 0
}

// ancestors lists p's parent, then its parent, and so on. Windows keeps the
// id of a parent that has ended and may reuse it, so a parent must be the older.
func ancestors(byPID map[int]history.Process, p history.Process) (line []history.Process) {
	for {
		parent, isListed := byPID[p.Parent]
		isYounger := !p.Started.IsZero() && parent.Started.After(p.Started)
		isCircle := parent.PID == p.PID || slices.ContainsFunc(line, func(met history.Process) bool { return met.PID == parent.PID })
		if !isListed || isYounger || isCircle {
			return line
		}
		line = append(line, parent)
		p = parent
	}
}

func (t *processTable) descendsFrom(p history.Process, pid int) bool {
	return slices.ContainsFunc(ancestors(t.byPID, p), func(ancestor history.Process) bool { return ancestor.PID == pid })
}

// isCallers is true for this process's ancestors, and for everything that the calling client started.
func (t *processTable) isCallers(p history.Process) bool {
	return p.Depth > 0 || t.client != 0 && t.descendsFrom(p, t.client)
}

func (t *processTable) runsInside(p history.Process) bool {
	_, inside := files.Under(t.root, p.Dir)
	return inside
}

// isServer is true for a server or watcher, for what it starts, and for the end of a pipe from it.
func (t *processTable) isServer(p history.Process) bool {
	if startsServer(p) {
		return true
	}
	// Only ancestors in the workspace count: a terminal's or a remote editor's server starts all kinds of work.
	for _, ancestor := range ancestors(t.byPID, p) {
		if !t.runsInside(ancestor) || isAgent(ancestor) || isEditor(ancestor) {
			break
		}
		if startsServer(ancestor) {
			return true
		}
	}
	return slices.ContainsFunc(t.feeders(p), startsServer)
}

// listens reports whether p, something that it started, or a pipe's other end waits for connections.
func (t *processTable) listens(p history.Process) bool {
	finder, ok := t.machine.(listenerFinder)
	if !ok {
		return false
	}
	heads := append(t.feeders(p), p)
	return slices.ContainsFunc(t.all, func(other history.Process) bool {
		isRelated := slices.ContainsFunc(heads, func(head history.Process) bool {
			return other.PID == head.PID || t.descendsFrom(other, head.PID)
		})
		return isRelated && !isAgent(other) && finder.listens(other.PID)
	})
}

// feeders returns the processes that may be piping into p: the parts of a pipeline have one parent.
func (t *processTable) feeders(p history.Process) []history.Process {
	if !runsAny(p, pipeEnds) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(t.all), func(other history.Process) bool {
		return other.Parent != p.Parent || other.PID == p.PID || !t.runsInside(other)
	})
}
