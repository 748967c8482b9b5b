package checkout

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/clients"
	"mcp-recover/evidence/git"
	"mcp-recover/evidence/liveness"
	"mcp-recover/evidence/project/notes"
	"mcp-recover/evidence/task"
	"mcp-recover/evidence/timeline"
)

// MaxLaterCommits is how many commits after the stop are counted.
const MaxLaterCommits = 20

// Repository is the state of git as it bears on a thread.
type Repository struct {
	git.Head
	Stashes   int
	Operation string
	Unmerged  bool
	// Unknown is why the status could not be had.
	Unknown error

	// OtherChanges are the dirty paths that neither the thread nor the caller explains.
	OtherChanges []git.Change
	// HasOtherWork is true if one of them is tracked, or shows that someone has worked since the thread stopped.
	HasOtherWork bool
	// SideEffects are the dirty files that were written while a command of the thread's ran, such as SideEffectOf.
	SideEffects  []string
	SideEffectOf *timeline.Call

	FormerBranch string
	LaterCommits []git.Commit // newest first
	// MovedFrom is the commit that HEAD has left without a new commit being made, if it has.
	MovedFrom string

	modified map[string]time.Time // of the dirty files that are not the thread's
}

// Activity is what a session other than the thread has done in the checkout.
type Activity struct {
	Files     map[string]bool
	MovedHead bool
}

// InspectRepository returns nil in a plain folder. thread is nil where there is no transcript.
func (c *Checkout) InspectRepository(ctx context.Context, thread *Placed, caller Activity) *Repository {
	if c.Repo == nil {
		return nil
	}
	status, err := c.Status()
	repo := &Repository{Stashes: len(c.Repo.Stashes(ctx)), Operation: c.Repo.Operation(ctx), Unknown: err, modified: map[string]time.Time{}}
	repo.Head, _ = c.Head()
	repo.Unmerged = slices.ContainsFunc(status.Changes, func(change git.Change) bool { return change.Conflicted })
	repo.sortChanges(c, status, thread, caller)
	if thread != nil {
		repo.FormerBranch = thread.FormerBranch()
	}
	if thread != nil && !caller.MovedHead && repo.Commit != "" {
		repo.compareHistory(ctx, thread)
	}
	return repo
}

// pathSet holds the paths that a thread edited, and the folders above them: a submodule or an untracked folder is one change.
// The value is true for a path that the thread removed, with all that was in it.
type pathSet map[string]bool

func (p *Placed) ownPaths() pathSet {
	own := pathSet{}
	for _, file := range p.Files {
		for name := file.Path; name != path.Dir(name); name = path.Dir(name) {
			own[name] = own[name] || name == file.Path && file.Deleted
		}
	}
	return own
}

func (s pathSet) explains(changed string) bool {
	changed = strings.TrimSuffix(changed, "/")
	if _, isOwn := s[changed]; isOwn {
		return true
	}
	for ; changed != path.Dir(changed); changed = path.Dir(changed) {
		if s[changed] {
			return true
		}
	}
	return false
}

func (r *Repository) sortChanges(c *Checkout, status git.Status, thread *Placed, caller Activity) {
	var own pathSet
	if thread != nil {
		own = thread.ownPaths()
	}
	callers := map[string]bool{}
	for file := range caller.Files {
		change, _ := status.Find(file)
		callers[change.Path] = true
	}
	stateFolders := append(clients.StateFolders(), ".context", "__pycache__")
	for _, change := range status.Changes {
		isToolState := change.Untracked && slices.Contains(stateFolders, path.Base(change.Path))
		if own.explains(change.Path) || isToolState || notes.KindOf(change.Path) != notes.None {
			continue
		}
		var writer *timeline.Call
		if !strings.HasSuffix(change.Path, "/") {
			r.modified[change.Path], _ = c.changedAt(change.Path)
		}
		if thread != nil && !thread.IsCopy() {
			writer = thread.Timeline.WriterAt(r.modified[change.Path])
		}
		switch {
		case callers[change.Path]:
		case writer != nil:
			r.SideEffects = append(r.SideEffects, change.Path)
			r.SideEffectOf = cmp.Or(r.SideEffectOf, writer)
		default:
			r.OtherChanges = append(r.OtherChanges, change)
			r.HasOtherWork = r.HasOtherWork || !change.Untracked || thread != nil && thread.isLaterWork(path.Clean(change.Path))
		}
	}
}

func (r *Repository) compareHistory(ctx context.Context, thread *Placed) {
	record := thread.Timeline
	stopped := thread.LastActive().Add(task.ClockSlack)
	// atStop is the commit that HEAD was on when the thread stopped, where the record or the reflog tells.
	// A copy's reflog is another clone's, and begins with the cloning.
	recorded := ""
	if !record.MovedHead && thread.recordedThisCheckout() {
		recorded = record.Git.Commit
	}
	atStop := ""
	if recorded != r.Commit && !thread.IsCopy() {
		atStop = thread.Checkout.Reflog().At(stopped)
	}
	if cmp.Or(recorded, atStop) == r.Commit {
		return
	}
	sinceStart, _ := thread.Checkout.Repo.Log(ctx, cmp.Or(record.Started, stopped), MaxLaterCommits)
	r.LaterCommits = slices.DeleteFunc(slices.Clone(sinceStart), func(commit git.Commit) bool { return !commit.At.After(stopped) })
	switch {
	case len(r.LaterCommits) > 0:
	case atStop != "" && atStop != r.Commit:
		r.MovedFrom = atStop
	case len(sinceStart) == 0:
		r.MovedFrom = recorded
	}
}

// isLaterWork reports whether an untracked file or folder was written after the thread stopped. A copy's times say nothing.
func (p *Placed) isLaterWork(rel string) bool {
	at, _ := p.Checkout.changedAt(rel)
	return !p.IsCopy() && at.After(p.LastActive().Add(task.ClockSlack)) && liveness.MayBeWork(rel)
}
