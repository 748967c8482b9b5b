package search

import (
	"context"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/timeline"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

const (
	neighbours     = 2  // on each side
	neighbourReach = 12 // in events, of which many have no text
	neighbourBytes = 400
)

// FragmentsAround visits the event at a ref in full, with its result if it is a call, and the start of its neighbours.
func FragmentsAround(ctx context.Context, chain Chain, ref timeline.Ref, visit Visit) {
	view := &surroundings{visit: visit}
	each(ctx, chain, func(event *history.Event, at timeline.Moment) bool {
		distance, sameConversation := ref.Distance(at)
		switch {
		case !sameConversation || distance < -neighbourReach:
			return true
		case distance < 0:
			view.noteBefore(fragmentOf(event, at))
			return true
		case distance == 0:
			return view.showTarget(event, at)
		}
		return view.showAfter(event, at, distance)
	})
}

type surroundings struct {
	visit      Visit
	before     []schemas.Fragment
	awaited    string // the id of the call whose result is still to come
	shownAfter int
}

func (s *surroundings) noteBefore(fragment schemas.Fragment) {
	if fragment.Text != "" {
		fragment.Text = text.Clip(fragment.Text, neighbourBytes)
		s.before = append(s.before, fragment)
	}
}

func (s *surroundings) show(fragment schemas.Fragment) bool {
	return fragment.Text == "" || s.visit(fragment)
}

func (s *surroundings) showTarget(event *history.Event, at timeline.Moment) bool {
	for _, earlier := range s.before[max(len(s.before)-neighbours, 0):] {
		s.visit(earlier)
	}
	if event.Kind == history.Call {
		s.awaited = event.ID
	}
	return s.show(fragmentOf(event, at))
}

func (s *surroundings) showAfter(event *history.Event, at timeline.Moment, distance int) bool {
	if s.awaited != "" && event.Kind == history.Result && event.ID == s.awaited {
		if event.Status != history.Background {
			s.awaited = ""
		}
		return s.show(fragmentOf(event, at))
	}
	if distance > neighbourReach || s.shownAfter == neighbours {
		return s.awaited != ""
	}
	fragment := fragmentOf(event, at)
	if fragment.Text != "" {
		s.shownAfter++
	}
	fragment.Text = text.Clip(fragment.Text, neighbourBytes)
	return s.show(fragment)
}
