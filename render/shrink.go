package render

import (
	"mcp-recover/internal/text"
)

type fieldKind int

const (
	textField fieldKind = iota
	listField
	identifierField
	fieldKinds
)

func (f field) kind() fieldKind {
	switch {
	case f.isList():
		return listField
	case f.whole:
		return identifierField
	}
	return textField
}

// shrinkSteps are tried in order. Each applies while a field of its kind is longer than its floor.
var shrinkSteps = []struct {
	kind  fieldKind
	floor int
}{
	{textField, 240},
	{listField, 3},
	{textField, 100},
	{identifierField, 300},
	{listField, 1},
	{textField, 40},
	{identifierField, 60},
	{textField, 12},
	{identifierField, 8},
	{textField, 6},
}

// shrinkLargest is the last resort that makes every budget reachable. It takes a third off
// the largest field and returns its name, or nothing if no field can shrink. While the result
// is several times too large, it also shrinks the fields that would be next, to save rounds.
func shrinkLargest(root field, capacity int) (names []string) {
	var longest [fieldKinds]int
	walk(root, func(f field) bool {
		if f.name != "truncated" {
			longest[f.kind()] = max(longest[f.kind()], f.value.Len())
		}
		return true
	})
	for _, step := range shrinkSteps {
		length := longest[step.kind]
		if length <= step.floor {
			continue
		}
		if exceeds(root, 3*capacity) {
			return shrinkOver(root, step.kind, max(length*2/3, step.floor), true)
		}
		return shrinkOver(root, step.kind, length-1, false)
	}
	return nil
}

// shrinkOver takes a third off the first, or every, field of a kind that is longer than length.
func shrinkOver(root field, kind fieldKind, length int, every bool) (names []string) {
	walk(root, func(f field) bool {
		if f.kind() != kind || f.name == "truncated" || f.value.Len() <= length {
			return true
		}
		if kept := f.value.Len() * 2 / 3; f.isList() {
			f.value.SetLen(kept)
		} else {
			f.value.SetString(text.Shorten(f.value.String(), kept))
		}
		names = append(names, f.name)
		return every
	})
	return names
}
