package install

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"mcp-recover/cmd/mcp-recover/install/jsonedit"
	"mcp-recover/cmd/mcp-recover/launch"
)

// A Plan is what remains to be done for one target. Making one changes no
// file, and fails if any file that it would touch cannot be understood.
type Plan struct {
	Steps []Step
	Notes []string
	// Obstacles are the settings of the user's that keep the server or its hooks from running.
	Obstacles []string

	target Target
	// replan makes the plan anew, from the files as they are then.
	replan func(context.Context) (Plan, error)
}

// Apply carries the steps out, announcing each, and calls leave for one that is left to the user.
// It succeeds only if the settings, read again, leave nothing to do: a client's exit status proves little.
func (p Plan) Apply(ctx context.Context, announce func(Step), leave func(*Unwritable)) error {
	var byHand error
	for _, step := range p.Steps {
		announce(step)
		err := step.apply(ctx, p.target.env)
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
		return fmt.Errorf("the settings do not show the change when read back; it remains to %s", left.Steps[0])
	}
	return nil
}

func (p *Plan) note(text string) {
	if text != "" {
		p.Notes = append(p.Notes, text)
	}
}

// edit tries a change on the file as it is now, and plans it if it makes a difference.
func (p *Plan) edit(file, purpose string, change func([]byte) ([]byte, error)) error {
	config, err := readConfig(file)
	if err != nil {
		return err
	}
	changed, err := change(config)
	if err != nil {
		return unusable(file, err)
	}
	if !bytes.Equal(config, changed) {
		p.Steps = append(p.Steps, Step{file: file, purpose: purpose, change: change})
	}
	return nil
}

func (p *Plan) editJSON(file, purpose string, change func(root jsonedit.Node) error) error {
	comments := p.target.settings.Comments
	return p.edit(file, purpose, func(config []byte) ([]byte, error) { return editJSON(config, comments, change) })
}

// runClient plans one of the client's own commands, and reports whether it could.
// Where it cannot, editing the file does the same.
func (p *Plan) runClient(command []string, rest ...string) bool {
	path, found := p.target.runnableProgram()
	args := slices.Concat(command, rest)
	if len(command) == 0 || !found || launch.Check(path, args...) != nil {
		return false
	}
	p.Steps = append(p.Steps, Step{program: p.target.program, path: path, args: args})
	return true
}
