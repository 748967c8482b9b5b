package install

import (
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"mcp-recover/cmd/mcp-recover/install/jsonedit"
	"mcp-recover/evidence/clients"
)

// pluginServer is the server's name in Claude Code's tool names when the plugin provides it.
const pluginServer = "plugin_" + name + "_" + name

// Registration is what a client's user-wide settings say about the server.
type Registration struct {
	Registered bool
	Obstacles  []string // the settings that keep the server or its hooks from running
	Config     string   // the file that says so, or that would
	Command    []string // what the client starts
	Gone       bool     // Command names a file that is not there
	Lacks      []string // what install would add to the entry
	Hooks      bool     // the hook runs on some events
	Unhooked   []string // the other events, if it does
	Allowed    bool     // the read-only tools are on an allowlist
}

// Status reads the settings; it runs and writes nothing. A missing file means
// not registered. An unreadable one is an error that names it.
func (t Target) Status(variables []string) (Registration, error) {
	servers, err := t.servers()
	if err != nil {
		return Registration{}, err
	}
	if t.pluginEnabled() {
		s := server{name: pluginServer}
		return Registration{
			Registered: true, Hooks: true, Allowed: t.allows(s), Obstacles: t.obstacles(s, true),
			Config: t.resolve(t.settings.PluginFile),
		}, nil
	}
	if len(servers) == 0 {
		return Registration{Config: t.fileForNewEntry()}, nil
	}
	s := servers[0]
	status := Registration{
		Registered: true,
		Config:     s.file,
		Command:    s.command,
		Lacks:      s.lacks,
		Allowed:    t.allows(s),
	}
	if len(s.command) > 0 && filepath.IsAbs(s.command[0]) {
		info, err := os.Stat(s.command[0])
		status.Gone = err != nil || !info.Mode().IsRegular()
	}
	if len(missing(s.passed, t.toPass(variables))) > 0 {
		status.Lacks = append(status.Lacks, "some env_vars")
	}
	if hooked := t.hookedEvents(); len(hooked) > 0 {
		status.Hooks = true
		status.Unhooked = missing(hooked, t.hookEvents())
	}
	status.Obstacles = t.obstacles(s, status.Hooks)
	return status, nil
}

func (t Target) pluginEnabled() bool {
	if t.settings.PluginFile == "" {
		return false
	}
	plugins := t.readSettings(t.resolve(t.settings.PluginFile)).Get("enabledPlugins")
	return slices.ContainsFunc(plugins.Keys(), func(plugin string) bool {
		return strings.HasPrefix(plugin, name+"@") && plugins.Get(plugin).Is("true")
	})
}

// readSettings counts an unreadable file as empty, since the client would load nothing from it either.
func (t Target) readSettings(file string) jsonedit.Node {
	config, err := readConfig(file)
	if err != nil {
		return jsonedit.Node{}
	}
	if filepath.Ext(file) == ".toml" {
		var settings any
		_ = toml.Unmarshal(withoutMark(config), &settings)
		config, _ = json.Marshal(settings)
	}
	doc, err := jsonedit.Parse(config, t.settings.Comments)
	if err != nil {
		return jsonedit.Node{}
	}
	return doc.Root()
}

// obstacles words the settings that keep the server, or hooks if there are any, from
// running. They are the user's choice, so they are reported and never changed.
func (t Target) obstacles(s server, hasHooks bool) []string {
	var found []string
	if s.disabled {
		found = append(found, "the server is switched off in its entry in "+s.file)
	}
	for _, row := range t.settings.Switches {
		file := t.fileForNewEntry()
		if row.File != "" {
			file = t.resolve(row.File)
		}
		keys := t.keysFor(s, row.Keys)
		state := offState(row, t.readSettings(file).Get(keys...), s.name)
		if state == "" || row.OfHooks && !hasHooks {
			continue
		}
		subject := "the server is"
		if row.OfHooks {
			subject = "hooks are"
		}
		found = append(found, fmt.Sprintf("%s switched off: %s %s in %s", subject, strings.Join(keys, "."), state, file))
	}
	return found
}

// offState says what about a setting switches us off, or is "" if nothing does.
func offState(row clients.Switch, setting jsonedit.Node, serverName string) string {
	listsUs := slices.ContainsFunc(setting.Texts(), func(item string) bool {
		_, isHook := hookProgram(item)
		isServer, _ := path.Match(strings.ToLower(item), strings.ToLower(serverName))
		return isHook || isServer
	})
	switch {
	case row.When == clients.Equals && setting.Is(row.JSON):
		return "is " + row.JSON
	case row.When == clients.Lists && listsUs:
		return "lists " + serverName
	case row.When == clients.Omits && setting.IsArray() && !listsUs:
		return "leaves out " + serverName
	}
	return ""
}

// keysFor fills in the placeholders of the table's keys.
func (t Target) keysFor(s server, keys []string) []string {
	filled := make([]string, len(keys))
	for i, key := range keys {
		filled[i] = strings.NewReplacer("{server}", s.name, "{project}", t.env.Dir).Replace(key)
	}
	return filled
}
