package liveness

import (
	"os"
	"slices"
	"sync"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
)

// Machine is a history.Machine that also knows which files are being written.
type Machine interface {
	history.Machine
	// Writers lists the files under root that are open for writing. Its error is errors.ErrUnsupported
	// if the system shows none, and any other if it withholds those of other users.
	Writers(root string) ([]Writer, error)
}

// Writer is a process that holds a file open for writing.
type Writer struct {
	PID  int
	Path string // relative to the root, with forward slashes
}

// openFile is one descriptor of a process.
type openFile struct {
	pid    int
	link   string // the descriptor under /proc
	target string // a file's path, or "socket:[inode]"
}

// system is this machine, with each list read once, on first use.
type system struct {
	processes func() ([]history.Process, error)
	openFiles func() ([]openFile, error)
	listeners func() map[int]bool // by pid
}

// Snapshot returns the machine as seen from the process with this id.
func Snapshot(self int) Machine {
	var s system
	s.processes = sync.OnceValues(func() ([]history.Process, error) {
		all, err := listProcesses()
		return withoutSelf(all, self), err
	})
	s.openFiles = sync.OnceValues(func() ([]openFile, error) {
		all, _ := s.processes()
		return listOpenFiles(all)
	})
	s.listeners = sync.OnceValue(func() map[int]bool {
		files, _ := s.openFiles()
		return findListeners(files)
	})
	return s
}

func (s system) Processes() ([]history.Process, error) { return s.processes() }

func (s system) listens(pid int) bool { return s.listeners()[pid] }

func (s system) Writers(root string) (writers []Writer, err error) {
	list, err := s.openFiles()
	seen := map[Writer]bool{}
	for _, file := range list {
		rel, inside := files.Under(root, file.target)
		writer := Writer{file.pid, rel}
		if inside && !seen[writer] && file.isWritten() {
			seen[writer] = true
			writers = append(writers, writer)
		}
	}
	return writers, err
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
	byPID := indexByPID(processes)
	if own, isListed := byPID[self]; isListed {
		line := ancestors(byPID, own)
		for i, p := range processes {
			processes[i].Depth = 1 + slices.IndexFunc(line, func(ancestor history.Process) bool { return ancestor.PID == p.PID })
		}
	}
	return slices.DeleteFunc(processes, func(p history.Process) bool { return p.PID == self || p.Parent == self })
}
