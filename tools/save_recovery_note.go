package tools

import (
	"context"
	"errors"
	"fmt"

	"mcp-recover/evidence/project/notes"
	"mcp-recover/evidence/recovery"
	"mcp-recover/render"
	"mcp-recover/schemas"
)

// SaveRecoveryNote writes a session's recovery to the given path, unless something may still be at work.
var SaveRecoveryNote = Tool[schemas.SaveNoteArgs, *schemas.SavedNote]{
	name: "save_recovery_note", title: "Save a recovery note", budget: 1500, run: saveRecoveryNote, writes: true,
	description: "Write a session's recovery as a sanitised RECOVER.md, to carry it to another machine. Only when the user asks.",
}

func saveRecoveryNote(ctx context.Context, c *call, args schemas.SaveNoteArgs) (*schemas.SavedNote, error) {
	if err := checkSessionName(args.SessionID); err != nil {
		return nil, err
	}
	if args.SessionID == "" || args.Path == "" {
		return nil, errors.New("session_id and path are both required")
	}
	destination, err := notes.Check(ctx, c.Env, c.Workspace, args.Path)
	if err != nil {
		return nil, fmt.Errorf("path: %.200s: %w", args.Path, err)
	}
	report, err := recovery.Recover(ctx, c.Setting, recovery.Request{Anchors: recovery.Anchors{SessionID: args.SessionID}})
	if err != nil {
		return nil, err
	}
	result := noteObstacle(report, destination, args)
	if result == nil {
		found := render.Result(report, recoveryBudget, render.Scope{OnlyRequest: true})
		c.withhold(ctx, found, recoveryBudget)
		if err := destination.Write(render.Note(found, c.Env.Home)); err != nil {
			return nil, err
		}
		result = &schemas.SavedNote{Status: schemas.StatusOK, Saved: destination.Path}
	}
	c.fit(ctx, result)
	return result, nil
}

// noteObstacle returns nil if the note may be written.
func noteObstacle(found *recovery.Report, destination notes.Destination, args schemas.SaveNoteArgs) *schemas.SavedNote {
	if found.Findings == nil || found.Thread == nil {
		return &schemas.SavedNote{Status: schemas.StatusEmpty, Reason: "session_id names no single session other than your own; for your own work use save_stream"}
	}
	refuse := func(reason string) *schemas.SavedNote {
		return &schemas.SavedNote{Status: schemas.StatusEmpty, Reason: reason, Liveness: render.Liveness(found.Liveness)}
	}
	retry := &schemas.Retry{Workspace: args.Workspace, SessionID: args.SessionID, Path: args.Path, AllowTracked: args.AllowTracked, SourceAbandoned: args.SourceAbandoned}
	ask := func(reason, question string) *schemas.SavedNote {
		return &schemas.SavedNote{Status: schemas.StatusNeedsInput, Reason: reason, Question: &schemas.Question{
			Text: question, Options: []schemas.Option{{Label: "Yes, save it", Arguments: retry}, {Label: "No, do not save it"}},
		}}
	}
	switch {
	case found.Thread.Checkout == nil || found.Thread.Checkout.Root != found.Root:
		return refuse("the session worked in another folder; call with that folder as workspace")
	case found.Liveness.Conversation.Status == schemas.LiveActive:
		return refuse("the source conversation is still active")
	case found.Liveness.Workspace.Status != schemas.LiveInactive:
		return refuse("something may be changing the workspace")
	case found.Liveness.Conversation.Status == schemas.LiveUnknown && !args.SourceAbandoned:
		retry.SourceAbandoned = true
		return ask("the source conversation may still be open", "Have you given up the old conversation?")
	case destination.SeenByGit && !args.AllowTracked:
		retry.AllowTracked = true
		return ask("git does not ignore that path", "The note could be committed and shared from there. Save it there all the same?")
	}
	return nil
}
