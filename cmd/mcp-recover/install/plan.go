package install

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcp-recover/cmd/mcp-recover/install/jsonedit"
	"mcp-recover/cmd/mcp-recover/launch"
	"mcp-recover/evidence/host"
	"mcp-recover/evidence/shell"
)

// A Plan is what remains to be done for one target. Making one changes no
// file, and fails if any file that it would touch cannot be understood.
type Plan struct {
	Steps []Step
	Notes []string
	// Obstacles are the settings of the user's that keep the server or its hooks from running.
	Obstacles []string

	target Target
	err    error // of the first file that could not be understood
	// replan makes the plan anew, from the files as they are then.
	replan func(context.Context) (Plan, error)
}

// A Step runs one of the client's own commands, or changes one of its files.
type Step struct {
	Order string // such as "run claude mcp add ..."
	apply func(context.Context) error
}

// Apply carries the steps out, announcing each, and calls leave for one that is left to the user.
// It succeeds only if the settings, read again, leave nothing to do: a client's exit status proves little.
func (p Plan) Apply(ctx context.Context, announce func(Step), leave func(*Unwritable)) error {
	var byHand error
	for _, step := range p.Steps {
		announce(step)
		err := step.apply(ctx)
		if file, ok := errors.AsType[*Unwritable](err); ok {
			leave(file)
			byHand = err
		} else if err != nil {
			return err
		}
	}
	if len(p.Steps) == 0 || byHand != nil {
		return byHand
	}
	left, err := p.replan(ctx)
	if err != nil {
		return err
	}
	if len(left.Steps) > 0 {
		return fmt.Errorf("the settings do not show the change when read back; it remains to %s", left.Steps[0].Order)
	}
	return nil
}

func (p *Plan) note(text string) {
	if text != "" {
		p.Notes = append(p.Notes, text)
	}
}

// edit tries a change on the file as it is now, and reports whether it makes a difference, and so was planned.
func (p *Plan) edit(file, purpose string, change func([]byte) ([]byte, error)) bool {
	config, err := readConfig(file)
	if err != nil {
		p.err = cmp.Or(p.err, err)
		return false
	}
	changed, err := change(config)
	if err != nil {
		p.err = cmp.Or(p.err, unusable(file, err))
	}
	if err != nil || bytes.Equal(config, changed) {
		return false
	}
	p.addEdit(file, purpose, change)
	return true
}

// addEdit starts from the file's content when the step is taken, not from what was planned on.
func (p *Plan) addEdit(file, purpose string, change func([]byte) ([]byte, error)) {
	p.Steps = append(p.Steps, Step{"edit " + file + " to " + purpose, func(context.Context) error { return editConfig(file, change) }})
}

func (p *Plan) editJSON(file, purpose string, change func(root jsonedit.Node) error) {
	p.edit(file, purpose, func(config []byte) ([]byte, error) { return editJSON(config, p.target.settings.Comments, change) })
}

// runClient plans one of the client's own commands, and reports whether it could.
// Where it cannot, editing the file does the same.
func (p *Plan) runClient(command []string, rest ...string) bool {
	path, found := p.target.runnableProgram()
	args := slices.Concat(command, rest)
	if len(command) == 0 || !found || launch.Check(path, args...) != nil {
		return false
	}
	p.Steps = append(p.Steps, Step{"run " + shellLine(append([]string{p.target.program}, args...)), func(ctx context.Context) error {
		_, err := run(ctx, p.target.env, path, args...)
		return err
	}})
	return true
}

// clientTimeout bounds a client that stops to ask a question nobody can see.
const clientTimeout = 2 * time.Minute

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

// shellLine is for showing a command to a person.
func shellLine(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = shell.Quote(word)
	}
	return strings.Join(quoted, " ")
}
