// Package launch starts a client with its arguments unchanged, watches it for a usage limit, and ends it.
//
// On Windows, npm installs a command as a batch file (a shim), which only
// cmd.exe can run. os/exec does not quote for cmd.exe, where a "&" in an
// argument would start a second command.
package launch

import (
	"context"
	"fmt"
	"os/exec"
	"runtime"

	"mcp-recover/evidence/host"
)

// IsShim reports whether the program at path is run by cmd.exe. It is false on other systems than Windows.
func IsShim(path string) bool { return runtime.GOOS == "windows" && isBatchFile(path) }

// Check returns the error that Command would. Only a shim has any: it cannot
// be given a double quote, a percent sign, a line break or about 8,000 characters.
func Check(path string, args ...string) error {
	if !IsShim(path) {
		return nil
	}
	if _, err := shimLine(path, args); err != nil {
		return fmt.Errorf("cannot run the batch file %s: %w", path, err)
	}
	return nil
}

// Command prepares the program at path, which host.Env.Program has found, to
// run in env's folder and with its variables. The caller connects stdio.
func Command(ctx context.Context, env host.Env, path string, args ...string) (*exec.Cmd, error) {
	if err := Check(path, args...); err != nil {
		return nil, err
	}
	cmd, err := command(ctx, path, args)
	if err != nil {
		return nil, err
	}
	cmd.Dir = env.Dir
	cmd.Env = env.Vars
	return cmd, nil
}
