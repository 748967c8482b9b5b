package install

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"mcp-recover/render"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// A TOML file is read and edited as the JSON that it stands for. What an edit changes there is then changed in the text.

func parseTOML(config []byte) (node, error) {
	var settings any
	if err := toml.Unmarshal(bytes.TrimPrefix(config, []byte(byteOrderMark)), &settings); err != nil {
		if located, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := located.Position()
			return node{}, fmt.Errorf("it is not valid at line %d (%w)", line, err)
		}
		return node{}, fmt.Errorf("it is not valid (%w)", err)
	}
	encoded, _ := json.Marshal(withFloatsAsText(settings)) // Nothing else can fail.
	return parseJSON(encoded, false)
}

// withFloatsAsText allows for inf and nan, which JSON lacks. No edit reads or sets a number.
func withFloatsAsText(value any) any {
	switch value := value.(type) {
	case float64:
		return fmt.Sprint(value)
	case []any:
		return append([]any{}, render.Each(value, withFloatsAsText)...)
	case map[string]any:
		for key, member := range value {
			value[key] = withFloatsAsText(member)
		}
	}
	return value
}

// editTOML can set strings and lists of them, and remove anything. It returns the file only if that reads back as wanted.
func editTOML(config []byte, change func(root node)) ([]byte, error) {
	before, err := parseTOML(config)
	if err != nil {
		return nil, err
	}
	after, _ := parseTOML(config) // as before
	if change(after); after.doc.err != nil {
		return nil, after.doc.err
	}
	body := bytes.TrimPrefix(config, []byte(byteOrderMark))
	mark := config[:len(config)-len(body)]
	for _, keys := range differences(nil, before, after) {
		if value := after.Get(keys...); value.Exists() {
			body = setKey(body, keys, before.Get(keys...), value)
		} else {
			body = removeKey(body, keys)
		}
	}
	if readBack, err := parseTOML(body); err != nil || len(differences(nil, readBack, after)) > 0 {
		return nil, errors.New("its servers are laid out in a way that cannot be edited")
	}
	return slices.Concat(mark, body), nil
}

// differences returns the keys that lead to each value that is new, changed or gone.
func differences(keys []string, before, after node) (found [][]string) {
	if before.Equal(after) {
		return nil
	}
	if !after.IsObject() {
		return [][]string{keys}
	}
	for _, key := range append(after.Keys(), missing(after.Keys(), before.Keys())...) {
		found = append(found, differences(append(slices.Clip(keys), key), before.Get(key), after.Get(key))...)
	}
	return found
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

func statements(config []byte) (all []statement) {
	var parser unstable.Parser
	parser.Reset(config)
	var table []string
	for parser.NextExpression() {
		expression := parser.Expression()
		var key []string
		keyEnd := 0
		for parts := expression.Key(); parts.Next(); {
			key = append(key, string(parts.Node().Data))
			keyEnd = int(parts.Node().Raw.Offset + parts.Node().Raw.Length)
		}
		end := int(expression.Raw.Offset + expression.Raw.Length)
		if expression.Kind != unstable.KeyValue {
			table, key, end = key, nil, keyEnd
		}
		lines := span{bytes.LastIndexByte(config[:keyEnd], '\n') + 1, len(config)}
		if rest := bytes.IndexAny(config[end:], "\r\n"); rest >= 0 {
			lines.end = end + rest
		}
		all = append(all, statement{table, key, lines, span{end - len(bytes.TrimLeft(config[keyEnd:end], " \t=")), end}})
	}
	return all
}

// setKey replaces a value, or adds it as the last line of its table. A new table goes at
// the end, after a blank line. The file goes on ending with a line break or without one.
func setKey(config []byte, keys []string, old, value node) []byte {
	table, key := keys[:len(keys)-1], keys[len(keys)-1]
	tableEnd := -1
	for _, s := range statements(config) {
		if s.key != nil && slices.Equal(slices.Concat(s.table, s.key), keys) {
			return slices.Concat(config[:s.value.start], []byte(tomlValue(value, old, config[s.value.start:s.value.end])), config[s.value.end:])
		}
		if slices.Equal(s.table, table) {
			tableEnd = s.lines.end
		}
	}
	newline := "\n"
	if bytes.HasSuffix(config[:bytes.LastIndexByte(config, '\n')+1], []byte("\r\n")) { // the last, since a file may mix both kinds
		newline = "\r\n"
	}
	added := newline + key + " = " + tomlValue(value, node{}, nil)
	if tableEnd < 0 {
		tableEnd = len(trimLineBreak(config))
		added = "[" + strings.Join(table, ".") + "]" + added
		if len(config) == 0 {
			return []byte(added + newline)
		}
		added = newline + newline + added
	}
	return slices.Concat(config[:tableEnd], []byte(added), config[tableEnd:])
}

// tomlValue keeps the text of an old list that the value ends with, whatever comments and commas that has.
func tomlValue(value, old node, oldText []byte) string {
	if !value.IsArray() {
		return tomlStrings(value.Text())
	}
	kept := old.Items()
	if added := len(value.Items()) - len(kept); len(kept) > 0 && added > 0 && slices.EqualFunc(value.Items()[added:], kept, node.Equal) {
		return "[" + tomlStrings(value.Texts()[:added]...) + ", " + string(oldText[1:])
	}
	return "[" + tomlStrings(value.Texts()...) + "]"
}

// removeKey deletes the lines that define a key or anything within it, and
// one blank line above each such header. Comments on lines of their own stay.
func removeKey(config []byte, keys []string) []byte {
	for _, s := range slices.Backward(statements(config)) {
		if whole := slices.Concat(s.table, s.key); len(whole) < len(keys) || !slices.Equal(whole[:len(keys)], keys) {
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

// tomlStrings writes JSON's strings, which TOML accepts too, but for a bare DEL.
func tomlStrings(items ...string) string {
	return strings.Join(render.Each(items, func(item string) string {
		encoded, _ := json.Marshal(item) // A string always encodes.
		return strings.ReplaceAll(string(encoded), "\x7f", `\u007F`)
	}), ", ")
}
