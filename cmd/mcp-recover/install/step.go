package install

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"mcp-recover/cmd/mcp-recover/launch"
	"mcp-recover/evidence/host"
)

// clientTimeout bounds a client that stops to ask a question nobody can see.
const clientTimeout = 2 * time.Minute

// A Step either runs one of the client's own commands or edits one of its files.
type Step struct {
	program string // as a person would type it
	path    string
	args    []string

	file    string
	purpose string
	change  func(config []byte) ([]byte, error) // nil to delete the file
}

// String describes the step as an order, such as "run claude mcp add ...".
func (s Step) String() string {
	if s.program != "" {
		return "run " + shellLine(append([]string{s.program}, s.args...))
	}
	if s.change == nil {
		return "delete " + s.file + " to " + s.purpose
	}
	return "edit " + s.file + " to " + s.purpose
}

// apply starts an edit from the file's present content, not from what was planned on.
func (s Step) apply(ctx context.Context, env host.Env) error {
	if s.program != "" {
		_, err := run(ctx, env, s.path, s.args...)
		return err
	}
	if s.change == nil {
		return os.Remove(s.file)
	}
	return editConfig(s.file, s.change)
}

// run returns what a client printed.
func run(ctx context.Context, env host.Env, path string, args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, clientTimeout)
	defer cancel()
	cmd, err := launch.Command(ctx, env, path, args...)
	if err != nil {
		return nil, err
	}
	cmd.WaitDelay = time.Second // a daemon that it starts may keep the pipe open
	output, err := cmd.CombinedOutput()
	switch {
	case ctx.Err() != nil:
		return nil, fmt.Errorf("%s did not finish (%w)", filepath.Base(path), context.Cause(ctx))
	case cmd.ProcessState == nil || !cmd.ProcessState.Success():
		return nil, fmt.Errorf("%s failed (%w): %s", filepath.Base(path), err, bytes.TrimSpace(output))
	}
	return output, nil
}
