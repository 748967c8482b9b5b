package trajectory

import (
	"slices"
	"strings"

	"mcp-recover/evidence/history"
)

// query scores a thread against what the user remembers of it.
type query struct {
	phrase string
	words  []string
	seen   []bool
	best   float64
}

// The strength of a match. Scattered words score their share of the lowest.
const (
	matchInPrompt = 1.0
	matchInWork   = 0.6
	// MatchInOutput is the weakest match of the whole query.
	MatchInOutput = 0.4
)

const fillerWords = " the a an to of in on for and with that this about was "

func newQuery(text string) *query {
	phrase := strings.ToLower(strings.TrimSpace(text))
	if phrase == "" {
		return nil
	}
	words := slices.DeleteFunc(strings.Fields(phrase), func(word string) bool { return strings.Contains(fillerWords, " "+word+" ") })
	return &query{phrase: phrase, words: words, seen: make([]bool, len(words))}
}

func (q *query) see(event *history.Event) {
	if q == nil || q.best == matchInPrompt {
		return
	}
	switch event.Kind {
	case history.Prompt:
		q.score(event.Text, matchInPrompt)
	case history.Result:
		if q.best < MatchInOutput && strings.Contains(strings.ToLower(event.Printed()), q.phrase) {
			q.best = MatchInOutput
		}
	default:
		q.score(event.Text, matchInWork)
	}
	for _, edit := range event.Edits {
		q.score(edit.Path, matchInWork)
	}
	for _, step := range event.Steps {
		q.score(step.Text, matchInWork)
	}
}

func (q *query) score(text string, strength float64) {
	text = strings.ToLower(text)
	all := len(q.words) > 0
	for i, word := range q.words {
		found := strings.Contains(text, word)
		q.seen[i], all = q.seen[i] || found, all && found
	}
	switch {
	case strings.Contains(text, q.phrase):
		q.best = max(q.best, strength)
	case all:
		q.best = max(q.best, strength*0.8)
	}
}

func (q *query) result() float64 {
	if q == nil {
		return 0
	}
	seen := len(slices.DeleteFunc(slices.Clone(q.seen), func(seen bool) bool { return !seen }))
	if seen*2 <= len(q.words) {
		return q.best
	}
	return max(q.best, 0.5*MatchInOutput*float64(seen)/float64(len(q.words)))
}
