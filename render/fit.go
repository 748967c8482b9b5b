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

// Fit redacts every string in result and then shrinks it to budget: by the
// given cuts in order, and after them by shortening whatever is longest.
// A text or a list far beyond the budget loses its middle before any of that.
func Fit(result schemas.Result, budget int, cuts ...Cut) {
	fitWith(result, conversation{}, budget, cuts)
}

// fitWith also chooses a thread's conversation, to fill what the other fields leave.
func fitWith(result schemas.Result, talk conversation, budget int, cuts []Cut) {
	noteCuts(result.Footer(), redactReachable(rootField(result), budget)...)
	if talk.draft != nil {
		talk.fill(result, budget, cuts)
	}
	lastResort := Cut{Apply: func() bool {
		names := shrinkLargest(rootField(result), capacity(budget))
		noteCuts(result.Footer(), names...)
		return len(names) > 0
	}}
	shrink(result, budget, append(cuts, lastResort))
}

// shrink applies cuts, in order, until the result is within budget.
func shrink(result schemas.Result, budget int, cuts []Cut) {
	over := isOver(result, budget)
	for _, cut := range cuts {
		for over && cut.Apply() {
			noteCuts(result.Footer(), cut.Name)
			over = isOver(result, budget)
		}
	}
}

func isOver(result schemas.Result, budget int) bool {
	return exceeds(rootField(result), capacity(budget)) || cost(JSON(result)) > budget
}

// cost is how much of a budget some JSON takes.
func cost(encoded []byte) int {
	return max(Tokens(encoded), (len(encoded)+bytesPerToken-1)/bytesPerToken)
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

func noteCuts(notes *schemas.Notes, names ...string) {
	const most = 8 // so that the list does not eat a small budget
	for _, name := range names {
		switch {
		case name == "" || slices.Contains(notes.Truncated, name):
		case len(notes.Truncated) < most:
			notes.Truncated = append(notes.Truncated, name)
		default:
			notes.Truncated[most-1] = "and more"
		}
	}
}
