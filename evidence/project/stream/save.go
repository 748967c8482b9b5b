package stream

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/git"
	"mcp-recover/evidence/host"
	"mcp-recover/internal/files"
	"mcp-recover/schemas"
)

const maxSaved = 256 << 10

// Save is SaveWithBranch without the git program, which some repositories need to tell their branch.
//
// Deprecated: use SaveWithBranch.
func Save(ws host.Workspace, args schemas.SaveStreamArgs, edited []string, now time.Time) (*schemas.SavedStream, error) {
	return SaveWithBranch(context.Background(), host.Env{Clock: func() time.Time { return now }}, ws, args, edited)
}

// SaveWithBranch writes a stream, whose text must already be redacted, and
// brings an existing INDEX.md into step. edited, given from the root, stands in
// for absent hot files. After an error no file has changed.
func SaveWithBranch(ctx context.Context, env host.Env, ws host.Workspace, args schemas.SaveStreamArgs, edited []string) (*schemas.SavedStream, error) {
	if strings.EqualFold(args.Stream, baseline) {
		return nil, errors.New("stream: baseline is reserved for create-context; choose another name")
	}
	branch := currentBranch(ctx, env, ws)
	unlock, err := files.Lock(ctx, ws.Root)
	if err != nil {
		return nil, err
	}
	defer unlock()
	plan, err := planSave(ws, args)
	if err != nil {
		return nil, err
	}
	args.Stream = plan.file.Name
	args.Status = plan.status
	change := change{args: args, at: env.Now(), branch: branch, addOnly: plan.amends}
	if !plan.amends {
		change.edited = fromProject(ws, plan.file.project, edited)
	}
	result := &schemas.SavedStream{
		Status: schemas.StatusOK, Stream: plan.file.Name, Saved: ws.Rel(plan.target), Archived: plan.archives,
		Kept: change.untouched(plan.editor.doc),
	}
	if err := plan.write(ws, change); err != nil {
		return nil, fmt.Errorf("stream: %s was not saved: %s", ws.Rel(cmp.Or(plan.file.path, plan.target)), files.Reason(err))
	}
	result.Warnings = plan.editor.warnings
	result.Earlier = plan.earlier.name
	for _, e := range plan.editor.doc.entries(hotSection) {
		path, _ := e.pathAndNote()
		result.HotFiles = append(result.HotFiles, path)
	}
	updateIndex(ws, plan, change, result)
	return result, nil
}

// currentBranch returns "" if it is not known. A detached HEAD gives the format's word for no value.
func currentBranch(ctx context.Context, env host.Env, ws host.Workspace) string {
	checkout := git.Open(env, ws)
	if checkout == nil {
		return ""
	}
	head, err := checkout.Head(context.WithoutCancel(ctx))
	if err != nil && head.Commit == "" {
		return ""
	}
	return cmp.Or(head.Branch, "none")
}

// write makes the change in memory, then moves files, then writes. A failure takes the moves back.
func (p savePlan) write(ws host.Workspace, change change) error {
	if err := change.applyTo(p.editor); err != nil {
		return err
	}
	if size := len(p.editor.file.Text()); size > maxSaved {
		return fmt.Errorf("it would be %d KB, over the %d KB limit; a snapshot should be a few thousand tokens", size>>10, maxSaved>>10)
	}
	moves := p.moves()
	for i, move := range moves {
		if err := files.Move(ws.Root, move.from, move.to); err != nil {
			undo(ws, moves[:i])
			return fmt.Errorf("%s: %s", ws.Rel(move.to), files.Reason(err))
		}
	}
	err := p.editor.file.Save(ws.Root, p.target)
	if err != nil {
		undo(ws, moves)
	}
	return err
}

// undo does its best. A file that stays where it was moved to is whole, and is still found.
func undo(ws host.Workspace, moves []move) {
	for _, move := range slices.Backward(moves) {
		_ = files.Move(ws.Root, move.to, move.from)
	}
}

// updateIndex follows a write. The stream is saved by now, so a failure is a warning.
func updateIndex(ws host.Workspace, plan savePlan, change change, result *schemas.SavedStream) {
	index := readIndexes(ws.Root, plan.file.project).of(plan.file.Name)
	if index.path == "" {
		return
	}
	update := rowUpdate{
		name: plan.file.Name, status: string(plan.status), saved: change.at,
		focus: plan.editor.doc.header["focus"], newFocus: change.args.Focus != "",
		moved: move{from: plan.file.path, to: plan.target},
	}
	if plan.file.path == "" {
		update.earlier = plan.earlier
	}
	if err := index.record(ws.Root, update); err != nil {
		result.Warn(ws.Rel(index.path) + " was not updated: " + files.Reason(err))
		return
	}
	result.Index = ws.Rel(index.path)
}
