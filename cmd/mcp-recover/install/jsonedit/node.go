package jsonedit

import (
	"fmt"
	"slices"

	"github.com/tailscale/hujson"
)

// A Node is a value in a Document, or the lack of one: reading a missing node
// gives zero values. Adding to or removing from its parent makes it stale.
type Node struct {
	doc   *Document
	value *hujson.Value
	depth int
}

func (n Node) child(value *hujson.Value) Node {
	return Node{doc: n.doc, value: value, depth: n.depth + 1}
}

func (n Node) is(kind hujson.Kind) bool { return n.value != nil && n.value.Value.Kind() == kind }

// Exists is false for a missing node and for null.
func (n Node) Exists() bool { return n.value != nil && !n.is('n') }

// IsObject reports whether the node is an object.
func (n Node) IsObject() bool { return n.is('{') }

// IsArray reports whether the node is an array.
func (n Node) IsArray() bool { return n.is('[') }

// Is reports whether the node is a literal that is written so, such as true.
func (n Node) Is(literal string) bool {
	if n.value == nil {
		return false
	}
	written, ok := n.value.Value.(hujson.Literal)
	return ok && string(written) == literal
}

// Text returns a string's content, and "" for anything else.
func (n Node) Text() string {
	if !n.is('"') {
		return ""
	}
	return n.value.Value.(hujson.Literal).String()
}

// Keys returns an object's keys in their order.
func (n Node) Keys() []string {
	if !n.IsObject() {
		return nil
	}
	var keys []string
	for _, member := range n.value.Value.(*hujson.Object).Members {
		keys = append(keys, member.Name.Value.(hujson.Literal).String())
	}
	return keys
}

// Items returns an array's elements.
func (n Node) Items() []Node {
	if !n.IsArray() {
		return nil
	}
	elements := n.value.Value.(*hujson.Array).Elements
	items := make([]Node, len(elements))
	for i := range elements {
		items[i] = n.child(&elements[i])
	}
	return items
}

// Texts returns the Text of each of an array's elements.
func (n Node) Texts() []string {
	var texts []string
	for _, item := range n.Items() {
		texts = append(texts, item.Text())
	}
	return texts
}

// Get follows keys through objects. As in JavaScript, the last duplicate of a key counts.
func (n Node) Get(keys ...string) Node {
	for _, key := range keys {
		at := n.lastIndex(key)
		if at < 0 {
			return Node{}
		}
		n = n.child(&n.value.Value.(*hujson.Object).Members[at].Value)
	}
	return n
}

func (n Node) lastIndex(key string) int {
	for i, name := range slices.Backward(n.Keys()) {
		if name == key {
			return i
		}
	}
	return -1
}

// Object is Get on an object, which creates the objects that are missing.
func (n Node) Object(keys ...string) (Node, error) {
	for _, key := range keys {
		if !n.Get(key).Exists() {
			n.Set(key, struct{}{})
		}
		n = n.Get(key)
		if !n.IsObject() {
			return Node{}, fmt.Errorf("%q is not an object", key)
		}
	}
	return n, nil
}

// Array is like Object, but the last key holds an array.
func (n Node) Array(keys ...string) (Node, error) {
	key := keys[len(keys)-1]
	parent, err := n.Object(keys[:len(keys)-1]...)
	if err != nil {
		return Node{}, err
	}
	if !parent.Get(key).Exists() {
		parent.Set(key, []string{})
	}
	if !parent.Get(key).IsArray() {
		return Node{}, fmt.Errorf("%q is not an array", key)
	}
	return parent.Get(key), nil
}

// Replace gives an existing node new content.
func (n Node) Replace(content any) { n.value.Value = n.doc.encode(content, n.depth, false) }

// Set puts content under a key of an object. A new key goes last.
func (n Node) Set(key string, content any) {
	if old := n.Get(key); old.value != nil {
		old.Replace(content)
		return
	}
	object := n.value.Value.(*hujson.Object)
	lead, value := n.makeRoom(content)
	value.BeforeExtra = hujson.Extra(" ")
	name := hujson.Value{BeforeExtra: lead, Value: hujson.String(key)}
	object.Members = append(object.Members, hujson.ObjectMember{Name: name, Value: value})
}

// Append adds content to the end of an array.
func (n Node) Append(content any) {
	array := n.value.Value.(*hujson.Array)
	lead, value := n.makeRoom(content)
	value.BeforeExtra = lead
	array.Elements = append(array.Elements, value)
}

// Remove takes a key out of an object, with all of its duplicates.
func (n Node) Remove(key string) {
	for at := n.lastIndex(key); at >= 0; at = n.lastIndex(key) {
		n.RemoveAt(at)
	}
}

// RemoveAt takes an item out of an array or an object, and keeps the comments around it.
func (n Node) RemoveAt(index int) {
	n.closeGap(index)
	switch container := n.value.Value.(type) {
	case *hujson.Object:
		container.Members = slices.Delete(container.Members, index, index+1)
	case *hujson.Array:
		container.Elements = slices.Delete(container.Elements, index, index+1)
	}
}

// IsEmpty is true of an object or array that holds nothing, not even a comment.
func (n Node) IsEmpty() bool {
	items, closing := n.layout()
	return closing != nil && len(items) == 0 && isBlank(string(*closing))
}

// Prune removes what keys lead to if it is empty, and then likewise each object on the way there.
func (n Node) Prune(keys ...string) {
	for last := len(keys) - 1; last >= 0 && n.Get(keys[:last+1]...).IsEmpty(); last-- {
		parent := n.Get(keys[:last]...)
		parent.RemoveAt(parent.lastIndex(keys[last]))
	}
}
