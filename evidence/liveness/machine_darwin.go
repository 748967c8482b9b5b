package liveness

import (
	"errors"
	"os"
	"time"

	"github.com/shirou/gopsutil/v4/process"
	"golang.org/x/sys/unix"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
)

// From the system's headers; x/sys has neither.
const (
	ofdGetLock  = 92 // F_OFD_GETLK
	zombieState = 5  // SZOMB
)

// listProcesses gets the whole table in one call, and asks for command lines only where they would be given.
func listProcesses() ([]history.Process, error) {
	table, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	if err != nil {
		return portableProcesses()
	}
	user := uint32(os.Geteuid())
	var processes []history.Process
	for _, row := range table {
		if row.Proc.P_stat == zombieState || row.Proc.P_pid == 0 {
			continue
		}
		entry := history.Process{
			PID:     int(row.Proc.P_pid),
			Parent:  int(row.Eproc.Ppid),
			Name:    unix.ByteSliceToString(row.Proc.P_comm[:]),
			Started: time.Unix(row.Proc.P_starttime.Unix()),
		}
		if user == 0 || row.Eproc.Ucred.Uid == user {
			addCommandLine(&entry, &process.Process{Pid: row.Proc.P_pid})
		}
		processes = append(processes, entry)
	}
	return processes, nil
}

// Locked asks what would stand in the way of a write lock. On macOS that includes another's flock.
func (system) Locked(path string) (bool, error) {
	file, _, err := files.OpenRegular(path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	lock := unix.Flock_t{Type: unix.F_WRLCK}
	if err := unix.FcntlFlock(file.Fd(), ofdGetLock, &lock); err != nil {
		return false, errors.ErrUnsupported
	}
	return lock.Type != unix.F_UNLCK, nil
}
