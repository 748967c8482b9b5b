package install

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

const tomlServersKey = "mcp_servers"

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
	return t.checked(slices.Concat(config, []byte(strings.Join(lines, newlineOf(config)))), s.name, true)
}

// checked returns an edited file only if it still parses, and lists the server or not, as wanted.
func (t tomlServers) checked(edited []byte, serverName string, wanted bool) ([]byte, error) {
	servers, err := t.list(edited)
	if err != nil || slices.ContainsFunc(servers, func(s server) bool { return s.name == serverName }) != wanted {
		return nil, errors.New("its " + tomlServersKey + " are laid out in a way that cannot be edited")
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
	return t.checked(slices.Concat(config[:len(config)-len(body)], edited), s.name, true)
}

func (t tomlServers) remove(config []byte, serverName string) ([]byte, error) {
	if _, err := t.list(config); err != nil {
		return nil, err
	}
	body := withoutMark(config)
	return t.checked(slices.Concat(config[:len(config)-len(body)], removeKey(body, tomlServersKey, serverName)), serverName, false)
}

// A span is a range of bytes.
type span struct{ start, end int }

// A statement is a [header] or a key with its value, in a TOML file.
type statement struct {
	table []string // of the header that it is, or is under
	key   []string // within table; nil for a header
	lines span     // without the last line break
	value span
}

func statements(config []byte) []statement {
	var parser unstable.Parser
	parser.Reset(config)
	var all []statement
	var table []string
	for parser.NextExpression() {
		node := parser.Expression()
		var key []string
		keyEnd := 0
		for parts := node.Key(); parts.Next(); {
			key = append(key, string(parts.Node().Data))
			keyEnd = int(parts.Node().Raw.Offset + parts.Node().Raw.Length)
		}
		lines := span{bytes.LastIndexByte(config[:keyEnd], '\n') + 1, lineEnd(config, keyEnd)}
		if node.Kind != unstable.KeyValue {
			table = key
			all = append(all, statement{table: table, lines: lines})
			continue
		}
		end := int(node.Raw.Offset + node.Raw.Length)
		lines.end = lineEnd(config, end)
		value := span{end - len(bytes.TrimLeft(config[keyEnd:end], " \t=")), end}
		all = append(all, statement{table: table, key: key, lines: lines, value: value})
	}
	return all
}

func lineEnd(config []byte, from int) int {
	if length := bytes.IndexAny(config[from:], "\r\n"); length >= 0 {
		return from + length
	}
	return len(config)
}

// serverValues locates the values under a server's own [header].
func serverValues(config []byte, serverName string) map[string]span {
	values := map[string]span{}
	for _, s := range statements(config) {
		if s.key != nil && slices.Equal(s.table, []string{tomlServersKey, serverName}) {
			values[strings.Join(s.key, ".")] = s.value
		}
	}
	return values
}

// setKey replaces a value in a server's table, or adds it on the line after the command.
func setKey(config []byte, serverName, key, value string) []byte {
	values := serverValues(config, serverName)
	if old, found := values[key]; found {
		return slices.Concat(config[:old.start], []byte(value), config[old.end:])
	}
	at := lineEnd(config, values["command"].end)
	return slices.Concat(config[:at], []byte(newlineOf(config)+key+" = "+value), config[at:])
}

// removeKey deletes the lines that define a key or anything within it, and
// one blank line above each such header. Comments on lines of their own stay.
func removeKey(config []byte, key ...string) []byte {
	for _, s := range slices.Backward(statements(config)) {
		whole := slices.Concat(s.table, s.key)
		if len(whole) < len(key) || !slices.Equal(whole[:len(key)], key) {
			continue
		}
		// A line takes the break before it along, so that the file ends as it did.
		before := trimLineBreak(config[:s.lines.start])
		after := config[s.lines.end:]
		if s.key == nil {
			before = trimLineBreak(before)
		}
		if s.lines.start == 0 {
			after = bytes.TrimPrefix(bytes.TrimPrefix(after, []byte("\r")), []byte("\n"))
		}
		config = slices.Concat(before, after)
	}
	return config
}

func trimLineBreak(text []byte) []byte {
	return bytes.TrimSuffix(bytes.TrimSuffix(text, []byte("\n")), []byte("\r"))
}

func withoutMark(config []byte) []byte { return bytes.TrimPrefix(config, []byte("\uFEFF")) }

// newlineOf returns the file's last line break, since a file may mix both kinds.
func newlineOf(config []byte) string {
	if bytes.HasSuffix(config[:bytes.LastIndexByte(config, '\n')+1], []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}

// extendArray puts the new items first, which is right whatever comments or commas the old array ends with.
func extendArray(config []byte, old span, items []string, hasItems bool) string {
	if !hasItems || old.end == 0 {
		return "[" + tomlStrings(items...) + "]"
	}
	return "[" + tomlStrings(items...) + ", " + string(config[old.start+1:old.end])
}

// tomlStrings writes JSON's strings, which TOML accepts too, but for a bare DEL.
func tomlStrings(items ...string) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		encoded, _ := json.Marshal(item)
		quoted[i] = strings.ReplaceAll(string(encoded), "\x7f", `\u007F`)
	}
	return strings.Join(quoted, ", ")
}
