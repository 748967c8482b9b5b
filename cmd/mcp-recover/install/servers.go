package install

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"mcp-recover/evidence/clients"
	"mcp-recover/internal/text"
	"mcp-recover/render"
)

// pluginServer is the server's name in Claude Code's tool names when the plugin provides it.
const pluginServer = "plugin_" + name + "_" + name

// A layout is where a file has an object of servers, and what an entry needs there.
type layout struct {
	keys  []string
	needs []clients.Field
}

// A server is one entry in a client's list of MCP servers.
type server struct {
	layout
	name, file string
	command    []string
	entry      node // as it was read, if it was
}

// layouts returns the newest first.
func (t Target) layouts() []layout {
	row := t.settings.Servers
	usual := layout{[]string{row.Key}, row.Needs}
	if row.Newer == nil {
		return []layout{usual}
	}
	return []layout{{[]string{row.Key, row.Newer.Key}, row.Newer.Needs}, usual}
}

// newServer returns an entry that is yet to be made, in the layout that every version reads.
func (t Target) newServer(command ...string) server {
	return server{layout: render.Last(t.layouts(), 1)[0], name: name, file: t.fileForNewEntry(), command: command}
}

// servers returns our entries, under whatever name, with the one in force first.
func (t Target) servers() (ours []server, _ error) {
	for _, file := range slices.Backward(t.serverFiles()) {
		root, err := t.parse(file)
		if err != nil {
			return nil, err
		}
		var inFile []server
		for _, place := range t.layouts() {
			all := root.Get(place.keys...)
			if all.Exists() && !all.IsObject() {
				return nil, unusable(file, fmt.Errorf("%q is not an object", strings.Join(place.keys, ".")))
			}
			for _, key := range all.Keys() {
				if s := (server{place, key, file, commandOf(all.Get(key)), all.Get(key)}); key == name || s.startsUs() || s.fetchesUs() {
					inFile = append(inFile, s)
				}
			}
		}
		slices.SortStableFunc(inFile, func(a, b server) int { return strings.Compare(a.name, b.name) })
		ours = append(ours, inFile...)
	}
	return ours, nil
}

// plugin stands for the server that this project's plugin provides, if that is enabled.
func (t Target) plugin() (_ server, isEnabled bool) {
	file := t.resolve(t.settings.PluginFile)
	plugins := t.read(file).Get("enabledPlugins")
	return server{name: pluginServer, file: file}, slices.ContainsFunc(plugins.Keys(), func(plugin string) bool {
		return strings.HasPrefix(plugin, name+"@") && plugins.Get(plugin).Is("true")
	})
}

// commandHolder allows for Cline's own `mcp add`, which puts the command a level down.
func commandHolder(entry node) node {
	if transport := entry.Get("transport"); transport.IsObject() {
		return transport
	}
	return entry
}

func commandOf(entry node) []string {
	holder := commandHolder(entry)
	if program := holder.Get("command").Text(); program != "" {
		return append([]string{program}, holder.Get("args").Texts()...)
	}
	return holder.Get("command").Texts()
}

// put returns the edit that gives a file the entry. It sets only what differs, and so keeps whatever the user has put there.
func (t Target) put(s server) func(root node) {
	row := t.settings.Servers
	return func(root node) {
		entry := root.Object(s.keys...).Object(s.name)
		old := commandOf(entry)
		if len(old) == 0 && row.Type != "" {
			entry.Set("type", row.Type)
		}
		switch holder := commandHolder(entry); {
		case slices.Equal(old, s.command):
		case row.Format == clients.CommandList:
			holder.Set("command", s.command)
		default:
			holder.Set("command", s.command[0])
			if len(old) == 0 || !slices.Equal(old[1:], s.command[1:]) {
				holder.Set("args", s.command[1:])
			}
		}
		for _, field := range s.needs {
			if !entry.Get(field.Key).Exists() {
				entry.Set(field.Key, json.RawMessage(field.JSON))
			}
		}
		// They go first, which in TOML is right whatever the old list ends with.
		if added := t.unpassed(entry); len(added) > 0 {
			entry.Set("env_vars", slices.Concat(anyOf(added), anyOf(entry.Get("env_vars").Items())))
		}
	}
}

func anyOf[T any](items []T) []any { return render.Each(items, func(item T) any { return item }) }

// unpassed returns the variables that the client has yet to be asked for. Its list has names, or tables that also say where one comes from.
func (t Target) unpassed(entry node) []string {
	return missing(render.Each(entry.Get("env_vars").Items(), func(item node) string { return cmp.Or(item.Text(), item.Get("name").Text()) }), t.variables)
}

// drop returns the edit that takes the entry out of a file.
func (t Target) drop(s server) func(root node) {
	return func(root node) {
		root.Get(s.keys...).Remove(s.name)
		if !t.settings.Servers.KeyRequired {
			root.Prune(s.keys...)
		}
	}
}

func (s server) startsUs() bool { return len(s.command) > 0 && isOurProgram(s.command[0]) }

// fetching matches a command such as `npx -y mcp-recover@latest`, with a line for each word.
var fetching = text.Regexp(`(?m)(?:^|[/\\])(?:npx|bunx|dlx)(?:\.cmd)?\n(?:-.*\n)*` + name + `(?:@.*)?$`)

func (s server) fetchesUs() bool { return fetching().MatchString(strings.Join(s.command, "\n")) }

// ourProgram allows for the version and platform of a download, but not for another word, as in mcp-recover-backups.sh.
var ourProgram = text.Regexp(`^` + name + `(?:[-_]v?\d+\.\d+\.\d+)?(?:[-_](?:linux|darwin|windows|win32)[-_](?:amd64|arm64|x64))?(?:\.exe|\.cmd)?$`)

// isOurProgram is also true of the name under which this program runs, whatever that is.
func isOurProgram(path string) bool {
	running, _ := os.Executable()
	return ourProgram().MatchString(baseName(path)) || running != "" && baseName(path) == baseName(running)
}

// baseName takes either kind of slash for a separator.
func baseName(path string) string { return path[strings.LastIndexAny(path, `/\`)+1:] }

// missing returns what wanted has and have lacks.
func missing(have, wanted []string) []string {
	return slices.DeleteFunc(slices.Clone(wanted), func(item string) bool { return slices.Contains(have, item) })
}
