// Package fragments reads a thread's events again, in full, for read_evidence.
package fragments

import (
	"context"
	"slices"
	"strings"

	"mcp-recover/evidence/excerpt"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/internal/catalog"
	"mcp-recover/evidence/internal/timeline"
	"mcp-recover/schemas"
)

// Visit receives fragments until it returns false.
type Visit = func(schemas.Fragment) bool

func each(ctx context.Context, chain catalog.Chain, visit func(*history.Event, timeline.Moment) bool) {
	if len(chain) == 0 {
		return
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	wantsMore := true
	chain.Replay(ctx, func(event *history.Event, at timeline.Moment) {
		if wantsMore && !visit(event, at) {
			wantsMore = false
			stop()
		}
	})
}

// All visits every fragment of some kinds, or of every kind if there are none.
func All(ctx context.Context, chain catalog.Chain, kinds []schemas.FragmentKind, visit Visit) {
	wants := func(kind schemas.FragmentKind) bool { return len(kinds) == 0 || slices.Contains(kinds, kind) }
	each(ctx, chain, func(event *history.Event, at timeline.Moment) bool {
		if event.Kind == history.Result && !wants(schemas.FragmentOutput) {
			return true // without decoding it
		}
		fragment := fragmentOf(event, at)
		return fragment.Text == "" || !wants(fragment.Kind) || visit(fragment)
	})
}

// Search visits the lines that hold query, in any letter case. They are matched
// after redaction, so that a search cannot be used to guess a secret.
func Search(ctx context.Context, chain catalog.Chain, query string, redact func(string) string, visit Visit) {
	query = strings.ToLower(query)
	All(ctx, chain, nil, func(fragment schemas.Fragment) bool {
		if !strings.Contains(strings.ToLower(fragment.Text), query) {
			return true
		}
		fragment.Text = matchingLines(redact(fragment.Text), query)
		return fragment.Text == "" || visit(fragment)
	})
}

// matchingLines returns a short text whole, and of a long one the first few matches with their surroundings.
func matchingLines(text, query string) string {
	const short, margin, most = 600, 160, 3
	lower := strings.ToLower(text)
	if len(lower) != len(text) {
		text = lower // offsets in one must be offsets in the other
	}
	var windows []string
	for from := 0; len(windows) < most; {
		at := strings.Index(lower[from:], query)
		if at < 0 {
			break
		}
		if len(text) <= short {
			return text
		}
		start := max(from+at-margin, from)
		end := min(from+at+len(query)+margin, len(text))
		windows = append(windows, strings.ToValidUTF8(text[start:end], ""))
		from = end
	}
	return strings.Join(windows, "\n"+excerpt.Mark+"\n")
}
