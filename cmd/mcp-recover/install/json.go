package install

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tailscale/hujson"

	"mcp-recover/internal/files"
)

const byteOrderMark = "\uFEFF"

// A document is a file that holds one JSON object, with or without comments. An edit
// leaves every other byte as it was, and removing what was added restores the file.
type document struct {
	root    hujson.Value
	prefix  string // a byte order mark
	indent  string // of one level
	newline string
	err     error // of the first edit that found another kind of value in its way
}

// parseJSON returns a file's outermost object. An empty file counts as an empty one.
// An error is a clause about the file, such as "it is not a JSON object".
func parseJSON(config []byte, allowComments bool) (node, error) {
	content := bytes.TrimPrefix(config, []byte(byteOrderMark))
	doc := &document{prefix: string(config[:len(config)-len(content)]), indent: "  ", newline: "\n"}
	if len(bytes.TrimSpace(content)) == 0 {
		content = []byte("{}\n")
	}
	if crlf := bytes.Count(content, []byte("\r\n")); crlf > 0 && crlf == bytes.Count(content, []byte("\n")) {
		doc.newline = "\r\n"
		content = bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))
	}
	var err error
	if !allowComments {
		err = json.Unmarshal(content, new(json.RawMessage))
	}
	if err == nil {
		doc.root, err = files.ParseJSONC(content)
	}
	if err != nil {
		return node{}, fmt.Errorf("it is not valid JSON (%s)", strings.TrimPrefix(err.Error(), "hujson: "))
	}
	root := node{doc: doc, value: &doc.root}
	if !root.IsObject() {
		return node{}, errors.New("it is not a JSON object")
	}
	if members := root.members(); len(members) > 0 {
		if _, lineStart := splitLineStart(string(members[0].Name.BeforeExtra)); lineStart != "" {
			doc.indent = lineStart[1:]
		}
	}
	return root, nil
}

// editJSON applies change to a file's content. Content that it does not change comes back as it was.
func editJSON(config []byte, allowComments bool, change func(root node)) ([]byte, error) {
	root, err := parseJSON(config, allowComments)
	if err != nil {
		return nil, err
	}
	doc := root.doc
	before := doc.root.Pack()
	change(root)
	after := doc.root.Pack()
	if bytes.Equal(before, after) || doc.err != nil {
		return config, doc.err
	}
	return append([]byte(doc.prefix), bytes.ReplaceAll(after, []byte("\n"), []byte(doc.newline))...), nil
}

// lineStart is a line break and the indentation of a place that is depth levels deep.
func (d *document) lineStart(depth int) string { return "\n" + strings.Repeat(d.indent, depth) }

// encode lays content out for a place at depth, or on one line.
func (d *document) encode(content any, depth int, oneLine bool) hujson.ValueTrimmed {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if !oneLine {
		encoder.SetIndent(strings.Repeat(d.indent, depth), d.indent)
	}
	// Callers pass strings, nodes, and lists and structs of them, which always encode.
	_ = encoder.Encode(content)
	value, _ := hujson.Parse(out.Bytes())
	return value.Value
}
