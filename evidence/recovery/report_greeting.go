package recovery

import (
	"context"
	"fmt"
	"time"

	"mcp-recover/evidence/decide"
	"mcp-recover/schemas"
)

// greetingReach is how old unfinished work can be for a new session to be told of it unasked.
const greetingReach = 48 * time.Hour

// interruptedLine returns one line on recent unfinished work that no client is still doing, or "". It quotes nothing from that work.
func interruptedLine(ctx context.Context, s *Search) string {
	best := s.Choose(ctx, Anchors{Since: s.Env.Now().Add(-greetingReach)}).Best()
	if best == nil {
		return ""
	}
	profile := best.Profile
	wasInterrupted := profile.UsedTools && profile.Cause != schemas.CauseNone && profile.Placement != decide.Worktree
	if !wasInterrupted || s.Activity(best.Entry, best.MidTurn, profile.LastActive).Status == schemas.LiveActive {
		return ""
	}
	return fmt.Sprintf("A %s session in this project stopped unfinished (%s) at %s. If the user wants it carried on, call recover_session.",
		best.Client, profile.Cause, schemas.Timestamp(profile.LastActive))
}
