package recovery

import (
	"mcp-recover/schemas"
)

// Trail reports the caller's own thread, for resume_context.
func Trail(f *Findings) *schemas.Trail {
	t := f.Task
	past, _ := Past(t, false)
	trail := &schemas.Trail{
		SessionID: f.Thread.ID, Goal: past.Goal, UserDirections: past.UserDirections, Verifications: past.Verifications,
		Files: filesOf(f.Files), Plan: stepsOf(t.Plan), Draft: draftOf(t, draftOptions{isOwn: true}),
	}
	// The caller is in mid-turn by calling, so a next step that rests on that alone would tell it nothing.
	if t.OpenStep() != nil || t.OpenCheck() != nil {
		trail.Next = nextStep(t)
	}
	return trail
}
