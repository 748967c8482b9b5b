package recovery

import (
	"context"
	"time"

	"mcp-recover/evidence/decide"
	"mcp-recover/evidence/task"
	"mcp-recover/evidence/timeline"
	"mcp-recover/schemas"
)

// greetingReach is how old unfinished work can be for a new session to be told of it unasked.
const greetingReach = 48 * time.Hour

// Interrupted returns recent unfinished work in the workspace that no client is still doing, or nil.
func Interrupted(ctx context.Context, setting Setting) *Candidate {
	s := newSearch(ctx, setting)
	best := s.Choose(ctx, Anchors{Since: s.Env.Now().Add(-greetingReach)}).Best()
	if best == nil {
		return nil
	}
	profile := best.Profile
	wasInterrupted := profile.UsedTools && profile.Cause != schemas.CauseNone && profile.Placement != decide.Worktree
	if !wasInterrupted || s.Activity(best.Entry, best.MidTurn, profile.LastActive).Status == schemas.LiveActive {
		return nil
	}
	return best
}

// News is what other agents have done with the caller's work since it could last hear of it.
type News struct {
	SessionID  string // the caller's
	Since, At  time.Time
	Successors []Successor
}

// Successor is what one session has done since it took the work over.
type Successor struct {
	Rival
	Takeover timeline.Recovery
	// OtherCheckout is the root of its checkout, if that is not the caller's.
	OtherCheckout string
	// Edits are its files that changed after News.Since, the latest first. EditedBefore is true if there are others.
	Edits        []timeline.File
	EditedBefore bool
	LastCheck    *task.Check
}

// TakenOver returns the news for the caller, whose SessionID and Transcript it needs.
func TakenOver(ctx context.Context, setting Setting) News {
	setting.Histories = nil // a copy of a history shows no work on this machine's files
	s := newSearch(ctx, setting)
	news := News{SessionID: s.Caller.SessionID, At: s.Env.Now()} // before the reading, so that no edit falls between two notices
	found, since := s.newSuccessors(ctx)
	news.Since = since
	for _, next := range found {
		told := Successor{Rival: s.rivalOf(next.Thread), Takeover: next.takeover, Edits: next.editsAfter(since), LastCheck: next.Task.AllChecks.After(next.takeover.At).Last()}
		told.EditedBefore = len(told.Edits) < len(next.editsAfter(time.Time{}))
		if next.Checkout != s.Checkouts.Here {
			told.OtherCheckout = next.Checkout.Root
		}
		news.Successors = append(news.Successors, told)
	}
	return news
}
