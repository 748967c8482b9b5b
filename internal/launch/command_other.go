//go:build !windows

package launch

import (
	"context"
	"os/exec"
)

func command(ctx context.Context, path string, args []string) (*exec.Cmd, error) { //nolint:unparam // it can fail on Windows
	return exec.CommandContext(ctx, path, args...), nil
}
