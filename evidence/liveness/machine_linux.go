package liveness

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"

	"mcp-recover/evidence/history"
)

const ticksPerSecond = 100

// listProcesses reads /proc itself, for the start ticks that Claude Code's pid files hold.
func listProcesses() ([]history.Process, error) {
	entries, err := names("/proc")
	if err != nil {
		return nil, err
	}
	seconds, _, _ := strings.Cut(readProc("/proc/uptime"), " ")
	uptime, _ := time.ParseDuration(seconds + "s")
	booted := time.Now().Add(-uptime)
	var processes []history.Process
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry); err == nil {
			if p, ok := readProcess(pid, booted); ok {
				processes = append(processes, p)
			}
		}
	}
	if len(processes) == 0 {
		return nil, os.ErrNotExist
	}
	return processes, nil
}

func names(dir string) ([]string, error) {
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	return folder.Readdirnames(-1)
}

// readProcess passes over zombies and kernel threads.
func readProcess(pid int, booted time.Time) (history.Process, bool) {
	// Places in /proc/<pid>/stat, counted from the field after the name.
	const (
		state   = 0
		parent  = 1
		flags   = 6
		started = 19
	)
	const kernelThread = 0x200000
	dir := "/proc/" + strconv.Itoa(pid)
	stat := readProc(dir + "/stat")
	open := strings.IndexByte(stat, '(')
	end := strings.LastIndexByte(stat, ')')
	fields := strings.Fields(stat[end+1:])
	if open < 0 || end < open || len(fields) <= started || fields[state] == "Z" {
		return history.Process{}, false
	}
	if bits, _ := strconv.ParseUint(fields[flags], 10, 64); bits&kernelThread != 0 {
		return history.Process{}, false
	}
	p := history.Process{PID: pid, Name: stat[open+1 : end], StartTicks: fields[started]}
	p.Parent, _ = strconv.Atoi(fields[parent])
	ticks, _ := strconv.ParseInt(p.StartTicks, 10, 64)
	p.Started = booted.Add(time.Duration(ticks) * (time.Second / ticksPerSecond))
	p.Args = strings.FieldsFunc(readProc(dir+"/cmdline"), func(char rune) bool { return char == 0 })
	p.Dir, _ = os.Readlink(dir + "/cwd")
	return p, true
}

// readProc returns "" for the file of a process that has ended.
func readProc(path string) string {
	content, _ := os.ReadFile(path)
	return string(content)
}

func (system) Domain() string {
	namespace, err := os.Readlink("/proc/self/ns/pid")
	if err != nil {
		return ""
	}
	return "linux:" + strings.TrimSpace(readProc("/etc/machine-id")) + ":" + namespace
}

// Locked goes by inode alone: overlay and btrfs mounts show another device in /proc/locks than in stat.
func (system) Locked(path string) (bool, error) {
	info, err := os.Stat(path)
	if err != nil {
		return false, err
	}
	locks, err := os.ReadFile("/proc/locks")
	if err != nil {
		return false, errors.ErrUnsupported
	}
	inode := fmt.Sprintf(":%d", info.Sys().(*syscall.Stat_t).Ino)
	for line := range strings.Lines(string(locks)) {
		if fields := strings.Fields(line); len(fields) > 5 && strings.HasSuffix(fields[5], inode) {
			return true, nil
		}
	}
	return false, nil
}

func listOpenFiles(processes []history.Process) (files []openFile, withheld error) {
	for _, p := range processes {
		dir := "/proc/" + strconv.Itoa(p.PID) + "/fd/"
		descriptors, err := names(dir)
		if os.IsPermission(err) {
			withheld = err
		}
		for _, fd := range descriptors {
			if target, _ := os.Readlink(dir + fd); strings.HasPrefix(target, "/") || strings.HasPrefix(target, "socket:") {
				files = append(files, openFile{p.PID, dir + fd, target})
			}
		}
	}
	return files, withheld
}

// findListeners returns the processes that hold a listening TCP socket. It reads the kernel's tables and connects to nothing.
func findListeners(files []openFile) map[int]bool {
	const (
		state     = 3
		inode     = 9
		listening = "0A"
	)
	sockets := map[string]bool{}
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		for line := range strings.Lines(readProc(table)) {
			if fields := strings.Fields(line); len(fields) > inode && fields[state] == listening {
				sockets["socket:["+fields[inode]+"]"] = true
			}
		}
	}
	listeners := map[int]bool{}
	for _, file := range files {
		if sockets[file.target] {
			listeners[file.pid] = true
		}
	}
	return listeners
}
