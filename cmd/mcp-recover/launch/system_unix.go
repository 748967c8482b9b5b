//go:build unix

package launch

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"github.com/shirou/gopsutil/v4/process"
	"golang.org/x/sys/unix"
)

var childSignals = []os.Signal{syscall.SIGCHLD}

// followIfStopped gives the shell its terminal back if the client, at Ctrl-Z, has stopped only itself.
func followIfStopped(pid int) {
	states, _ := (&process.Process{Pid: int32(pid)}).Status()
	if slices.Contains(states, process.Stop) {
		_ = syscall.Kill(0, syscall.SIGTSTP) // It cannot fail for one's own group.
	}
}

// guardScript waits for a line. Input that ends without one means that this program was killed.
const guardScript = `read -r _ || kill "$1"; command -p rm -rf -- "$2"`

// guard has the client ended and its prompt's folder removed even if this
// program is killed outright. The function that it returns dismisses the guard.
func guard(pid int, folder string) (dismiss func()) {
	cmd := exec.Command("/bin/sh", "-c", guardScript, "mcp-recover-guard", fmt.Sprint(pid), folder)
	cmd.Dir = "/"
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	input, err := cmd.StdinPipe()
	if err != nil || cmd.Start() != nil {
		return func() {}
	}
	return func() {
		_, _ = fmt.Fprintln(input) // Either fails only if the guard is gone.
		_ = cmd.Wait()
	}
}

// terminalAccessed is the time by which `w` tells how long a user has been idle.
func terminalAccessed() time.Time {
	var info unix.Stat_t
	if unix.Fstat(int(os.Stdin.Fd()), &info) != nil {
		return time.Time{}
	}
	return time.Unix(info.Atim.Unix())
}

// backdateTerminal makes the next read show. Linux moves a terminal's times only once they are 8 seconds old.
func backdateTerminal(now time.Time) {
	past := unix.NsecToTimeval(now.Add(-16 * time.Second).UnixNano())
	_ = unix.Futimes(int(os.Stdin.Fd()), []unix.Timeval{past, past}) // On another user's terminal, keys show later.
}

// throughShim is never needed here.
func throughShim(*exec.Cmd, string) error { return errors.ErrUnsupported }
