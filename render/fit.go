// Package render is the one way out: it words what the collectors found, redacts
// it, fits it to a token budget, and writes it as JSON, Markdown or a prompt.
package render

import (
	"bytes"
	"encoding/json"
	"reflect"

	"mcp-recover/internal/redact"
	"mcp-recover/schemas"
)

// Fit redacts every string in result and then shrinks it to budget: by the
// given cuts in order, and after them by shortening whatever is longest.
// A text or a list far beyond the budget loses its middle before any of that.
func Fit(result schemas.Result, budget int, cuts ...Cut) { conversation{}.fit(result, budget, cuts) }

// shrink applies cuts, in order, until the result is within budget.
func shrink(result schemas.Result, budget int, cuts []Cut) {
	over := !fits(JSON(result), budget)
	for _, cut := range cuts {
		for over && cut.Apply() {
			noteCuts(result.Footer(), cut.Name)
			over = !fits(JSON(result), budget)
		}
	}
}

// redactReachable redacts what could reach the result, and drops the rest. It keeps
// more of both ends than the budget holds, so a cut may still choose either.
func redactReachable(result schemas.Result, budget int) {
	// A tiny budget must not take a cut's own choice from it.
	room := capacity(max(budget, schemas.MinTokens))
	maxItems := room / bytesPerToken / 2 // an item takes a token at least, and its punctuation another
	for f := range fieldsOf(result) {
		switch length := f.Len(); {
		case f.kind != listField:
			f.SetString(redact.Ends(f.String(), room))
		case length > 2*maxItems:
			f.Set(reflect.AppendSlice(f.Slice3(0, maxItems, maxItems), f.Slice(length-maxItems, length)))
			noteCuts(result.Footer(), f.name)
		}
	}
}

// JSON returns a result as compact JSON.
func JSON(result schemas.Result) []byte { return compactJSON(result) }

func compactJSON[T any](value T) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // results hold only strings, numbers, booleans and lists
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}

func noteCuts(notes *schemas.Notes, names ...string) {
	const most = 8 // so that the list does not eat a small budget
	if notes.Truncated = distinct(append(notes.Truncated, names...)); len(notes.Truncated) > most {
		notes.Truncated = append(notes.Truncated[:most-1], "and more")
	}
}

// Redact replaces secrets in text and makes it valid UTF-8. Placeholders,
// variable references, hashes and paths are left alone.
func Redact(text string) string { return redact.Text(text) }

// RedactAll is Fit for a result that has no budget.
func RedactAll(result schemas.Result) { rewrite(result, redact.Text) }

func rewrite(result schemas.Result, change func(string) string) {
	for f := range fieldsOf(result) {
		if f.kind != listField {
			f.SetString(change(f.String()))
		}
	}
}

// Quotes returns the texts of a result that Withhold could change.
func Quotes(result schemas.Result) (texts []string) {
	for f := range fieldsOf(result) {
		if f.quotesThread() {
			texts = append(texts, f.String())
		}
	}
	return texts
}

// Withhold takes out of a finished result the values that are known for
// secrets, and keeps the result within its budget.
func Withhold(result schemas.Result, secrets *redact.Secrets, budget int) {
	for f := range fieldsOf(result) {
		if f.quotesThread() {
			f.SetString(secrets.Withhold(f.String()))
		}
	}
	shrink(result, budget, lastResort(result)) // the marker is longer than the shortest secrets
}
