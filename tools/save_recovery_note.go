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
	result := render.NoteObstacle(report, destination, args)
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
