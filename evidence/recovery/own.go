package recovery

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/trajectory"
	"mcp-recover/schemas"
)

// Own is the calling session as its transcript shows it.
type Own struct {
	Client         schemas.Client
	Trail          *schemas.Trail
	Edits          int // calls that changed a file
	Compactions    int
	Started        time.Time
	Tokens, Window int // of its context; 0 where unknown
	Limit          history.Limit
	FailingCheck   string // the command of a check that failed and has not passed since
	OpenStep       string // a plan step that was begun and not ended
	AtBoundary     bool   // its last check passed with no edit since, or its plan is all done or not yet begun
	Problems       []string
}

// FindOwn reads the caller's session. The error says why there is none, in words fit for `skipped`.
func FindOwn(ctx context.Context, setting Setting) (*Own, error) {
	c := newCatalog(setting)
	t, err := c.ownThread(ctx)
	if err != nil {
		return nil, err
	}
	files := inspectFiles(ctx, t, nil, Request{})
	t.markStale(files.modified)
	past, _ := t.trail.Past(false)
	future := t.trail.Future()
	own := &Own{
		Client: t.Client, Edits: t.trail.EditCalls, Compactions: past.Compactions, Started: t.trail.Started,
		Tokens: t.trail.Tokens, Window: t.trail.Window, Limit: t.trail.Limit, AtBoundary: t.trail.AtBoundary(), Problems: t.report.Problems,
		Trail: &schemas.Trail{
			SessionID: t.ID, Goal: past.Goal, UserDirections: past.UserDirections, Files: files.files, Verifications: past.Verifications, Plan: future.Plan,
		},
	}
	if len(future.Plan) > 0 || t.trail.Unsettled() != nil {
		own.Trail.Next = future.FirstUnperformed
	}
	if check := t.trail.Unsettled(); check != nil && check.Outcome == schemas.OutcomeFailed {
		own.FailingCheck = check.Command
	}
	if at := slices.IndexFunc(future.Plan, func(step schemas.Step) bool { return step.Status == schemas.StepInProgress }); at >= 0 {
		own.OpenStep = future.Plan[at].Text
	}
	return own, nil
}

func (c *catalog) ownThread(ctx context.Context) (*thread, error) {
	if c.Caller.Transcript != "" {
		if entries := c.recognize(ctx, c.Caller.Transcript); len(entries) == 1 {
			entries[0].store.foreign = false
			return c.read(ctx, entries[0], ""), nil
		}
	}
	if ids := c.callerIDs(); len(ids) > 0 {
		e, err := theOne(c.lookUp(ctx, "", ids[0]), ids[0])
		if err != nil {
			return nil, err
		}
		return c.read(ctx, e, ""), nil
	}
	var chosen choice
	if c.Caller.Tool != "" {
		c.addNeighbours(ctx, &chosen)
	}
	if chosen.own == nil {
		return nil, errors.New("the calling session was not recognised; pass session_id")
	}
	return chosen.own, nil
}

func theOne(entries []entry, id string) (entry, error) {
	switch len(entries) {
	case 0:
		return entry{}, fmt.Errorf("no transcript of session %s was found", id)
	case 1:
		return entries[0], nil
	}
	return entry{}, fmt.Errorf("%d sessions fit; give the whole session_id", len(entries))
}

// Interrupted returns one line on recent unfinished work in the workspace that
// no client is still doing, or "". It quotes nothing from that work.
func Interrupted(ctx context.Context, setting Setting) string {
	const recent = 48 * time.Hour
	c := newCatalog(setting)
	chosen := c.choose(ctx, Anchors{Since: c.Env.Now().Add(-recent)})
	if len(chosen.ranked) == 0 {
		return ""
	}
	t := chosen.ranked[0]
	cause := t.trail.Ending.Cause
	if !t.trail.Worked || cause == schemas.CauseNone || t.placement == trajectory.Worktree || c.conversation(t, c.presence(t)).Status == schemas.LiveActive {
		return ""
	}
	return fmt.Sprintf("A %s session in this project stopped unfinished (%s) at %s. If the user wants it carried on, call recover_session.",
		t.Client, cause, schemas.Timestamp(t.lastActivity()))
}
