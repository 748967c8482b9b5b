//go:build unix

package git

import (
	"errors"
	"os/exec"
	"syscall"
)

// runAsGroup runs cmd in a process group of its own, and ends the whole group
// when cmd is cancelled or leaves a child behind that holds its output open.
func runAsGroup(cmd *exec.Cmd) error {
	endGroup := func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = endGroup
	err := cmd.Run()
	if errors.Is(err, exec.ErrWaitDelay) {
		_ = endGroup()
	}
	return err
}
