package recovery

import (
	"context"
	"fmt"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/liveness"
	"mcp-recover/schemas"
)

func (c *catalog) presence(t *thread) history.Presence {
	if t.store.foreign {
		return history.Presence{State: history.Untold, Evidence: "its history is from another machine or profile"}
	}
	return t.store.Presence(t.Session, c.Machine)
}

func (c *catalog) conversation(t *thread, presence history.Presence) schemas.Activity {
	return liveness.Conversation(presence, t.trail.MidTurn(), c.Env.Now().Sub(t.lastActivity()))
}

// liveness takes a nil thread where there is no transcript.
func (c *catalog) liveness(ctx context.Context, out *checkout, t *thread, chosen choice, times ...map[string]time.Time) (live *schemas.Liveness, warnings []string) {
	live = &schemas.Liveness{Conversation: schemas.Activity{Status: schemas.LiveUnknown, Evidence: []string{"no transcript to go by"}}}
	scene := liveness.Scene{Root: out.Root, Ignored: func(paths []string) []string { return out.ignored(ctx, paths) }}
	if out.repo != nil {
		scene.GitLocks = out.repo.Locks()
	}
	if t != nil {
		presence := c.presence(t)
		live.Conversation = c.conversation(t, presence)
		scene.Unanswered, scene.StoppedAt = t.trail.Unanswered(), t.lastActivity()
		open := presence.State == history.Idle || presence.State == history.Attached
		if open && t.trail.HasOpenChild() {
			scene.Busy = append(scene.Busy, "a subagent of the thread has not ended, and its client is running")
		}
		if (open || presence.State == history.Nearby) && t.trail.Ending.Cause == schemas.CauseUsageLimit {
			warnings = append(warnings, "The old client seems to be still open at its usage limit and may continue by itself at the reset; the user should close it, if they have not just done so.")
		}
	}
	scene.Busy = append(scene.Busy, c.otherAgents(out, t, chosen)...)
	if file := liveness.StillChanging(ctx, c.justWritten(out, scene.StoppedAt, chosen.own, times)); file != "" {
		scene.Busy = append(scene.Busy, out.Rel(file)+" is still changing")
	}
	var noted []string
	live.Workspace, noted = liveness.Workspace(scene, c.Machine)
	return live, append(warnings, noted...)
}

func (c *catalog) otherAgents(out *checkout, source *thread, chosen choice) (busy []string) {
	for _, t := range chosen.seen {
		if t != source && t.checkout == out && t.trail.MidTurn() && c.conversation(t, c.presence(t)).Status == schemas.LiveActive {
			busy = append(busy, fmt.Sprintf("another agent is at work here (%s session %s)", t.Client, t.ID))
		}
	}
	return busy
}

// justWritten returns the files that changed a moment ago and that neither the thread nor the caller explains.
func (c *catalog) justWritten(out *checkout, stopped time.Time, caller *thread, times []map[string]time.Time) map[string]time.Time {
	files := map[string]time.Time{}
	for _, modified := range times {
		for file, at := range modified {
			if c.Env.Now().Sub(at).Abs() < liveness.Unsettled && at.After(stopped) && !caller.edited(file) {
				files[out.absolute(file)] = at
			}
		}
	}
	return files
}

// addNeighbours reads the sessions that an anchor left out but that bear on safety: the caller's, and any written lately.
func (c *catalog) addNeighbours(ctx context.Context, chosen *choice) {
	const lately, most = time.Hour, 8
	ownIDs := c.callerIDs()
	for i, e := range c.entries(c.list(ctx, "", c.scope(ctx))) {
		if i == most || c.Env.Now().Sub(e.Modified) > lately {
			return
		}
		if !e.store.foreign && !chosen.hasRead(e.ID) {
			if t := c.read(ctx, e, ""); !chosen.takeAsOwn(c, t, ownIDs) {
				chosen.seen = append(chosen.seen, t)
			}
		}
	}
}
