package stream

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"mcp-recover/evidence/git"
	"mcp-recover/evidence/host"
	"mcp-recover/internal/files"
	"mcp-recover/schemas"
)

const maxSaved = 256 << 10

// Save writes a stream, whose text must already be redacted, and brings an
// existing INDEX.md into step. edited, given from the root, stands in for
// absent hot files. After an error no file has changed.
func Save(ctx context.Context, env host.Env, ws host.Workspace, args schemas.SaveStreamArgs, edited []string) (*schemas.SavedStream, error) {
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
	result.HotFiles = textsOf(plan.editor.doc.entries(hotSection), func(e entry) string {
		path, _ := e.pathAndNote()
		return path
	})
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
func (p savePlan) write(ws host.Workspace, change change) (err error) {
	if err := change.applyTo(p.editor); err != nil {
		return err
	}
	if size := len(p.editor.file.Text()); size > maxSaved {
		return fmt.Errorf("it would be %d KB, over the %d KB limit; a snapshot should be a few thousand tokens", size>>10, maxSaved>>10)
	}
	for _, move := range p.moves() {
		if err := files.Move(ws.Root, move.from, move.to); err != nil {
			return fmt.Errorf("%s: %s", ws.Rel(move.to), files.Reason(err))
		}
		defer func() {
			if err != nil {
				_ = files.Move(ws.Root, move.to, move.from) // a file that stays is whole, and is still found
			}
		}()
	}
	return p.editor.file.Save(ws.Root, p.target)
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

// A savePlan says which stream a save continues, and where each file goes.
type savePlan struct {
	file     File // has no path if the stream is new
	editor   *editor
	status   schemas.StreamStatus
	amends   bool // the stream is finished, so it may only gain
	archives bool
	target   string
	earlier  renaming // of an earlier stream of this name, if one is in the way
}

type move struct{ from, to string }

type renaming struct {
	name string
	move
}

func planSave(ws host.Workspace, args schemas.SaveStreamArgs) (savePlan, error) {
	list := List(ws)
	plan, err := chooseStream(ws, list, args)
	if err != nil {
		return plan, err
	}
	plan.status = cmp.Or(args.Status, schemas.StreamBuilding)
	if saved := plan.editor.doc.status(); args.Status == "" && !plan.file.Archived && saved != "" {
		plan.status = schemas.StreamStatus(saved)
	}
	plan.archives = isArchivedStatus(string(plan.status)) && plan.file.Name != Default
	plan.target = plan.file.pathFor(plan.archives)
	if plan.file.path != "" && plan.file.Archived == plan.archives && !plan.file.hidden {
		plan.target = plan.file.path
	}
	if plan.earlier.name != "" || plan.target == plan.file.path {
		return plan, nil
	}
	at := slices.IndexFunc(list, func(f File) bool { return f.hidden && strings.EqualFold(f.path, plan.target) })
	if at < 0 {
		return plan, nil
	}
	occupant, err := openStream(ws, list[at])
	if err == nil {
		plan.earlier = setAside(list, list[at], occupant.doc)
	}
	return plan, err
}

// chooseStream decides whether a save continues the stream of its name. Live
// and parked work goes on. A finished stream takes a new status, or additions
// that leave it done; any other save is a new job, and the finished one is set aside.
func chooseStream(ws host.Workspace, list []File, args schemas.SaveStreamArgs) (savePlan, error) {
	fresh := placeForNew(ws, list, cmp.Or(args.Stream, Default))
	// Each project of a monorepo has a default stream of its own.
	reachable := keep(list, func(f File) bool { return f.project == fresh.project || fresh.Name != Default })
	same := Candidates(reachable, fresh.Name, true)
	if len(same) == 0 {
		if !describesJob(args) {
			return savePlan{}, errors.New("goal: a new stream needs a goal, a focus or next_tasks")
		}
		return planNew(fresh), nil
	}
	file := same[0]
	editor, err := openStream(ws, file)
	if err != nil {
		return savePlan{}, err
	}
	plan := savePlan{file: file, editor: editor}
	switch {
	case !file.isFinished(editor.doc):
		// A parked stream that comes back with another goal may be another job, so the archive keeps its copy.
		if goal := editor.doc.header["goal"]; file.Archived && goal != "" && differs(args.Goal, goal) {
			plan.earlier = setAside(list, file, editor.doc)
		}
		return plan, nil
	case args.Status == schemas.StreamDone && !describesOtherJob(args, editor.doc):
		plan.amends = true
		return plan, nil
	case args.Status != "" && !hasContent(args):
		return plan, nil
	case !describesJob(args):
		return plan, fmt.Errorf("goal: %s is finished. Give a goal to start a new stream of that name, only a status to reopen it, or status done to add to it", file.Name)
	}
	plan = planNew(File{Name: file.Name, store: file.store, project: file.project})
	plan.earlier = setAside(list, file, editor.doc)
	return plan, nil
}

func planNew(file File) savePlan {
	return savePlan{file: file, editor: newEditor(files.NewText(skeleton(file.Name)))}
}

// skeleton is a stream before its first save.
func skeleton(name string) []string {
	return []string{"# Session Context: " + name, "", "stream: " + name, "", "---"}
}

// placeForNew puts a stream beside the nearest ones, else in the nearest session folder, else in a new one.
func placeForNew(ws host.Workspace, list []File, name string) File {
	if len(list) > 0 {
		return File{Name: name, project: list[0].project, store: list[0].store}
	}
	for _, project := range ws.Folders() {
		if store, ok := files.Find(project, sessionFolder); ok {
			return File{Name: name, project: project, store: store}
		}
	}
	return File{Name: name, project: ws.Dir, store: filepath.Join(ws.Dir, sessionFolder)}
}

// openStream opens a file that a save may change or move: a stream, or an empty file.
func openStream(ws host.Workspace, file File) (*editor, error) {
	content, err := files.OpenEditable(ws.Root, file.path)
	if err != nil {
		return nil, fmt.Errorf("stream: %s was left alone: %s", ws.Rel(file.path), files.Reason(err))
	}
	if strings.TrimSpace(content.Text()) == "" {
		content.Apply(files.Insertion(0, skeleton(file.Name)...))
	}
	editor := newEditor(content)
	if !editor.doc.isStream() {
		return nil, fmt.Errorf("stream: %s is not a saved stream, and was left alone; choose another name", ws.Rel(file.path))
	}
	return editor, nil
}

// setAside plans to keep a stream in the archive under a dated name.
func setAside(list []File, file File, doc document) renaming {
	if !file.hidden {
		file.Name = namesOf(list).datedName(file, doc)
	}
	return renaming{name: file.Name, move: move{from: file.path, to: file.pathFor(true)}}
}

// moves frees the target, and brings the stream's own file there unless that is the one set aside.
func (p savePlan) moves() []move {
	var moves []move
	if p.earlier.name != "" {
		moves = append(moves, p.earlier.move)
	}
	if p.file.path != "" && p.file.path != p.target && p.file.path != p.earlier.from {
		moves = append(moves, move{from: p.file.path, to: p.target})
	}
	return moves
}
