package search

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"mcp-recover/evidence/decide"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/redact"
	"mcp-recover/internal/text"
)

// The strength of a match of the whole query, by where it stands.
const (
	// BestMatch is a match in the title or in the user's words.
	BestMatch = 1.0
	inWork    = 0.6
	inOutput  = decide.InOutput
)

const (
	// Shorter words, such as "a" and "of", are in every thread.
	shortestWord = 3
	// apart weakens a match whose words stand in one text, but not together.
	apart = 0.8
)

// Query is what the user remembers of a thread. Its zero value asks for nothing.
type Query struct {
	phrase string
	words  []string
}

// ParseQuery ignores letter case.
func ParseQuery(typed string) Query {
	phrase := strings.ToLower(strings.TrimSpace(typed))
	words := slices.DeleteFunc(strings.Fields(phrase), func(word string) bool { return len(word) < shortestWord || word == "the" })
	if len(words) == 0 && phrase != "" {
		words = []string{phrase}
	}
	return Query{phrase, words}
}

// wordsNeeded is how many of its words a thread must hold, however scattered, to match at all.
func (q Query) wordsNeeded() int { return len(q.words)/2 + 1 }

// Match is how well a thread fits a query.
type Match struct {
	Score float64 // from 0 to 1
	Words string  // those around the best match, redacted
}

// matcher watches a thread's events.
type matcher struct {
	Query
	secrets *redact.Secrets
	seen    []string
	best    Match
	// relied are the thread's words that the score rests on. Were one a secret, the score would confirm a guess of it.
	relied []string
}

func (c *Catalog) newMatcher(query Query, title string) *matcher {
	m := &matcher{Query: query, secrets: &c.Secrets.Secrets}
	m.see(title, BestMatch)
	return m
}

// confirm returns a chain's match, which is sought anew as long as it rests on what proves to be a secret.
func (c *Catalog) confirm(ctx context.Context, chain Chain, m *matcher) Match {
	const maxAttempts = 8
	for range maxAttempts {
		c.Secrets.Examine(ctx, m.relied, chain[0].ID)
		if !slices.ContainsFunc(m.relied, c.Secrets.Holds) {
			return m.best
		}
		m = c.newMatcher(m.Query, chain[0].Title)
		chain.replayAgain(ctx, m.seeEvent)
	}
	return Match{}
}

func (m *matcher) seeEvent(event *history.Event) {
	if m.phrase == "" || m.best.Score == BestMatch {
		return
	}
	switch event.Kind {
	case history.Prompt:
		m.see(event.Text, BestMatch)
	case history.Result:
		if m.best.Score < inOutput {
			m.see(event.Printed(), inOutput)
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

func (m *matcher) see(said string, strength float64) {
	if m.phrase == "" || strength <= m.best.Score {
		return
	}
	lower := strings.ToLower(said)
	if strings.Contains(lower, m.phrase) {
		m.offer(said, m.phrase, strength)
		return
	}
	if strength == inOutput {
		return // a long output holds most words somewhere
	}
	var held []string
	for _, word := range m.words {
		if strings.Contains(lower, word) {
			held = append(held, word)
		}
	}
	isHidden := func(word string) bool { return m.visible(said, word) == "" }
	if len(held) == len(m.words) && strength*apart > m.best.Score && !slices.ContainsFunc(held, isHidden) {
		m.offer(said, held[0], strength*apart)
	}
	for _, word := range held {
		if !slices.Contains(m.seen, word) && !isHidden(word) {
			m.seen = append(m.seen, word)
			if len(m.seen) >= m.wordsNeeded() {
				m.offer(said, word, inOutput/2*float64(len(m.seen))/float64(len(m.words)))
			}
		}
	}
}

func (m *matcher) offer(said, found string, score float64) {
	if score <= m.best.Score {
		return
	}
	if words := m.visible(said, found); words != "" {
		m.best = Match{score, words}
	}
}

// visible returns the words around a match, or "" unless redaction leaves it standing, so that a search cannot be used to guess a secret.
func (m *matcher) visible(said, found string) string {
	const redacted, before, after = 4000, 50, 130
	wide, _ := around(said, found, redacted, redacted)
	wide = m.secrets.Text(wide)
	words, isThere := around(wide, found, before, after)
	if !isThere {
		return ""
	}
	parts := strings.Fields(found)
	for word := range strings.FieldsSeq(wide) {
		if lower := strings.ToLower(word); slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(lower, part) }) {
			m.relied = append(m.relied, word)
		}
	}
	return strings.Join(strings.Fields(words), " ")
}

// around returns the whole words within so many bytes of where a text holds found, which is in lower case.
func around(said, found string, before, after int) (words string, isThere bool) {
	lowerStart, _, isThere := strings.Cut(strings.ToLower(said), found)
	// Lower case keeps the number of characters, but not always their bytes.
	at := 0
	for range utf8.RuneCountInString(lowerStart) {
		_, size := utf8.DecodeRuneInString(said[at:])
		at += size
	}
	return text.Around(said, at, min(at+len(found), len(said)), before, after), isThere
}
