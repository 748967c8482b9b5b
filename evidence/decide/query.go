package decide

import (
	"slices"
	"strings"

	"mcp-recover/evidence/history"
)

// The strength of a match of the whole query. Scattered words score a share of the lowest.
const (
	inPrompt = 1.0
	inWork   = 0.6
	// InOutput is the weakest match of the whole query.
	InOutput = 0.4
)

// Shorter words, such as "a" and "of", are in every thread.
const shortestWord = 3

// Matcher watches a thread's events. A nil Matcher stands for no query.
type Matcher struct {
	phrase string
	words  []string
	seen   []bool
	best   float64
}

// NewMatcher returns nil for an empty query.
func NewMatcher(query string) *Matcher {
	phrase := strings.ToLower(strings.TrimSpace(query))
	if phrase == "" {
		return nil
	}
	words := slices.DeleteFunc(strings.Fields(phrase), func(word string) bool { return len(word) < shortestWord || word == "the" })
	return &Matcher{phrase: phrase, words: words, seen: make([]bool, len(words))}
}

// See takes the next event.
func (m *Matcher) See(event *history.Event) {
	if m == nil || m.best == inPrompt {
		return
	}
	switch event.Kind {
	case history.Prompt:
		m.see(event.Text, inPrompt)
	case history.Result:
		if m.best < InOutput && strings.Contains(strings.ToLower(event.Printed()), m.phrase) {
			m.best = InOutput
		}
	default:
		m.see(event.Text, inWork)
	}
	for _, edit := range event.Edits {
		m.see(edit.Path, inWork)
	}
	for _, step := range event.Steps {
		m.see(step.Text, inWork)
	}
}

func (m *Matcher) see(text string, strength float64) {
	text = strings.ToLower(text)
	holdsAll := len(m.words) > 0
	for i, word := range m.words {
		if strings.Contains(text, word) {
			m.seen[i] = true
		} else {
			holdsAll = false
		}
	}
	switch {
	case strings.Contains(text, m.phrase):
		m.best = max(m.best, strength)
	case holdsAll:
		m.best = max(m.best, strength*0.8)
	}
}

// Score returns how well the thread matches, from 0 to 1.
func (m *Matcher) Score() float64 {
	if m == nil {
		return 0
	}
	seen := 0
	for _, wasSeen := range m.seen {
		if wasSeen {
			seen++
		}
	}
	if seen*2 <= len(m.words) {
		return m.best
	}
	return max(m.best, InOutput/2*float64(seen)/float64(len(m.words)))
}
