package search

import (
	"context"
	"slices"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/shell"
	"mcp-recover/evidence/timeline"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

const (
	neighbours     = 2  // on each side
	neighbourReach = 12 // in events, of which many have no text
	neighbourBytes = 400
)

// Visit receives fragments until it returns false.
type Visit = func(schemas.Fragment) bool

func (c Chain) each(ctx context.Context, visit func(*history.Event, timeline.Moment) bool) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	wantsMore := true
	c.Replay(ctx, func(event *history.Event, at timeline.Moment) {
		if wantsMore && !visit(event, at) {
			wantsMore = false
			stop()
		}
	})
}

// OfKinds visits every fragment of some kinds, or of every kind if there are none.
func (c Chain) OfKinds(ctx context.Context, kinds []schemas.FragmentKind, visit Visit) {
	wants := func(kind schemas.FragmentKind) bool { return len(kinds) == 0 || slices.Contains(kinds, kind) }
	var handoverReads []string
	c.each(ctx, func(event *history.Event, at timeline.Moment) bool {
		switch {
		case event.Kind == history.Call && readsHandover(event):
			handoverReads = append(handoverReads, event.ID)
			return true
		case event.Kind == history.Result && (!wants(schemas.FragmentOutput) || slices.Contains(handoverReads, event.ID)):
			return true // without decoding it
		}
		fragment := fragmentOf(event, at)
		return fragment.Text == "" || !wants(fragment.Kind) || visit(fragment)
	})
}

// readsHandover is true for a call that is no part of the work, and whose output repeats what came before.
func readsHandover(call *history.Event) bool {
	if !history.NamesHandoverFile(call.Text) {
		return false
	}
	dialect := shell.DialectOf(call.Shell, call.Name, call.Dir)
	return call.Tool == history.Other || call.Tool == history.Command && shell.Analyze(call.Text, dialect).OnlyLooks()
}

// Search visits the lines that hold query, in any letter case. They are matched
// after redaction, so that a search cannot be used to guess a secret.
func (c Chain) Search(ctx context.Context, query string, redact func(string) string, visit Visit) {
	query = strings.ToLower(query)
	c.OfKinds(ctx, nil, func(fragment schemas.Fragment) bool {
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

// Around visits the event at a ref in full, with its result if it is a call, and the start of its neighbours.
func (c Chain) Around(ctx context.Context, ref timeline.Ref, visit Visit) {
	var before []schemas.Fragment
	awaited := "" // the id of the call whose result is still to come
	shownAfter := 0
	c.each(ctx, func(event *history.Event, at timeline.Moment) bool {
		distance, isSameConversation := ref.Distance(at)
		isAnswer := awaited != "" && event.Kind == history.Result && event.ID == awaited
		if !isSameConversation || distance < -neighbourReach {
			return true
		}
		if !isAnswer && (distance > neighbourReach || shownAfter == neighbours) {
			return awaited != ""
		}
		fragment := fragmentOf(event, at)
		switch {
		case distance == 0:
			for _, earlier := range before[max(len(before)-neighbours, 0):] {
				visit(earlier)
			}
			if event.Kind == history.Call {
				awaited = event.ID
			}
		case isAnswer:
			if event.Status != history.Background {
				awaited = ""
			}
		case fragment.Text != "":
			fragment.Text = text.Clip(fragment.Text, neighbourBytes)
			if distance < 0 {
				before = append(before, fragment)
				return true
			}
			shownAfter++
		}
		return fragment.Text == "" || visit(fragment)
	})
}
