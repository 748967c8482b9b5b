// Package liveness says whether a conversation or a workspace is still being
// worked on. It only looks: it takes no lock and signals no process.
package liveness

import (
	"os"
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

// openFile is one descriptor of a process.
type openFile struct {
	pid          int
	link, target string
}

// system is this machine, with each list read once, on first use.
type system struct {
	processes func() ([]history.Process, error)
	openFiles func() (files []openFile, uninspected string)
}

// Snapshot returns the machine as seen from the process with this id.
func Snapshot(self int) Machine {
	processes := sync.OnceValues(func() ([]history.Process, error) {
		all, err := listProcesses()
		return withoutSelf(all, self), err
	})
	return system{processes, sync.OnceValues(func() ([]openFile, string) {
		all, _ := processes()
		return listOpenFiles(all)
	})}
}

func (s system) Processes() ([]history.Process, error) { return s.processes() }

func (s system) Writers(root string) (writers []Writer, uninspected string) {
	files, uninspected := s.openFiles()
	for _, file := range files {
		rel, inside := history.Under(root, file.target)
		if writer := (Writer{file.pid, rel}); inside && file.isWritten() && !slices.Contains(writers, writer) {
			writers = append(writers, writer)
		}
	}
	return writers, uninspected
}

// isWritten relies on a descriptor's link having the write bit exactly when it is open for writing.
func (f openFile) isWritten() bool {
	opened, err := os.Lstat(f.link)
	if err != nil || opened.Mode()&0o200 == 0 {
		return false
	}
	file, err := os.Lstat(f.target)
	return err == nil && file.Mode().IsRegular()
}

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
