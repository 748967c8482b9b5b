// Package jsonedit changes a JSON file, with or without comments, and leaves
// every other byte as it was. Removing what was added restores the file.
package jsonedit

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

// A Document is a file that holds one JSON object.
type Document struct {
	root    hujson.Value
	prefix  string // a byte order mark
	indent  string // of one level
	newline string
}

// Parse reads a file's content. An empty file counts as an empty object.
// An error is a clause about the file, such as "it is not a JSON object".
func Parse(content []byte, allowComments bool) (*Document, error) {
	doc := &Document{newline: "\n"}
	content, marked := bytes.CutPrefix(content, []byte(byteOrderMark))
	if marked {
		doc.prefix = byteOrderMark
	}
	if len(bytes.TrimSpace(content)) == 0 {
		content = []byte("{}\n")
	}
	if crlf := bytes.Count(content, []byte("\r\n")); crlf > 0 && crlf == bytes.Count(content, []byte("\n")) {
		doc.newline = "\r\n"
		content = bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))
	}
	root, err := parseValue(content, allowComments)
	if err != nil {
		return nil, fmt.Errorf("it is not valid JSON (%s)", strings.TrimPrefix(err.Error(), "hujson: "))
	}
	object, isObject := root.Value.(*hujson.Object)
	if !isObject {
		return nil, errors.New("it is not a JSON object")
	}
	doc.root = root
	doc.indent = indentOf(object)
	return doc, nil
}

func parseValue(content []byte, allowComments bool) (hujson.Value, error) {
	if !allowComments {
		if err := json.Unmarshal(content, new(json.RawMessage)); err != nil {
			return hujson.Value{}, err
		}
	}
	return files.ParseJSONC(content)
}

func indentOf(root *hujson.Object) string {
	if len(root.Members) > 0 {
		if _, lineStart := splitLineStart(string(root.Members[0].Name.BeforeExtra)); lineStart != "" {
			return lineStart[1:]
		}
	}
	return "  "
}

// Root returns the outermost object.
func (d *Document) Root() Node { return Node{doc: d, value: &d.root} }

// Bytes returns the file's content.
func (d *Document) Bytes() []byte {
	return append([]byte(d.prefix), bytes.ReplaceAll(d.root.Pack(), []byte("\n"), []byte(d.newline))...)
}

// lineStart is a line break and the indentation of a place that is depth levels deep.
func (d *Document) lineStart(depth int) string { return "\n" + strings.Repeat(d.indent, depth) }

// encode lays content out for a place at depth, or on one line.
func (d *Document) encode(content any, depth int, oneLine bool) hujson.ValueTrimmed {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if !oneLine {
		encoder.SetIndent(strings.Repeat(d.indent, depth), d.indent)
	}
	// Callers pass strings and structs of them, which always encode.
	_ = encoder.Encode(content)
	value, _ := hujson.Parse(out.Bytes())
	return value.Value
}
