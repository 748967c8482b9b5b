package recovery

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"mcp-recover/schemas"
)

// listSessions lists up to limit of the threads that pass a filter, the latest first.
func listSessions(ctx context.Context, s *Search, filter Filter, limit int) *schemas.Sessions {
	result := &schemas.Sessions{Status: schemas.StatusEmpty}
	unread := s.Each(ctx, filter, func(thread *Thread) bool {
		result.Status = schemas.StatusOK
		result.Sessions = append(result.Sessions, rowOf(s, thread))
		return len(result.Sessions) < limit
	})
	slices.SortStableFunc(result.Sessions, func(a, b schemas.SessionRow) int { return cmp.Compare(b.LastActivityAt, a.LastActivityAt) })
	if unread > 0 {
		result.Warn(fmt.Sprintf("%d older session(s) were not read; raise the limit to see them", unread))
	}
	result.Root = s.Workspace.Root
	result.Skipped = firstProblems(s.Problems)
	return result
}

func rowOf(s *Search, thread *Thread) schemas.SessionRow {
	row := schemas.SessionRow{
		SessionID: thread.ID, Client: thread.Client, LastActivityAt: schemas.Timestamp(thread.LastActive()),
		Stopped: thread.Task.Ending.Cause, Conversation: s.ActivityOf(thread).Status, Files: len(thread.Files),
		Goal: titleOf(thread), Unfinished: !thread.Task.Finished(), Branch: thread.Timeline.Git.Branch,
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
