package launch

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sys/windows"
)

// throughShim has cmd.exe run a command line in place of cmd's program. COMSPEC may name another shell, with other rules.
func throughShim(cmd *exec.Cmd, line string) error {
	system, err := windows.GetSystemDirectory()
	cmd.Path = filepath.Join(system, "cmd.exe")
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: line}
	return err
}

// Windows stops no process at Ctrl-Z, has no shell to stand guard, and keeps no time of a console's last read.

var childSignals []os.Signal

func followIfStopped(int) {}

func guard(int, string) (dismiss func()) { return func() {} }

func terminalAccessed() time.Time { return time.Time{} }

func backdateTerminal(time.Time) {}
