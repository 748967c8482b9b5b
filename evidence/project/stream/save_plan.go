package stream

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"mcp-recover/evidence/host"
	"mcp-recover/internal/files"
	"mcp-recover/schemas"
)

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
	files := List(ws)
	plan, err := chooseStream(ws, files, args)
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
	at := slices.IndexFunc(files, func(f File) bool { return f.hidden && strings.EqualFold(f.path, plan.target) })
	if at < 0 {
		return plan, nil
	}
	occupant, err := openStream(ws, files[at])
	if err == nil {
		plan.earlier = setAside(files, files[at], occupant.doc)
	}
	return plan, err
}

// chooseStream decides whether a save continues the stream of its name. Live
// and parked work goes on. A finished stream takes a new status, or additions
// that leave it done; any other save is a new job, and the finished one is set aside.
func chooseStream(ws host.Workspace, files []File, args schemas.SaveStreamArgs) (savePlan, error) {
	fresh := placeForNew(ws, files, cmp.Or(args.Stream, Default))
	// Each project of a monorepo has a default stream of its own.
	reachable := slices.DeleteFunc(slices.Clone(files), func(f File) bool { return f.project != fresh.project && fresh.Name == Default })
	same := Candidates(reachable, fresh.Name, true)
	if same == nil {
		if !describesJob(args) {
			return savePlan{}, errors.New("goal: a new stream needs a goal, a focus or next_tasks")
		}
		return planNew(fresh)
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
			plan.earlier = setAside(files, file, editor.doc)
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
	plan, err = planNew(File{Name: file.Name, store: file.store, project: file.project})
	plan.earlier = setAside(files, file, editor.doc)
	return plan, err
}

func planNew(file File) (savePlan, error) {
	content, err := files.NewEditable([]byte(strings.Join(skeleton(file.Name), "\n") + "\n"))
	if err != nil {
		return savePlan{}, err
	}
	return savePlan{file: file, editor: newEditor(content)}, nil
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
	if err == nil && strings.TrimSpace(content.Text()) == "" {
		content.Apply(files.Insertion(0, skeleton(file.Name)...))
	}
	if err != nil {
		return nil, fmt.Errorf("stream: %s was left alone: %s", ws.Rel(file.path), files.Reason(err))
	}
	editor := newEditor(content)
	if !editor.doc.isStream() {
		return nil, fmt.Errorf("stream: %s is not a saved stream, and was left alone; choose another name", ws.Rel(file.path))
	}
	return editor, nil
}

// setAside plans to keep a stream in the archive under a dated name.
func setAside(files []File, file File, doc document) renaming {
	if !file.hidden {
		file.Name = namesOf(files).datedName(file, doc)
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
