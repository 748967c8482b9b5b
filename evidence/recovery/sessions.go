package recovery

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"mcp-recover/evidence/search"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

// List gives up to args.Limit of the threads that fit some anchors and the Unfinished and AllProjects of args: the best match first, and then the latest.
func List(ctx context.Context, setting Setting, anchors Anchors, args schemas.ListSessionsArgs) *schemas.Sessions {
	s := newSearch(ctx, setting)
	filter := Filter{Anchors: anchors, AllProjects: args.AllProjects, Unfinished: args.Unfinished}
	limit := args.Limit
	result := &schemas.Sessions{Status: schemas.StatusEmpty}
	scores := map[string]float64{}
	unbeatable := 0 // by any older thread
	unread := s.Each(ctx, filter, func(thread *Thread) bool {
		result.Status = schemas.StatusOK
		result.Sessions = append(result.Sessions, rowOf(s, thread))
		scores[thread.ID] = thread.Match.Score
		if filter.Query == "" || thread.Match.Score == search.BestMatch {
			unbeatable++
		}
		return unbeatable < limit
	})
	slices.SortStableFunc(result.Sessions, func(a, b schemas.SessionRow) int {
		return cmp.Or(cmp.Compare(scores[b.SessionID], scores[a.SessionID]), cmp.Compare(b.LastActivityAt, a.LastActivityAt))
	})
	if weaker := len(result.Sessions) - limit; weaker > 0 {
		result.Sessions = result.Sessions[:limit]
		result.Warn(fmt.Sprintf("%d weaker match(es) are left out; raise the limit to see them", weaker))
	}
	if unread > 0 {
		result.Warn(fmt.Sprintf("%d older session(s) were not read; raise the limit to see them", unread))
	}
	result.Root = s.Workspace.Root
	result.Skipped = firstProblems(s.Problems)
	return result
}

func rowOf(s *Search, thread *Thread) schemas.SessionRow {
	const titleBytes = 100
	row := schemas.SessionRow{
		SessionID: thread.ID, Client: thread.Client, LastActivityAt: schemas.Timestamp(thread.LastActive()),
		Stopped: thread.Task.Ending.Cause, Conversation: s.ActivityOf(thread).Status, Files: len(thread.Files),
		Title: text.Line(thread.Title, titleBytes), Matched: thread.Match.Words,
		Unfinished: !thread.Task.Finished(), Branch: thread.Timeline.Git.Branch,
	}
	if goal := thread.Task.Goal; goal != nil {
		row.Goal = text.Line(goal.Text, titleBytes)
	}
	if row.Matched == cmp.Or(row.Title, row.Goal) {
		row.Matched = ""
	}
	if thread.Expired {
		row.Stopped = schemas.CauseUnknown
	}
	if thread.Checkout == nil {
		row.Project = thread.Dir
	} else if thread.Checkout.Root != s.Workspace.Root {
		row.Project = thread.Checkout.Root
	}
	return row
}
