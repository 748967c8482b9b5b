package install

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mcp-recover/evidence/clients"
	"mcp-recover/internal/text"
)

// Options says what to register.
type Options struct {
	Program   string   // absolute path of this program
	Args      []string // the server's arguments; with none, an existing entry keeps its own
	Variables []string // what the server reads from its environment
	Hooks     bool     // ignored for a client that has none
	Allow     bool     // let the read-only tools run without a question
}

// ownVariables are how a user tunes the server.
var ownVariables = []string{"HARNESS_COMPACT_INTERVAL", "HARNESS_COMPACT_THRESHOLD", "HARNESS_SESSION_ROLE", "PLAN_ID", "PWF_PLAN_ROOT"}

// Variables lists what the server reads from its environment: where each client's history is, and its own tuning.
func Variables(all []clients.Client) []string {
	var names []string
	for _, row := range all {
		names = append(names, row.Variables...)
	}
	slices.Sort(names)
	return append(slices.Compact(names), ownVariables...)
}

// toPass returns the variables that the client has to be asked for. Most clients pass on all.
func (t Target) toPass(variables []string) []string {
	if t.settings.Servers.Format != clients.TOMLTable {
		return nil
	}
	return variables
}

// Install plans the registration of the server. It may ask the client for its version.
func (t Target) Install(ctx context.Context, options Options) (Plan, error) {
	plan := Plan{target: t, replan: func(ctx context.Context) (Plan, error) { return t.Install(ctx, options) }}
	entry := server{name: pluginServer}
	if t.pluginEnabled() {
		plan.note("The " + name + " plugin already provides the server and the hooks.")
	} else {
		entry = plan.register(ctx, options)
		if options.Hooks && t.HasHooks() {
			plan.addHooks(options.Program)
		}
	}
	if options.Allow || t.allowsByRetiredList(entry) {
		plan.allow(entry)
	}
	plan.Obstacles = t.obstacles(entry, options.Hooks || entry.name == pluginServer || len(t.hookedEvents()) > 0)
	return plan, plan.err
}

// register returns the entry as it will be.
func (p *Plan) register(ctx context.Context, options Options) server {
	t := p.target
	servers, err := t.servers()
	wanted := server{
		name:    name,
		file:    t.fileForNewEntry(),
		command: slices.Concat([]string{options.Program}, t.settings.Servers.Args, options.Args),
		passed:  t.toPass(options.Variables),
	}
	switch {
	case err != nil:
		p.err = err
	case len(servers) == 0:
		p.note(t.settings.Note)
		p.addServer(ctx, wanted)
	case !servers[0].startsUs() && !servers[0].fetchesUs():
		p.err = fmt.Errorf("%s has a server named %s that starts something else; to replace it, uninstall first", servers[0].file, name)
	default:
		return p.updateServer(servers[0], wanted, len(options.Args) == 0)
	}
	return wanted
}

// updateServer edits the entry, since adding it again would lose whatever the user has put in it.
func (p *Plan) updateServer(old, wanted server, keepsArgs bool) server {
	entry := old
	entry.passed = wanted.passed
	if !keepsArgs {
		entry.command = wanted.command
	} else if !old.fetchesUs() {
		entry.command = slices.Concat(wanted.command[:1], old.command[1:])
	}
	if len(old.lacks) > 0 || len(missing(old.passed, entry.passed)) > 0 || !slices.Equal(old.command, entry.command) {
		dialect := p.target.dialect()
		p.edit(old.file, "update the entry that starts "+shellLine(entry.command), func(config []byte) ([]byte, error) {
			if len(config) == 0 {
				return dialect.add(config, entry)
			}
			return dialect.update(config, entry)
		})
	}
	return entry
}

func (p *Plan) addServer(ctx context.Context, s server) {
	t := p.target
	dialect := t.dialect()
	ownCommand := t.settings.Servers.Add
	if t.usesNewerLayout(ctx, s.file) {
		dialect = jsonServers{Servers: t.settings.Servers, comments: t.settings.Comments, newer: true}
		if !slices.ContainsFunc(t.serverFiles(), exists) {
			ownCommand = t.settings.Servers.Newer.Add
		}
	}
	if !p.runClient(ownCommand, slices.Concat([]string{name, "--"}, s.command)...) {
		p.edit(s.file, "start "+shellLine(s.command), func(config []byte) ([]byte, error) { return dialect.add(config, s) })
	} else if t.settings.Servers.Newer != nil {
		// The command has no flag for what the entry needs.
		p.addEdit(s.file, "give the model the tools directly", func(config []byte) ([]byte, error) { return dialect.update(config, s) })
	}
}

// majorVersion reads "1.19.5" and "opencode v2.2.5".
var majorVersion = text.Regexp(`(?m)(?:^|[ v])(\d+)\.\d+\.\d+`)

// usesNewerLayout goes by the file, and then by the client's version. In doubt
// it is false, because newer versions read the older layout too.
func (t Target) usesNewerLayout(ctx context.Context, file string) bool {
	servers := t.settings.Servers
	if servers.Newer == nil {
		return false
	}
	if t.readSettings(file).Get(servers.Key, servers.Newer.Key).IsObject() {
		return true
	}
	path, found := t.runnableProgram()
	if !found {
		return false
	}
	output, err := run(ctx, t.env, path, "--version")
	match := majorVersion().FindSubmatch(output)
	if err != nil || match == nil {
		return false
	}
	major, _ := strconv.Atoi(string(match[1]))
	return major >= servers.Newer.Major
}

func (p *Plan) addHooks(program string) {
	t := p.target
	change := func(config []byte) ([]byte, error) { return t.addHooks(config, program) }
	if p.edit(t.resolve(t.settings.Hooks.File), "run the hook on "+strings.Join(t.hookEvents(), ", "), change) {
		p.note(t.settings.Hooks.Note)
	}
}

// workspaceArgs name the project, since an editor may start the server outside it.
var workspaceArgs = []string{"--workspace", "${workspaceFolder}"}

// SnippetPlace says where an editor's user pastes the Snippet. It is "" for other clients.
func (t Target) SnippetPlace() string { return t.settings.Servers.Snippet }

// Snippet returns a settings file that lists the server and nothing else.
func (t Target) Snippet(options Options) ([]byte, error) {
	return t.dialect().add(nil, server{name: name, command: slices.Concat([]string{options.Program}, workspaceArgs, options.Args)})
}

// Uninstall plans the removal of the server, its hooks and its permissions.
func (t Target) Uninstall() (Plan, error) {
	servers, err := t.servers()
	plan := Plan{target: t, err: err, replan: func(context.Context) (Plan, error) { return t.Uninstall() }}
	plan.disallow(servers)
	if t.HasHooks() {
		plan.edit(t.resolve(t.settings.Hooks.File), "remove the hooks", t.removeHooks)
	}
	for _, s := range servers {
		if !plan.runClient(t.settings.Servers.Remove, s.name) {
			plan.edit(s.file, "remove the server", func(config []byte) ([]byte, error) { return t.dialect().remove(config, s.name) })
		}
	}
	if t.pluginEnabled() {
		plan.note("The plugin still provides the server. To remove it, run: " + t.program + " plugin uninstall " + name)
	}
	return plan, plan.err
}
