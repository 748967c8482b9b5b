//go:build unix

package launch

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"syscall"

	"github.com/shirou/gopsutil/v4/process"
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
