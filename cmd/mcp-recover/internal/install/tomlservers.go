package install

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// tomlServers is the dialect of Codex.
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
	if err := toml.Unmarshal(bytes.TrimPrefix(config, []byte(byteOrderMark)), &file); err != nil {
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

func (t tomlServers) update(config []byte, s server) ([]byte, error) {
	servers, err := t.list(config)
	if err != nil {
		return nil, err
	}
	body := bytes.TrimPrefix(config, []byte(byteOrderMark))
	table := findTable(body, "mcp_servers", s.name)
	at := slices.IndexFunc(servers, func(old server) bool { return old.name == s.name })
	if _, found := table["command"]; !found || at < 0 {
		return nil, fmt.Errorf("it has no [mcp_servers.%s] table with a command", s.name)
	}
	old, edited := servers[at], body
	if added := missing(old.passed, s.passed); len(added) > 0 {
		edited = setKey(edited, s.name, "env_vars", extendArray(body, table["env_vars"], added, len(old.passed) > 0))
	}
	if !slices.Equal(old.command[1:], s.command[1:]) {
		edited = setKey(edited, s.name, "args", "["+tomlStrings(s.command[1:]...)+"]")
	}
	if old.command[0] != s.command[0] {
		edited = setKey(edited, s.name, "command", tomlStrings(s.command[0]))
	}
	if _, err := t.list(edited); err != nil {
		return nil, fmt.Errorf("its [mcp_servers.%s] table is laid out in a way that cannot be edited", s.name)
	}
	return slices.Concat(config[:len(config)-len(body)], edited), nil
}

// A span is where a key's value lies in the file.
type span struct{ start, end int }

// findTable locates the values under one [header].
func findTable(config []byte, header ...string) map[string]span {
	var parser unstable.Parser
	parser.Reset(config)
	values, inside := map[string]span{}, false
	for parser.NextExpression() {
		node := parser.Expression()
		var key []string
		keyEnd := 0
		for parts := node.Key(); parts.Next(); {
			key = append(key, string(parts.Node().Data))
			keyEnd = int(parts.Node().Raw.Offset + parts.Node().Raw.Length)
		}
		if node.Kind != unstable.KeyValue {
			inside = slices.Equal(key, header)
		} else if inside {
			end := int(node.Raw.Offset + node.Raw.Length)
			values[strings.Join(key, ".")] = span{end - len(bytes.TrimLeft(config[keyEnd:end], " \t=")), end}
		}
	}
	return values
}

// setKey replaces a value in a server's table, or adds it on the line after the command.
func setKey(config []byte, serverName, key, value string) []byte {
	table := findTable(config, "mcp_servers", serverName)
	if old, found := table[key]; found {
		return slices.Concat(config[:old.start], []byte(value), config[old.end:])
	}
	newline, at := "\n", len(config)
	if bytes.Contains(config, []byte("\r\n")) {
		newline = "\r\n"
	}
	if rest := bytes.IndexAny(config[table["command"].end:], "\r\n"); rest >= 0 {
		at = table["command"].end + rest
	}
	return slices.Concat(config[:at], []byte(newline+key+" = "+value), config[at:])
}

// extendArray puts the new items first, which is right whatever comments or commas the old array ends with.
func extendArray(config []byte, old span, items []string, hasItems bool) string {
	if !hasItems || old.end == 0 {
		return "[" + tomlStrings(items...) + "]"
	}
	return "[" + tomlStrings(items...) + ", " + string(config[old.start+1:old.end])
}

func tomlStrings(items ...string) string {
	var out strings.Builder
	for i, item := range items {
		if i > 0 {
			out.WriteString(", ")
		}
		out.WriteByte('"')
		for _, r := range item {
			switch {
			case r == '"' || r == '\\':
				out.WriteString(`\` + string(r))
			case r < ' ' || r == 0x7f:
				fmt.Fprintf(&out, `\u%04X`, r)
			default:
				out.WriteRune(r)
			}
		}
		out.WriteByte('"')
	}
	return out.String()
}

// missing returns what wanted has and have lacks.
func missing(have, wanted []string) []string {
	return slices.DeleteFunc(slices.Clone(wanted), func(item string) bool { return slices.Contains(have, item) })
}
