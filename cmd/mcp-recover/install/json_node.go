package install

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tailscale/hujson"

	"mcp-recover/render"
)

// A node is a value in a document, or the lack of one: reading a missing node
// gives zero values. Adding to or removing from its parent makes it stale.
type node struct {
	doc   *document
	value *hujson.Value
	depth int
}

func (n node) is(kind hujson.Kind) bool { return n.value != nil && n.value.Value.Kind() == kind }

// Exists is false for a missing node and for null.
func (n node) Exists() bool { return n.value != nil && !n.is('n') }

func (n node) IsObject() bool { return n.is('{') }

func (n node) IsArray() bool { return n.is('[') }

// MarshalJSON returns the value as it is written.
func (n node) MarshalJSON() ([]byte, error) {
	if n.value == nil {
		return []byte("null"), nil
	}
	return hujson.Value{Value: n.value.Value}.Pack(), nil
}

// Is reports whether the node is a literal that is written so, such as true.
func (n node) Is(literal string) bool {
	written, _ := n.MarshalJSON()
	return string(written) == literal
}

// Equal disregards the layout. It is for values without comments.
func (n node) Equal(other node) bool {
	a, _ := json.Marshal(n)
	b, _ := json.Marshal(other)
	return bytes.Equal(a, b)
}

// Text returns a string's content, and "" for anything else.
func (n node) Text() string {
	if !n.is('"') {
		return ""
	}
	return n.value.Value.(hujson.Literal).String()
}

func (n node) members() []hujson.ObjectMember {
	if !n.IsObject() {
		return nil
	}
	return n.value.Value.(*hujson.Object).Members
}

// Keys returns an object's keys in their order.
func (n node) Keys() []string {
	return render.Each(n.members(), func(member hujson.ObjectMember) string { return member.Name.Value.(hujson.Literal).String() })
}

// Items returns an array's elements.
func (n node) Items() (items []node) {
	if n.IsArray() {
		elements := n.value.Value.(*hujson.Array).Elements
		for i := range elements {
			items = append(items, node{n.doc, &elements[i], n.depth + 1})
		}
	}
	return items
}

// Texts returns the Text of each of an array's elements.
func (n node) Texts() []string { return render.Each(n.Items(), node.Text) }

// Get follows keys through objects.
func (n node) Get(keys ...string) node {
	for _, key := range keys {
		at := n.lastIndex(key)
		if at < 0 {
			return node{}
		}
		n = node{n.doc, &n.members()[at].Value, n.depth + 1}
	}
	return n
}

// lastIndex finds a key. As in JavaScript, its last duplicate counts.
func (n node) lastIndex(key string) int {
	for i, name := range slices.Backward(n.Keys()) {
		if name == key {
			return i
		}
	}
	return -1
}

// Object is Get for an object, which creates the objects that are missing.
func (n node) Object(keys ...string) node {
	for _, key := range keys {
		n = n.container(key, &hujson.Object{}, "an object")
	}
	return n
}

// Array is like Object, but the last key holds an array.
func (n node) Array(keys ...string) node {
	return n.Object(keys[:len(keys)-1]...).container(keys[len(keys)-1], &hujson.Array{}, "an array")
}

// container fails the edit if a key holds another kind of value, and returns one that is not in the document.
func (n node) container(key string, empty hujson.ValueTrimmed, kind string) node {
	fresh := node{n.doc, &hujson.Value{Value: empty}, 0}
	if !n.Get(key).Exists() {
		n.Set(key, fresh)
	}
	if found := n.Get(key); found.is(empty.Kind()) {
		return found
	}
	n.doc.err = cmp.Or(n.doc.err, fmt.Errorf("%q is not %s", key, kind))
	return fresh
}

// Set puts content under a key of an object. A new key goes last.
func (n node) Set(key string, content any) {
	if old := n.Get(key); old.value != nil {
		old.value.Value = n.doc.encode(content, old.depth, false)
		return
	}
	object := n.value.Value.(*hujson.Object)
	lead, value := n.makeRoom(content)
	value.BeforeExtra = hujson.Extra(" ")
	name := hujson.Value{BeforeExtra: lead, Value: hujson.String(key)}
	object.Members = append(object.Members, hujson.ObjectMember{Name: name, Value: value})
}

// Append adds content to the end of an array.
func (n node) Append(content any) {
	array := n.value.Value.(*hujson.Array)
	lead, value := n.makeRoom(content)
	value.BeforeExtra = lead
	array.Elements = append(array.Elements, value)
}

// Remove takes a key out of an object, with all of its duplicates.
func (n node) Remove(key string) {
	for at := n.lastIndex(key); at >= 0; at = n.lastIndex(key) {
		n.RemoveAt(at)
	}
}

// RemoveAt takes an item out of an array or an object, and keeps the comments around it.
func (n node) RemoveAt(index int) {
	n.closeGap(index)
	switch container := n.value.Value.(type) {
	case *hujson.Object:
		container.Members = slices.Delete(container.Members, index, index+1)
	case *hujson.Array:
		container.Elements = slices.Delete(container.Elements, index, index+1)
	}
}

// IsEmpty is true of an object or array that holds nothing, not even a comment.
func (n node) IsEmpty() bool {
	items, closing := n.layout()
	return closing != nil && len(items) == 0 && isBlank(string(*closing))
}

// Prune removes what keys lead to if it is empty, and then likewise each object on the way there.
func (n node) Prune(keys ...string) {
	for last := len(keys) - 1; last >= 0 && n.Get(keys[:last+1]...).IsEmpty(); last-- {
		parent := n.Get(keys[:last]...)
		parent.RemoveAt(parent.lastIndex(keys[last]))
	}
}
