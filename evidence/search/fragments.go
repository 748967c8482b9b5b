package search

import (
	"context"
	"slices"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/timeline"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

// Visit receives fragments until it returns false.
type Visit = func(schemas.Fragment) bool

func each(ctx context.Context, chain Chain, visit func(*history.Event, timeline.Moment) bool) {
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

// AllFragments visits every fragment of some kinds, or of every kind if there are none.
func AllFragments(ctx context.Context, chain Chain, kinds []schemas.FragmentKind, visit Visit) {
	wants := func(kind schemas.FragmentKind) bool { return len(kinds) == 0 || slices.Contains(kinds, kind) }
	each(ctx, chain, func(event *history.Event, at timeline.Moment) bool {
		if event.Kind == history.Result && !wants(schemas.FragmentOutput) {
			return true // without decoding it
		}
		fragment := fragmentOf(event, at)
		return fragment.Text == "" || !wants(fragment.Kind) || visit(fragment)
	})
}

// SearchFragments visits the lines that hold query, in any letter case. They are matched
// after redaction, so that a search cannot be used to guess a secret.
func SearchFragments(ctx context.Context, chain Chain, query string, redact func(string) string, visit Visit) {
	query = strings.ToLower(query)
	AllFragments(ctx, chain, nil, func(fragment schemas.Fragment) bool {
		if !strings.Contains(strings.ToLower(fragment.Text), query) {
			return true
		}
		fragment.Text = matchingLines(redact(fragment.Text), query)
		return fragment.Text == "" || visit(fragment)
	})
}

// matchingLines returns a short text whole, and of a long one the first few matches with their surroundings.
func matchingLines(content, query string) string {
	const short, margin, most = 600, 160, 3
	lower := strings.ToLower(content)
	if len(lower) != len(content) {
		content = lower // offsets in one must be offsets in the other
	}
	var windows []string
	for from := 0; len(windows) < most; {
		at := strings.Index(lower[from:], query)
		if at < 0 {
			break
		}
		if len(content) <= short {
			return content
		}
		start := max(from+at-margin, from)
		end := min(from+at+len(query)+margin, len(content))
		windows = append(windows, strings.ToValidUTF8(content[start:end], ""))
		from = end
	}
	return strings.Join(windows, "\n"+text.Ellipsis+"\n")
}
