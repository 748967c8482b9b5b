package install

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"mcp-recover/evidence/host"
	"mcp-recover/schemas"
)

// Options says what to register.
type Options struct {
	Program string   // absolute path of this program
	Args    []string // the server's arguments; with none, an existing entry keeps its own
	Hooks   bool
}

// A Plan is what remains to be done. Making one changes nothing, and fails if
// any file that it would touch cannot be understood.
type Plan struct {
	Steps   []Step
	Snippet string // for the user to paste, when there is no way to do it for them
	Notes   []string
}

var errNoHooks = errors.New("--hooks works with claude-code and codex only")

// Install plans the registration of the server with target, one of Targets.
func Install(env host.Env, target string, options Options) (Plan, error) {
	command := append([]string{options.Program}, options.Args...)
	if e, ok := editorFor(target); ok {
		if options.Hooks {
			return Plan{}, errNoHooks
		}
		return Plan{Snippet: e.snippet(command), Notes: []string{"Add this to " + e.place + "."}}, nil
	}
	c, err := clientFor(env, schemas.Client(target))
	if err != nil {
		return Plan{}, err
	}
	if options.Hooks && c.hookFile == "" {
		return Plan{}, errNoHooks
	}
	if c.pluginEnabled() {
		return Plan{Notes: []string{"The " + name + " plugin already provides the server and the hooks."}}, nil
	}
	var plan Plan
	if err := plan.register(c, command); err != nil {
		return Plan{}, err
	}
	if options.Hooks {
		before := len(plan.Steps)
		err = plan.edit(c.hookFile, "run the hook on "+strings.Join(hookEvents, ", "), func(config []byte) ([]byte, error) {
			return addHooks(config, options.Program, c.editTools)
		})
		if len(plan.Steps) > before && c.hookNote != "" {
			plan.Notes = append(plan.Notes, c.hookNote)
		}
	}
	return plan, err
}

func (p *Plan) register(c client, command []string) error {
	servers, err := c.servers()
	if err != nil {
		return err
	}
	if len(servers) == 0 {
		p.Steps = append(p.Steps, Step{program: c.program, args: c.add(command)})
		if len(c.passed) > 0 {
			p.Steps = append(p.Steps, c.passVariables(command))
		}
		if c.note != "" {
			p.Notes = append(p.Notes, c.note)
		}
		return nil
	}
	old := servers[0]
	if !old.startsUs() && (len(old.command) == 0 || old.command[0] != command[0]) {
		return fmt.Errorf("%s has a server named %s that starts something else; to replace it, uninstall first", old.file, name)
	}
	if old.disabled {
		p.Notes = append(p.Notes, "The server is switched off in "+old.file+", and stays so.")
	}
	if len(command) == 1 {
		command = append(command, old.command[1:]...)
	}
	if slices.Equal(command, old.command) && len(missing(old.passed, c.passed)) == 0 {
		return nil
	}
	// Adding it again would lose whatever the user has put in the entry.
	return p.edit(old.file, "update the entry to start "+shellLine(command), func(config []byte) ([]byte, error) {
		return c.dialect.update(config, server{name: old.name, command: command, passed: c.passed})
	})
}

// passVariables follows the client's own add command, which has no flag for it.
func (c client) passVariables(command []string) Step {
	return Step{
		Optional: true, file: c.configs[0], purpose: "pass on the variables that the server reads",
		change: func(config []byte) ([]byte, error) {
			return c.dialect.update(config, server{name: name, command: command, passed: c.passed})
		},
	}
}

// Uninstall plans the removal of the server and its hooks from target, one of Targets.
func Uninstall(env host.Env, target string) (Plan, error) {
	if e, ok := editorFor(target); ok {
		return Plan{Notes: []string{fmt.Sprintf("Delete the %q entry from %s.", name, e.place)}}, nil
	}
	c, err := clientFor(env, schemas.Client(target))
	if err != nil {
		return Plan{}, err
	}
	servers, err := c.servers()
	if err != nil {
		return Plan{}, err
	}
	var plan Plan
	for _, s := range servers {
		plan.Steps = append(plan.Steps, c.removal(s))
	}
	if c.pluginEnabled() {
		plan.Notes = append(plan.Notes, "The plugin still provides the server. To remove it, run: claude plugin uninstall "+name)
	}
	if c.hookFile != "" {
		err = plan.edit(c.hookFile, "remove the hooks", removeHooks)
	}
	return plan, err
}

func (c client) removal(s server) Step {
	if j, isJSON := c.dialect.(jsonServers); isJSON && c.remove == nil {
		return Step{file: s.file, purpose: "remove the server", change: func(config []byte) ([]byte, error) { return j.remove(config, s.name) }}
	}
	return Step{program: c.program, args: append(slices.Clone(c.remove), s.name)}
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
