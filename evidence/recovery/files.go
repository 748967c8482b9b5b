package recovery

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"mcp-recover/evidence/internal/textfile"
	"mcp-recover/evidence/trajectory"
	"mcp-recover/schemas"
)

const (
	// clockSlack covers the gap between a write and the record of it, and coarse file times.
	clockSlack   = 3 * time.Second
	maxInspected = 200
)

// onDisk is what the workspace shows of one edited file.
type onDisk struct {
	trajectory.File
	exists, unreadable bool
	modified           time.Time
	held               int  // how many of the added lines are there
	restored           bool // the removed lines are back
	dirty, tracked     bool
	untouched          bool // it was last written before the edit, which therefore changed nothing
	later              bool // it was written after the thread stopped
}

// fileReport is the state of a thread's files.
type fileReport struct {
	files         []schemas.File
	lost, changed []string // by someone other than the thread or the caller
	modified      map[string]time.Time
	cut           bool
}

func inspectFiles(ctx context.Context, t, caller *thread, request Request) fileReport {
	files := t.trail.Files
	if !request.Whole {
		files = files[max(len(files)-maxInspected, 0):]
	}
	report := fileReport{modified: map[string]time.Time{}, cut: len(files) < len(t.trail.Files) || t.trail.TooManyFiles}
	if t.checkout == nil {
		for _, file := range files {
			report.files = append(report.files, schemas.File{Path: file.Path, State: schemas.FileUnknown, Ref: file.Last.Ref()})
		}
		return report
	}
	seen, gitKnown := t.lookAt(ctx, files, request.uses(schemas.EvidenceRepo))
	for _, file := range seen {
		if !file.dirty && (file.Incidental || file.untouched && file.tracked && file.held < max(len(file.Added), 1)) {
			continue
		}
		state := file.state(gitKnown, t.moved)
		report.files = append(report.files, schemas.File{Path: file.Path, State: state, Deleted: file.Deleted, Ref: file.Last.Ref()})
		if file.exists {
			report.modified[file.Path] = file.modified
		}
		switch {
		case caller.edited(file.Path) || file.Incidental:
		case state == schemas.FileChangedSince:
			report.changed = append(report.changed, file.Path)
		case (state == schemas.FileMissing || state == schemas.FileReverted) && !file.Deleted && (!file.Undone || file.later):
			report.lost = append(report.lost, file.Path)
		}
	}
	return report
}

func (t *thread) lookAt(ctx context.Context, files []trajectory.File, useGit bool) (seen []onDisk, gitKnown bool) {
	c := t.checkout
	status, err := c.status()
	gitKnown = err == nil && useGit
	var clean []string
	for _, file := range files {
		found := c.lookAt(file)
		found.later = found.exists && !t.moved && found.modified.After(t.lastActivity().Add(clockSlack))
		found.untouched = found.exists && !t.moved && found.modified.Add(clockSlack).Before(file.Last.At)
		if _, found.dirty = status.Find(file.Path); !found.dirty && found.exists {
			clean = append(clean, file.Path)
		}
		seen = append(seen, found)
	}
	if c.repo != nil && gitKnown {
		tracked, err := c.repo.Tracked(ctx, clean...)
		for i := range seen {
			seen[i].tracked = slices.Contains(tracked, seen[i].Path)
		}
		gitKnown = err == nil
	}
	return seen, gitKnown
}

func (c *checkout) lookAt(file trajectory.File) onDisk {
	found := onDisk{File: file}
	info, err := os.Lstat(c.absolute(file.Path))
	if err != nil {
		found.unreadable = !errors.Is(err, fs.ErrNotExist)
		return found
	}
	found.exists, found.modified = true, info.ModTime()
	if len(file.Added)+len(file.Removed) == 0 {
		return found
	}
	content, err := textfile.Read(c.Root, c.absolute(file.Path))
	if found.unreadable = err != nil; err == nil {
		text := trajectory.Squeeze(content.Text)
		found.held, found.restored = countHeld(text, file.Added), len(file.Removed) > 0 && countHeld(text, file.Removed) == len(file.Removed)
	}
	return found
}

// state weighs content above time: a checkout or a formatter changes a file's time and not its edits.
func (f onDisk) state(gitKnown, moved bool) schemas.FileState {
	whole := f.held == len(f.Added)
	// A few common lines can survive a revert, so most must be gone or the old ones back.
	gone := len(f.Added) > 0 && f.held*2 < len(f.Added) || f.restored && (!whole || len(f.Added) == 0 && !f.dirty)
	switch {
	case f.unreadable:
		return schemas.FileUnknown
	case f.Deleted && f.exists:
		return schemas.FileReverted
	case !f.exists && f.Deleted && f.dirty:
		return schemas.FileUncommitted
	case !f.exists:
		return schemas.FileMissing
	case gone && (f.later || f.Undone || moved) && (f.restored || f.tracked && f.held == 0):
		return schemas.FileReverted
	case !whole && (f.later || moved && gone), f.later && !f.tracked:
		return schemas.FileChangedSince
	case !gitKnown, f.tracked && f.later && len(f.Added)+len(f.Removed) == 0:
		return schemas.FileUnknown // committed and reverted look alike without the edit's content
	case f.tracked && gone && f.held == 0:
		return schemas.FileReverted
	case f.tracked:
		return schemas.FileCommitted
	}
	return schemas.FileUncommitted
}
