// Package render is the one way out: it redacts a result, fits it to a token
// budget, and writes it as JSON or Markdown.
package render

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"mcp-recover/evidence/excerpt"
	"mcp-recover/schemas"
)

// A Cut is one way to shrink a result. Fit repeats Apply until the result fits
// or Apply reports that it changed nothing, and lists Name under `truncated`.
type Cut struct {
	Name  string
	Apply func() bool
}

// Fit redacts every string in result and then shrinks it to budget: by the
// given cuts in order, and after them by shortening whatever is longest.
func Fit(result schemas.Result, budget int, cuts ...Cut) {
	RedactAll(result)
	over := func() bool { return !fits(JSON(result), budget) }
	tooLong := over()
	for _, cut := range cuts {
		for tooLong && cut.Apply() {
			noteCut(result.Footer(), cut.Name)
			tooLong = over()
		}
	}
	for ; tooLong; tooLong = over() {
		name, ok := shrinkLargest(field{value: reflect.ValueOf(result)})
		if !ok {
			return
		}
		noteCut(result.Footer(), name)
	}
}

// RedactAll is Fit for a result that has no budget.
func RedactAll(result schemas.Result) { rewrite(result, Redact) }

func rewrite(result schemas.Result, change func(string) string) {
	walk(field{value: reflect.ValueOf(result)}, func(f field) {
		if f.value.Kind() == reflect.String {
			f.value.SetString(change(f.value.String()))
		}
	})
}

// JSON returns a result as compact JSON.
func JSON(result schemas.Result) []byte { return compact(result) }

func compact[T any](value T) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // results hold only strings, numbers, booleans and lists
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}

func fits(encoded []byte, budget int) bool {
	return (len(encoded)+3)/4 <= budget && Tokens(encoded) <= budget
}

// maxCutNames keeps the list of cuts from eating a small budget.
const maxCutNames = 8

func noteCut(notes *schemas.Notes, name string) {
	switch {
	case name == "" || slices.Contains(notes.Truncated, name):
	case len(notes.Truncated) < maxCutNames:
		notes.Truncated = append(notes.Truncated, name)
	default:
		notes.Truncated[len(notes.Truncated)-1] = "and more"
	}
}

// shrinkLargest is the last resort that makes every budget reachable.
func shrinkLargest(root field) (name string, ok bool) {
	var text, list, identifier field
	walk(root, func(f field) {
		largest := &text
		if f.value.Kind() == reflect.Slice {
			largest = &list
		} else if f.whole {
			largest = &identifier
		}
		if f.name != "truncated" && length(f) > length(*largest) {
			*largest = f
		}
	})
	for _, step := range []struct {
		target field
		floor  int
	}{{text, 240}, {list, 3}, {text, 100}, {identifier, 300}, {list, 1}, {text, 40}, {identifier, 60}, {text, 12}, {identifier, 8}, {text, 6}} {
		if size := length(step.target); size > step.floor {
			if step.target.value.Kind() == reflect.Slice {
				step.target.value.SetLen(size * 2 / 3)
			} else {
				step.target.value.SetString(shorten(step.target.value.String(), size*2/3))
			}
			return step.target.name, true
		}
	}
	return "", false
}

func length(f field) int {
	if !f.value.IsValid() {
		return 0
	}
	return f.value.Len()
}

// shorten clips redacted text to at most limit bytes, inside a word if it must.
func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	end := max(limit-len(excerpt.Mark), 0)
	if clipped := excerpt.Clip(text, end); len(clipped) > limit/2 {
		return clipped
	}
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return strings.TrimSpace(text[:end]) + excerpt.Mark
}
