package checkout

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"mcp-recover/evidence/task"
	"mcp-recover/evidence/timeline"
	"mcp-recover/schemas"
)

// maxMovedFiles is how many of the files that a pull or a commit changed are dated. One is enough to make a check stale.
const maxMovedFiles = 2000

// CheckedTask is Task with what the disk shows to have changed since each check. repo may be nil.
func (p *Placed) CheckedTask(ctx context.Context, inspected []File, repo *Repository) *task.Task {
	changes := task.Changes{Files: slices.Clone(p.Files), OnDisk: map[string]time.Time{}}
	if repo != nil && !p.IsCopy() {
		maps.Copy(changes.OnDisk, repo.modified)
		maps.Copy(changes.OnDisk, p.moved())
	}
	if repo != nil && p.IsCopy() {
		p.addLaterCommits(ctx, repo, changes.OnDisk)
	}
	isTracked := map[string]bool{}
	for _, file := range inspected {
		isTracked[file.Path] = file.isTracked
		if file.OtherRoot != "" {
			changes.Files = append(changes.Files, file.File)
		}
		switch {
		case p.IsCopy() && file.Lost:
			changes.OnDisk[file.Path] = time.Now()
		case p.IsCopy(), file.isGone && !file.Lost: // the record says when the thread removed a file
		case file.isGone && !file.modified.After(p.LastActive().Add(task.ClockSlack)): // it may have gone before the check
		default:
			changes.OnDisk[file.Path] = file.modified
		}
	}
	for i, file := range changes.Files {
		// To remove or replace a tracked file is an edit like any other.
		changes.Files[i].Incidental = file.Incidental && !isTracked[file.Path]
	}
	slices.SortStableFunc(changes.Files, func(a, b timeline.File) int { return a.Last.Compare(b.Last) })
	return p.Task.With(changes)
}

// findTask derives the task in hand from the record alone.
func (p *Placed) findTask() {
	ws := task.Workspace{Changes: task.Changes{Files: p.Files}, Locate: p.Locate}
	if p.Checkout != nil {
		ws.Read = p.Checkout.Read
	}
	p.Task = task.Of(p.Timeline, ws)
	if p.Expired { // a prompt log shows no turn's end
		p.Task.Ending.Cause = schemas.CauseUnknown
	}
}

// movedFiles dates the files in which HEAD differs from the commit that the first check ran on.
// A commit of what was tested leaves them older than the check; a pull or somebody's later work does not.
func (p *Placed) movedFiles(ctx context.Context) map[string]time.Time {
	c := p.Checkout
	if len(p.Timeline.Runs) == 0 || c == nil || c.Repo == nil || p.IsCopy() {
		return nil
	}
	head, _ := c.Head()
	log := c.Reflog()
	tested := cmp.Or(log.At(p.Timeline.Runs[0].Call.At.Time), p.Timeline.Git.Commit)
	if tested == "" && len(log) > 0 {
		tested = log[len(log)-1].To
	}
	if tested == head.Commit {
		return nil
	}
	times := map[string]time.Time{}
	own := p.ownPaths()
	for file := range c.Repo.ChangedSince(ctx, tested) {
		if len(times) == maxMovedFiles {
			break
		}
		at, exists := c.changedAt(file)
		if !exists && len(log) > 0 && log[0].At.Before(at) {
			at = log[0].At
		}
		if !own.explains(file) {
			times[file] = at
		}
	}
	return times
}

// Prefetch asks git now what CheckedTask will need, so that it can run beside a slow status.
func (p *Placed) Prefetch() { p.moved() }

// addLaterCommits stands in for a copy's file times, which say nothing.
func (p *Placed) addLaterCommits(ctx context.Context, repo *Repository, times map[string]time.Time) {
	if len(repo.LaterCommits) == 0 {
		return
	}
	own := p.ownPaths()
	oldest := repo.LaterCommits[len(repo.LaterCommits)-1]
	for file := range p.Checkout.Repo.ChangedSince(ctx, oldest.Parent) {
		if !own.explains(file) {
			times[file] = oldest.At
		}
	}
}
