package install

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

const tomlServersKey = "mcp_servers"

var errTOMLLayout = errors.New("its " + tomlServersKey + " are laid out in a way that cannot be edited")

// tomlServers is the dialect of Codex, which gives a server only the variables that its entry names.
type tomlServers struct{}

type tomlServer struct {
	Command string   `toml:"command"`
	Args    []string `toml:"args"`
	EnvVars []any    `toml:"env_vars"` // names, or tables that also say where a variable comes from
	Enabled *bool    `toml:"enabled"`
}

func (tomlServers) list(config []byte) ([]server, error) {
	var file struct {
		Servers map[string]tomlServer `toml:"mcp_servers"`
	}
	if err := toml.Unmarshal(withoutMark(config), &file); err != nil {
		if located, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := located.Position()
			return nil, fmt.Errorf("it is not valid at line %d (%w)", line, err)
		}
		return nil, fmt.Errorf("it is not valid (%w)", err)
	}
	var servers []server
	for key, entry := range file.Servers {
		s := server{name: key, disabled: entry.Enabled != nil && !*entry.Enabled}
		if entry.Command != "" {
			s.command = append([]string{entry.Command}, entry.Args...)
		}
		for _, variable := range entry.EnvVars {
			if table, ok := variable.(map[string]any); ok {
				variable = table["name"]
			}
			s.passed = append(s.passed, fmt.Sprint(variable))
		}
		servers = append(servers, s)
	}
	return servers, nil
}

// add appends a table, after a blank line. The file goes on ending with a line break or without one.
func (t tomlServers) add(config []byte, s server) ([]byte, error) {
	lines := []string{
		"[" + tomlServersKey + "." + s.name + "]",
		"command = " + tomlStrings(s.command[0]),
		"args = [" + tomlStrings(s.command[1:]...) + "]",
		"env_vars = [" + tomlStrings(s.passed...) + "]",
	}
	switch body := withoutMark(config); {
	case len(body) == 0:
		lines = append(lines, "")
	case bytes.HasSuffix(body, []byte("\n")):
		lines = slices.Concat([]string{""}, lines, []string{""})
	default:
		lines = slices.Concat([]string{"", ""}, lines)
	}
	edited := slices.Concat(config, []byte(strings.Join(lines, newlineOf(config))))
	if _, err := t.list(edited); err != nil {
		return nil, errTOMLLayout
	}
	return edited, nil
}

func (t tomlServers) update(config []byte, s server) ([]byte, error) {
	servers, err := t.list(config)
	if err != nil {
		return nil, err
	}
	body := withoutMark(config)
	at := slices.IndexFunc(servers, func(old server) bool { return old.name == s.name })
	values := serverValues(body, s.name)
	if _, found := values["command"]; !found || at < 0 || len(servers[at].command) == 0 {
		return nil, fmt.Errorf("it has no [%s.%s] table with a command", tomlServersKey, s.name)
	}
	old := servers[at]
	edited := body
	if added := missing(old.passed, s.passed); len(added) > 0 {
		edited = setKey(edited, s.name, "env_vars", extendArray(body, values["env_vars"], added, len(old.passed) > 0))
	}
	if !slices.Equal(old.command[1:], s.command[1:]) {
		edited = setKey(edited, s.name, "args", "["+tomlStrings(s.command[1:]...)+"]")
	}
	if old.command[0] != s.command[0] {
		edited = setKey(edited, s.name, "command", tomlStrings(s.command[0]))
	}
	if _, err := t.list(edited); err != nil {
		return nil, errTOMLLayout
	}
	return slices.Concat(config[:len(config)-len(body)], edited), nil
}

func (t tomlServers) remove(config []byte, serverName string) ([]byte, error) {
	if _, err := t.list(config); err != nil {
		return nil, err
	}
	body := withoutMark(config)
	edited := removeKey(body, tomlServersKey, serverName)
	left, err := t.list(edited)
	if err != nil || slices.ContainsFunc(left, func(s server) bool { return s.name == serverName }) {
		return nil, errTOMLLayout
	}
	return slices.Concat(config[:len(config)-len(body)], edited), nil
}
