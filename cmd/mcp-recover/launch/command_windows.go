package launch

import (
	"context"
	"os/exec"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/windows"
)

func command(ctx context.Context, path string, args []string) (*exec.Cmd, error) {
	if !IsShim(path) {
		return exec.CommandContext(ctx, path, args...), nil
	}
	line, err := shimLine(path, args)
	if err != nil {
		return nil, err
	}
	// COMSPEC may name another shell, with other rules.
	system, err := windows.GetSystemDirectory()
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, filepath.Join(system, "cmd.exe"))
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: line}
	return cmd, nil
}
