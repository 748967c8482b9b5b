package install

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"mcp-recover/cmd/mcp-recover/install/jsonedit"
)

// pluginServer is the server's name in Claude Code's tool names when the plugin provides it.
const pluginServer = "plugin_" + name + "_" + name

// Registration is what a client's user-wide settings say about the server.
type Registration struct {
	Registered bool
	Obstacles  []string // the settings that keep the server or its hooks from running
	Plugin     bool     // registered by the Claude Code plugin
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
			Registered: true, Plugin: true, Hooks: true, Allowed: t.allows(s), Obstacles: t.obstacles(s, true),
			Config: t.resolve(t.settings.PluginFile), Command: []string{name},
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
		Gone:       len(s.command) > 0 && filepath.IsAbs(s.command[0]) && !isFile(s.command[0]),
		Lacks:      s.lacks,
		Allowed:    t.allows(s),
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
