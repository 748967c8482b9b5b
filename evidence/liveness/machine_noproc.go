//go:build !linux

package liveness

import (
	"errors"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"mcp-recover/evidence/history"
)

// listProcesses leaves a field empty where the system withholds it.
func listProcesses() ([]history.Process, error) {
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

func (system) Domain() string { return "" }

func listOpenFiles([]history.Process) ([]openFile, error) { return nil, errors.ErrUnsupported }

func findListeners([]openFile) map[int]bool { return nil }
