// Package render is the one way out: it words what the collectors found, redacts
// it, fits it to a token budget, and writes it as JSON, Markdown or a prompt.
package render

import (
	"bytes"
	"encoding/json"
	"math"
	"reflect"
	"slices"

	"mcp-recover/internal/redact"
	"mcp-recover/schemas"
)

// bytesPerToken is the most bytes that a token of the budget pays for.
const bytesPerToken = 4

// A Cut is one way to shrink a result. Fit repeats Apply until the result fits
// or Apply reports that it changed nothing, and lists Name under `truncated`.
type Cut struct {
	Name  string
	Apply func() bool
}

// Fit redacts every string in result and then shrinks it to budget: by the
// given cuts in order, and after them by shortening whatever is longest.
// A text or a list far beyond the budget loses its middle before any of that.
func Fit(result schemas.Result, budget int, cuts ...Cut) {
	fitWith(result, conversation{}, budget, cuts)
}

// fitWith also chooses a thread's conversation, to fill what the other fields leave.
func fitWith(result schemas.Result, talk conversation, budget int, cuts []Cut) {
	root := rootField(result)
	for _, name := range redactReachable(root, budget) {
		noteCut(result.Footer(), name)
	}
	if talk.draft != nil {
		talk.fill(result, budget, cuts)
	}
	shrink(result, budget, cuts)
	for isOver(result, budget) {
		names := shrinkLargest(root, capacity(budget))
		if len(names) == 0 {
			return
		}
		for _, name := range names {
			noteCut(result.Footer(), name)
		}
	}
}

// shrink applies cuts, in order, until the result is within budget.
func shrink(result schemas.Result, budget int, cuts []Cut) {
	over := isOver(result, budget)
	for _, cut := range cuts {
		for over && cut.Apply() {
			noteCut(result.Footer(), cut.Name)
			over = isOver(result, budget)
		}
	}
}

func isOver(result schemas.Result, budget int) bool {
	return exceeds(rootField(result), capacity(budget)) || !fits(JSON(result), budget)
}

// capacity is the most bytes that a budget allows.
func capacity(budget int) int {
	const largest = math.MaxInt32 / 16 // so that multiples of it do not overflow
	return bytesPerToken * min(max(budget, 0), largest)
}

// redactReachable redacts what could reach the result, and drops the rest. It keeps
// more of both ends than the budget holds, so a cut may still choose either.
// It returns the names of the lists that lost items.
func redactReachable(root field, budget int) (trimmed []string) {
	// A tiny budget must not take a cut's own choice from it.
	budget = max(budget, schemas.MinTokens)
	maxItems := capacity(budget) / bytesPerToken // an item takes a token at least
	walk(root, func(f field) bool {
		length := f.value.Len()
		switch {
		case !f.isList():
			f.value.SetString(redact.Ends(f.value.String(), capacity(budget)))
		case length > 2*maxItems:
			first := f.value.Slice3(0, maxItems, maxItems)
			f.value.Set(reflect.AppendSlice(first, f.value.Slice(length-maxItems, length)))
			trimmed = append(trimmed, f.name)
		}
		return true
	})
	return trimmed
}

// RedactAll is Fit for a result that has no budget.
func RedactAll(result schemas.Result) { rewrite(result, redact.Text) }

func rewrite(result schemas.Result, change func(string) string) {
	walk(rootField(result), func(f field) bool {
		if !f.isList() {
			f.value.SetString(change(f.value.String()))
		}
		return true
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
	return len(encoded) <= capacity(budget) && Tokens(encoded) <= budget
}

// exceeds reports whether a result's JSON must be over limit bytes. It encodes
// nothing, and looks no further than it takes to tell.
func exceeds(root field, limit int) bool {
	size := 0
	return !walk(root, func(f field) bool {
		length := f.value.Len()
		switch {
		case length == 0:
		case f.isList():
			size += length + len(f.key) // the commas
		default:
			size += length + len(`""`)
		}
		return size <= limit
	})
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
