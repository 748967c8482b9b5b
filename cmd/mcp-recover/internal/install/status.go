package install

import (
	"encoding/json"
	"slices"
	"strings"

	"mcp-recover/evidence/host"
	"mcp-recover/schemas"
)

// Registration is what a client's user-wide settings say about the server.
type Registration struct {
	Registered bool
	Disabled   bool     // registered, but switched off in its entry
	Plugin     bool     // registered by the Claude Code plugin
	Hooks      bool     // the hook runs on all of its events
	Config     string   // the file that says so, or that was searched
	Command    []string // what the client starts
}

// Status reads a client's user-wide settings; it runs and writes nothing. A
// missing file means not registered. An unreadable one is an error that names it.
func Status(env host.Env, id schemas.Client) (Registration, error) {
	c, err := clientFor(env, id)
	if err != nil {
		return Registration{}, err
	}
	status := Registration{Config: c.configs[len(c.configs)-1]}
	servers, err := c.servers()
	if err != nil {
		return status, err
	}
	if len(servers) > 0 {
		found := servers[0]
		status = Registration{Registered: true, Disabled: found.disabled, Config: found.file, Command: found.command}
	} else if c.pluginEnabled() {
		status = Registration{Registered: true, Config: c.hookFile, Command: []string{name}}
	}
	status.Plugin = c.pluginEnabled()
	status.Hooks = status.Plugin || c.hooked()
	return status, nil
}

// A server is one entry in a client's list of MCP servers.
type server struct {
	name     string
	file     string
	command  []string
	passed   []string
	disabled bool
}

// A dialect reads and edits the list of servers in one kind of file.
type dialect interface {
	list(config []byte) ([]server, error)
	// update gives an existing entry the command and variables of s, and keeps the rest of it.
	update(config []byte, s server) ([]byte, error)
}

// servers returns our entries, under whatever name, with the one in force first.
func (c client) servers() ([]server, error) {
	var ours []server
	for _, file := range slices.Backward(c.configs) {
		config, err := readConfig(file)
		if err != nil {
			return nil, err
		}
		all, err := c.dialect.list(config)
		if err != nil {
			return nil, unusable(file, err)
		}
		slices.SortFunc(all, func(a, b server) int { return strings.Compare(a.name, b.name) })
		for _, s := range all {
			if s.file = file; s.name == name || s.startsUs() {
				ours = append(ours, s)
			}
		}
	}
	return ours, nil
}

func (s server) startsUs() bool { return len(s.command) > 0 && isOurProgram(s.command[0]) }

// isOurProgram allows for a suffix such as .exe or -linux-amd64, but not for another word such as mcp-recovery.
func isOurProgram(path string) bool {
	suffix, ours := strings.CutPrefix(path[strings.LastIndexAny(path, `/\`)+1:], name)
	return ours && (suffix == "" || suffix == ".exe" || suffix[0] == '-' || suffix[0] == '_')
}

// pluginEnabled counts unreadable settings as no plugin, since Claude Code would not load one from them.
func (c client) pluginEnabled() bool {
	var settings struct {
		EnabledPlugins map[string]json.RawMessage `json:"enabledPlugins"`
	}
	config, err := readConfig(c.hookFile)
	if err != nil || decodeJSON(config, false, &settings) != nil {
		return false
	}
	for plugin, enabled := range settings.EnabledPlugins {
		if strings.HasPrefix(plugin, name+"@") && string(enabled) == "true" {
			return true
		}
	}
	return false
}
