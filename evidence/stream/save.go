package stream

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"mcp-recover/evidence/internal/textfile"
	"mcp-recover/evidence/workspace"
	"mcp-recover/schemas"
)

const (
	maxHotFiles = 10
	maxSaved    = 256 << 10
)

// saving keeps one server's parallel saves from losing each other's rows in INDEX.md.
var saving sync.Mutex

func retires(status string) bool {
	return status == string(schemas.StreamDone) || status == string(schemas.StreamParked)
}

// Save writes a stream, whose text must already be redacted, and brings an
// existing INDEX.md into step. edited stands in for absent hot files. After an
// error no file has changed.
func Save(ws workspace.Workspace, args schemas.SaveStreamArgs, edited []string, now time.Time) (*schemas.SavedStream, error) {
	if strings.EqualFold(args.Stream, baseline) {
		return nil, errors.New("stream: baseline is reserved for create-context; choose another name")
	}
	saving.Lock()
	defer saving.Unlock()
	from, previous, err := lastSave(ws, args)
	if err != nil {
		return nil, err
	}
	if from.path == "" && strings.TrimSpace(args.Goal+args.Focus) == "" && len(args.NextTasks) == 0 {
		return nil, errors.New("goal: a new stream needs a goal, a focus or next_tasks")
	}
	args.Stream = from.Name
	status := cmp.Or(string(args.Status), normalStatus(previous.header["status"]), string(schemas.StreamBuilding))
	if from.Archived && args.Status == "" {
		status = string(schemas.StreamBuilding)
	}
	result := &schemas.SavedStream{Status: schemas.StatusOK, Stream: from.Name, Archived: retires(status) && from.Name != Default}
	if args.HotFiles == nil && len(edited) > 0 {
		args.HotFiles = defaultHotFiles(ws, from.project, edited, previous.entries(hotSection))
	}
	text, kept := compose(args, status, previous, now)
	if len(text) > maxSaved {
		return nil, fmt.Errorf("the stream would be %d KB, over the %d KB limit; a snapshot should be a few thousand tokens", len(text)>>10, maxSaved>>10)
	}
	target := from.destination(result.Archived)
	if _, err := readOwn(ws, target); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if err := textfile.Write(ws.Root, target, []byte(text)); err != nil {
		return nil, fmt.Errorf("%s: %s", ws.Rel(target), textfile.Reason(err))
	}
	written := parse(text)
	result.Saved, result.Kept = ws.Rel(target), kept
	for _, e := range written.entries(hotSection) {
		path, _ := e.pathAndNote()
		result.HotFiles = append(result.HotFiles, path)
	}
	from.tidy(ws, target, written, now, result)
	return result, nil
}

// tidy does what follows a write. The stream is saved by now, so a failure is a warning.
func (f File) tidy(ws workspace.Workspace, target string, written document, now time.Time, result *schemas.SavedStream) {
	if f.path != "" && f.path != target {
		if err := textfile.Remove(ws.Root, f.path); err != nil {
			result.Warn("the earlier copy " + ws.Rel(f.path) + " could not be removed: " + textfile.Reason(err))
		}
	}
	if index := readIndex(ws.Root, f.store, f.project); index.path != "" {
		if err := index.record(ws.Root, f.Name, written.header["status"], written.header["focus"], now); err != nil {
			result.Warn(ws.Rel(index.path) + " was not updated: " + textfile.Reason(err))
		} else {
			result.Index = ws.Rel(index.path)
		}
	}
}

// lastSave returns the stream that a save continues. A new one has no path,
// and goes beside the nearest streams. Parked work is taken up again; finished
// work stays in the archive when its name is reused.
func lastSave(ws workspace.Workspace, args schemas.SaveStreamArgs) (File, document, error) {
	files := List(ws)
	fresh := File{Name: cmp.Or(args.Stream, Default), project: ws.Dir, store: filepath.Join(ws.Dir, sessionFolder)}
	if len(files) > 0 {
		fresh.project, fresh.store = files[0].project, files[0].store
	} else {
		for _, project := range slices.Backward(ws.Folders()) {
			if store, ok := textfile.Find(project, sessionFolder); ok {
				fresh.project, fresh.store = project, store
			}
		}
	}
	same := Candidates(slices.DeleteFunc(files, func(f File) bool { return f.project != fresh.project && fresh.Name == Default }), fresh.Name, true)
	if same == nil {
		return fresh, document{}, nil
	}
	previous, err := readOwn(ws, same[0].path)
	if err == nil && same[0].Archived && !retires(string(args.Status)) && normalStatus(previous.header["status"]) != string(schemas.StreamParked) {
		return fresh, document{}, nil
	}
	return same[0], previous, err
}

func (f File) destination(archived bool) string {
	switch {
	case f.path != "" && f.Archived == archived:
		return f.path
	case archived:
		done, ok := textfile.Find(f.store, archiveFolder)
		if !ok {
			done = filepath.Join(f.store, archiveFolder)
		}
		return filepath.Join(done, fileName(f.Name))
	}
	return filepath.Join(f.store, fileName(f.Name))
}

// readOwn reads a file that a save may replace: a regular file that is a stream, or is empty.
func readOwn(ws workspace.Workspace, path string) (document, error) {
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return document{}, err
	}
	if err == nil && !info.Mode().IsRegular() {
		return document{}, fmt.Errorf("stream: %s is a link or not a regular file, and was left alone", ws.Rel(path))
	}
	content, err := textfile.Read(ws.Root, path)
	if err != nil {
		return document{}, fmt.Errorf("stream: %s was left alone: %s", ws.Rel(path), textfile.Reason(err))
	}
	doc := parse(content.Text)
	if !doc.isStream() && strings.TrimSpace(content.Text) != "" {
		return document{}, fmt.Errorf("stream: %s is not a saved stream, and was left alone; choose another name", ws.Rel(path))
	}
	return doc, nil
}

// defaultHotFiles lists the edited files, given from the root, and then the earlier ones. Earlier notes are kept.
func defaultHotFiles(ws workspace.Workspace, project string, edited []string, earlier []entry) []string {
	var paths, lines []string
	for _, path := range edited[max(len(edited)-maxHotFiles, 0):] {
		if rel, err := filepath.Rel(project, filepath.Join(ws.Root, path)); err == nil && !filepath.IsAbs(path) {
			paths, lines = append(paths, filepath.ToSlash(rel)), append(lines, filepath.ToSlash(rel)+": edited")
		}
	}
	for _, e := range earlier {
		path, _ := e.pathAndNote()
		if at := slices.Index(paths, path); at >= 0 {
			lines[at] = e.text()
		} else if len(lines) < maxHotFiles {
			lines = append(lines, e.text())
		}
	}
	return lines
}
