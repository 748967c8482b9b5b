package install

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

const byteOrderMark = "\uFEFF"

// A document is a JSON object that can be edited while every other byte stays as it was.
type document struct {
	root    hujson.Value
	prefix  string
	indent  string
	newline string
}

func parseJSON(config []byte, comments bool) (*document, error) {
	doc := &document{indent: "  ", newline: "\n"}
	if rest, marked := bytes.CutPrefix(config, []byte(byteOrderMark)); marked {
		doc.prefix, config = byteOrderMark, rest
	}
	if len(bytes.TrimSpace(config)) == 0 {
		config = []byte("{}\n")
	}
	if crlf := bytes.Count(config, []byte("\r\n")); crlf > 0 && crlf == bytes.Count(config, []byte("\n")) {
		doc.newline, config = "\r\n", bytes.ReplaceAll(config, []byte("\r\n"), []byte("\n"))
	}
	// encoding/json refuses deep nesting, which would exhaust hujson's stack.
	if err := json.Unmarshal(config, new(json.RawMessage)); err != nil && (!comments || nestsTooDeep(config)) {
		return nil, fmt.Errorf("it is not valid JSON (%w)", err)
	}
	var err error
	if doc.root, err = hujson.Parse(bytes.Clone(config)); err != nil {
		return nil, fmt.Errorf("it is not valid JSON (%s)", strings.TrimPrefix(err.Error(), "hujson: "))
	}
	object, isObject := doc.root.Value.(*hujson.Object)
	if !isObject {
		return nil, errors.New("it is not a JSON object")
	}
	if len(object.Members) > 0 {
		if lead := string(object.Members[0].Name.BeforeExtra); strings.Contains(lead, "\n") {
			lead = lead[strings.LastIndex(lead, "\n")+1:]
			doc.indent = lead[:len(lead)-len(strings.TrimLeft(lead, " \t"))]
		}
	}
	return doc, nil
}

// nestsTooDeep bounds the depth from above, by counting every opening bracket.
func nestsTooDeep(config []byte) bool {
	return bytes.Count(config, []byte("["))+bytes.Count(config, []byte("{")) > 100_000
}

func decodeJSON[T any](config []byte, comments bool, into *T) error {
	doc, err := parseJSON(config, comments)
	if err != nil {
		return err
	}
	doc.root.Standardize()
	err = json.Unmarshal(doc.root.Pack(), into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%q holds an unexpected %s", wrong.Field, wrong.Value)
	}
	return err
}

func (d *document) bytes() []byte {
	return append([]byte(d.prefix), bytes.ReplaceAll(d.root.Pack(), []byte("\n"), []byte(d.newline))...)
}

// member returns the value under key, or nil. As in JavaScript, the last duplicate counts.
func member(parent *hujson.Value, key string) *hujson.Value {
	if parent == nil {
		return nil
	}
	if object, ok := parent.Value.(*hujson.Object); ok {
		for i, m := range slices.Backward(object.Members) {
			if text(&m.Name) == key {
				return &object.Members[i].Value
			}
		}
	}
	return nil
}

// text returns a string's content, and "" for anything else.
func text(value *hujson.Value) string {
	if value == nil || value.Value.Kind() != '"' {
		return ""
	}
	return value.Value.(hujson.Literal).String()
}

// elements returns an array's content, and nil for anything else.
func elements(value *hujson.Value) []hujson.Value {
	if value == nil || value.Value.Kind() != '[' {
		return nil
	}
	return value.Value.(*hujson.Array).Elements
}

func (d *document) lineAt(depth int) hujson.Extra {
	return hujson.Extra("\n" + strings.Repeat(d.indent, depth))
}

// encode lays content out for a place that is depth levels inside the document.
func (d *document) encode(content any, depth int) hujson.ValueTrimmed {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(strings.Repeat(d.indent, depth), d.indent)
	// Callers pass strings and structs of them, which always encode.
	_ = encoder.Encode(content)
	value, _ := hujson.Parse(out.Bytes())
	return value.Value
}

// set puts content under key in an object whose members are at depth, and returns its place.
func (d *document) set(parent *hujson.Value, depth int, key string, content any) *hujson.Value {
	if member(parent, key) == nil {
		object := parent.Value.(*hujson.Object)
		if len(object.Members) == 0 && len(object.AfterExtra) == 0 {
			object.AfterExtra = d.lineAt(depth - 1)
		}
		object.Members = append(object.Members, hujson.ObjectMember{
			Name:  hujson.Value{BeforeExtra: d.lineAt(depth), Value: hujson.String(key)},
			Value: hujson.Value{BeforeExtra: hujson.Extra(" ")},
		})
	}
	place := member(parent, key)
	place.Value = d.encode(content, depth)
	return place
}

// push appends content to an array whose elements are at depth.
func (d *document) push(parent *hujson.Value, depth int, content any) {
	array := parent.Value.(*hujson.Array)
	if len(array.Elements) == 0 && len(array.AfterExtra) == 0 {
		array.AfterExtra = d.lineAt(depth - 1)
	}
	array.Elements = append(array.Elements, hujson.Value{BeforeExtra: d.lineAt(depth), Value: d.encode(content, depth)})
}

// drop removes a member or an element, keeps its neighbours' comments, and reports whether parent is now empty.
func drop(parent *hujson.Value, key string) (emptied bool, err error) {
	pointer := hujson.String("/" + strings.NewReplacer("~", "~0", "/", "~1").Replace(key))
	if err := parent.Patch(fmt.Appendf(nil, `[{"op": "remove", "path": %s}]`, []byte(pointer))); err != nil {
		return false, err
	}
	object, isObject := parent.Value.(*hujson.Object)
	if !isObject {
		return len(elements(parent)) == 0, nil
	}
	if len(object.Members) == 0 && len(bytes.TrimSpace(object.AfterExtra)) == 0 {
		object.AfterExtra = nil
	}
	return len(object.Members) == 0, nil
}
