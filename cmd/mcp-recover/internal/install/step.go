package install

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"mcp-recover/evidence/host"
)

// clientPatience bounds a client that stops to ask a question nobody can see.
const clientPatience = 2 * time.Minute

// A Step either runs one of the client's own commands or edits one of its files.
type Step struct {
	Optional bool // the server works without it, so a failure is only a warning

	program string
	args    []string

	file    string
	purpose string
	change  func(config []byte) ([]byte, error)
}

// String describes the step as an order, such as "run codex mcp add ...".
func (s Step) String() string {
	if s.program != "" {
		return "run " + shellLine(append([]string{s.program}, s.args...))
	}
	return "edit " + s.file + " to " + s.purpose
}

// Apply carries the step out. An edit starts from the file's present content, not from what was planned on.
func (s Step) Apply(ctx context.Context, env host.Env) error {
	if s.program != "" {
		return s.run(ctx, env)
	}
	config, err := readConfig(s.file)
	if err != nil {
		return err
	}
	if config, err = s.change(config); err != nil {
		return unusable(s.file, err)
	}
	return writeConfig(s.file, config)
}

func (s Step) run(ctx context.Context, env host.Env) error {
	path, found := env.Program(s.program)
	if !found {
		return fmt.Errorf("%s is not on PATH: install that client first", s.program)
	}
	ctx, cancel := context.WithTimeout(ctx, clientPatience)
	defer cancel()
	cmd := exec.CommandContext(ctx, path, s.args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = env.Dir, env.Vars, time.Second
	output, err := cmd.CombinedOutput()
	switch {
	case ctx.Err() != nil:
		return fmt.Errorf("%s did not finish (%w)", s.program, context.Cause(ctx))
	case cmd.ProcessState == nil || !cmd.ProcessState.Success():
		return fmt.Errorf("%s failed (%w): %s", s.program, err, bytes.TrimSpace(output))
	}
	return nil
}

func shellLine(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = shellWord(word)
	}
	return strings.Join(quoted, " ")
}
