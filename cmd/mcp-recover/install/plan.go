package install

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"mcp-recover/cmd/mcp-recover/launch"
	"mcp-recover/evidence/shell"
	"mcp-recover/internal/files"
	"mcp-recover/internal/text"
	"mcp-recover/render"
)

// A plan is what remains to be done for one target. Making one changes no file.
type plan struct {
	Target
	steps []step
	notes []string // empty ones are not told
	// obstacles are the settings of the user's that keep the server or its hooks from running.
	obstacles []string
	err       error // of the first file that could not be understood. Nothing is done then.
}

// A step runs one of the client's own commands, or changes a file.
type step struct {
	order string // such as "run claude mcp add ..."
	apply func() error
}

// planInstall may ask the client for its version.
func (t Target) planInstall(ctx context.Context, options Options) *plan {
	p := &plan{Target: t}
	entry, isPlugin := t.plugin()
	if isPlugin {
		p.notes = append(p.notes, "The "+name+" plugin already provides the server and the hooks.")
	} else {
		entry = p.register(ctx, options)
		hooks := t.settings.Hooks
		if options.Hooks && p.edit(t.resolve(hooks.File), "run the hook on "+strings.Join(t.hookEvents(), ", "), t.addHooks(options.Program.Path)) {
			p.notes = append(p.notes, hooks.Note)
		}
	}
	// A retired list is the work of an earlier release, which is moved to where it now belongs.
	if options.Allow || slices.ContainsFunc(t.allowlists(entry), func(list allowlist) bool { return list.Retired && t.isComplete(list) }) {
		p.allow(entry)
	}
	p.obstacles = t.switchedOff(entry, options.Hooks || isPlugin || len(t.hookedEvents()) > 0)
	return p
}

// register returns the entry as it will be.
func (p *plan) register(ctx context.Context, options Options) server {
	servers, err := p.servers()
	wanted := p.newServer(slices.Concat([]string{options.Program.Path}, p.settings.Servers.Args, options.Args)...)
	if p.err = err; len(servers) == 0 {
		p.notes = append(p.notes, p.settings.Note)
		p.add(ctx, wanted)
		return wanted
	}
	// The entry is edited, since adding it again would lose whatever the user has put in it.
	entry := servers[0]
	switch {
	case !entry.startsUs() && !entry.fetchesUs():
		p.err = fmt.Errorf("%s has a server named %s that starts something else; to replace it, uninstall first", entry.file, name)
		return wanted
	case len(options.Args) > 0:
		entry.command = wanted.command
	case !entry.fetchesUs():
		entry.command[0] = options.Program.Path
	}
	p.edit(entry.file, "update the entry that starts "+shellLine(entry.command), p.put(entry))
	return entry
}

func (p *plan) add(ctx context.Context, s server) {
	row := p.settings.Servers
	ownCommand := row.Add
	if row.Newer != nil && p.usesNewerLayout(ctx, s.file) {
		s.layout = p.layouts()[0]
		if !slices.ContainsFunc(p.serverFiles(), exists) {
			ownCommand = row.Newer.Add
		}
	}
	if !p.runClient(ctx, ownCommand, slices.Concat([]string{name, "--"}, s.command)...) {
		p.edit(s.file, "start "+shellLine(s.command), p.put(s))
	} else if len(s.needs) > 0 { // The command has no flag for these.
		p.edit(s.file, "give the model the tools directly", p.put(s))
	}
}

// majorVersion reads "1.19.5" and "opencode v2.2.5".
var majorVersion = text.Regexp(`(?m)(?:^|[ v])(\d+)\.\d+\.\d+`)

// usesNewerLayout goes by the file, and then by the client's version. In doubt
// it is false, because newer versions read the older layout too.
func (t Target) usesNewerLayout(ctx context.Context, file string) bool {
	if t.read(file).Get(t.layouts()[0].keys...).IsObject() {
		return true
	}
	if !t.canRun("--version") {
		return false
	}
	output, err := t.run(ctx, "--version")
	match := majorVersion().FindSubmatch(output)
	if err != nil || match == nil {
		return false
	}
	major, _ := strconv.Atoi(string(match[1]))
	return major >= t.settings.Servers.Newer.Major
}

func (t Target) planUninstall(ctx context.Context) *plan {
	servers, err := t.servers()
	p := &plan{Target: t, err: err}
	p.disallow(servers)
	p.edit(t.resolve(t.settings.Hooks.File), "remove the hooks", removeHooks)
	for _, s := range servers {
		if !p.runClient(ctx, t.settings.Servers.Remove, s.name) {
			p.edit(s.file, "remove the server", t.drop(s))
		}
	}
	if _, isPlugin := t.plugin(); isPlugin {
		p.notes = append(p.notes, "The plugin still provides the server. To remove it, run: "+t.program+" plugin uninstall "+name)
	}
	return p
}

// edit is editText for a change of the settings that a file holds.
func (p *plan) edit(file, purpose string, change func(root node)) bool {
	return p.editText(file, purpose, func(config []byte) ([]byte, error) {
		if isTOML(file) {
			return editTOML(config, change)
		}
		return editJSON(config, p.settings.Comments, change)
	})
}

// editText tries a change on the file as it is now, and reports whether it makes a difference, and so was planned.
// The step starts from the file's content when it is taken. file is "" where the client has none of that kind.
func (p *plan) editText(file, purpose string, change func([]byte) ([]byte, error)) bool {
	config, err := readConfig(file)
	if p.err = cmp.Or(p.err, err); file == "" || err != nil {
		return false
	}
	changed, err := change(config)
	if p.err = cmp.Or(p.err, unusable(file, err)); err != nil || bytes.Equal(config, changed) {
		return false
	}
	p.steps = append(p.steps, step{"edit " + file + " to " + purpose, func() error { return editConfig(file, change) }})
	return true
}

// runClient plans one of the client's own commands, and reports whether it could.
// Where it cannot, editing the file does the same.
func (p *plan) runClient(ctx context.Context, command []string, rest ...string) bool {
	args := slices.Concat(command, rest)
	if len(command) == 0 || !p.canRun(args...) {
		return false
	}
	p.steps = append(p.steps, step{"run " + p.program + " " + shellLine(args), func() error {
		_, err := p.run(ctx, args...)
		return err
	}})
	return true
}

// canRun is false under sudo: the client would leave files that only root can read.
func (t Target) canRun(args ...string) bool {
	return t.programPath != "" && !files.ActsForOwner(t.env.Home) && launch.Check(t.programPath, args...) == nil
}

// run returns what the client printed.
func (t Target) run(ctx context.Context, args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute) // It may stop to ask a question that nobody can see.
	defer cancel()
	cmd, err := launch.Command(ctx, t.env, t.programPath, args...)
	if err != nil {
		return nil, err
	}
	cmd.WaitDelay = time.Second // a daemon that it starts may keep the pipe open
	output, err := cmd.CombinedOutput()
	switch {
	case ctx.Err() != nil:
		return nil, fmt.Errorf("%s did not finish (%w)", filepath.Base(t.programPath), context.Cause(ctx))
	case cmd.ProcessState == nil || !cmd.ProcessState.Success():
		return nil, fmt.Errorf("%s failed (%w): %s", filepath.Base(t.programPath), err, bytes.TrimSpace(output))
	}
	return output, nil
}

// shellLine is for showing a command to a person.
func shellLine(words []string) string { return strings.Join(render.Each(words, shell.Quote), " ") }
