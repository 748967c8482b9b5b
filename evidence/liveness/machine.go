// Package liveness says whether a conversation or a workspace is still being
// worked on. It only looks: it takes no lock and signals no process.
package liveness

import (
	"slices"
	"sync"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"mcp-recover/evidence/history"
)

// Machine is a history.Machine that also knows which files are being written.
type Machine interface {
	history.Machine
	// Writers lists the files under root that are open for writing, and names what it could not inspect.
	Writers(root string) (writers []Writer, uninspected string)
}

// Writer is a process that holds a file open for writing.
type Writer struct {
	PID  int
	Path string // relative to the root, with forward slashes
}

// system is this machine, with its process list read once, on first use.
type system struct {
	processes func() ([]history.Process, error)
}

// Snapshot returns the machine as seen from the process with this id.
func Snapshot(self int) Machine {
	return system{sync.OnceValues(func() ([]history.Process, error) {
		processes, err := listProcesses()
		return withoutSelf(processes, self), err
	})}
}

func (s system) Processes() ([]history.Process, error) { return s.processes() }

// withoutSelf drops self and its children, and gives each ancestor of self its Depth.
func withoutSelf(processes []history.Process, self int) []history.Process {
	places := map[int]int{}
	for i, p := range processes {
		places[p.PID] = i
	}
	at, ok := places[self]
	for depth := 1; ok && depth < 64; depth++ {
		if at, ok = places[processes[at].Parent]; ok && processes[at].Depth == 0 {
			processes[at].Depth = depth
		}
	}
	return slices.DeleteFunc(processes, func(p history.Process) bool { return p.PID == self || p.Parent == self })
}

// portableProcesses works on any system. A field that the system withholds stays empty.
func portableProcesses() ([]history.Process, error) {
	all, err := process.Processes()
	processes := make([]history.Process, len(all))
	for i, p := range all {
		parent, _ := p.Ppid()
		entry := history.Process{PID: int(p.Pid), Parent: int(parent)}
		entry.Name, _ = p.Name()
		entry.Args, _ = p.CmdlineSlice()
		entry.Dir, _ = p.Cwd()
		if started, err := p.CreateTime(); err == nil {
			entry.Started = time.UnixMilli(started)
		}
		processes[i] = entry
	}
	return processes, err
}
