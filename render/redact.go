package render

import (
	"slices"

	"mcp-recover/internal/redact"
	"mcp-recover/schemas"
)

// Redact replaces secrets in text and makes it valid UTF-8. Placeholders,
// variable references, hashes and paths are left alone.
func Redact(text string) string { return redact.Text(text) }

// quotesThread reports whether a field can hold what a thread chose to write. The other identifiers are the clients' and the machine's.
func (f field) quotesThread() bool {
	return !f.isList() && (!f.whole || slices.Contains([]string{"title", "branch", "path", "files", "other_changes", "edits_are_in"}, f.key))
}

// Quotes returns the texts of a result that Withhold could change.
func Quotes(result schemas.Result) (texts []string) {
	walk(rootField(result), func(f field) bool {
		if f.quotesThread() {
			texts = append(texts, f.value.String())
		}
		return true
	})
	return texts
}

// Withhold takes out of a finished result the values that are known for
// secrets, and keeps the result within its budget.
func Withhold(result schemas.Result, secrets *redact.Secrets, budget int) {
	changed := false
	walk(rootField(result), func(f field) bool {
		if f.quotesThread() {
			safe := secrets.Withhold(f.value.String())
			changed = changed || safe != f.value.String()
			f.value.SetString(safe)
		}
		return true
	})
	if changed { // the marker is longer than the shortest secrets
		Fit(result, budget)
	}
}
