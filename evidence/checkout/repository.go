package checkout

import (
	"cmp"
	"context"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/clients"
	"mcp-recover/evidence/git"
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
	// Unknown is why the status could not be had, and Approximate why it is not git's own.
	Unknown     string
	Approximate string

	// OtherChanges are the dirty paths that neither the thread nor the caller explains.
	OtherChanges []git.Change
	// SideEffects are the dirty files that were written while a command of the thread's ran, such as SideEffectOf.
	SideEffects  []string
	SideEffectOf *timeline.Call
	// Modified holds the times of the dirty files that are not the thread's.
	Modified map[string]time.Time

	FormerBranch string
	LaterCommits []git.Commit // newest first
	// MovedFrom is the commit that HEAD has left without a new commit being made, if it has.
	MovedFrom string
}

// Activity is what a session other than the thread has done in the checkout.
type Activity struct {
	Files     map[string]bool
	MovedHead bool
}

// InspectRepository returns nil outside git. thread is nil where there is no transcript.
func (c *Checkout) InspectRepository(ctx context.Context, thread *Placed, caller Activity) *Repository {
	if c.Repo == nil {
		return nil
	}
	status, err := c.Status()
	repo := &Repository{Stashes: len(c.Repo.Stashes(ctx)), Operation: c.Repo.Operation(ctx), Modified: map[string]time.Time{}}
	if err != nil {
		repo.Unknown = err.Error()
	}
	repo.Head, _ = c.Head()
	repo.Unmerged = slices.ContainsFunc(status.Changes, func(change git.Change) bool { return change.Conflicted })
	repo.sortChanges(c, status, thread, caller)
	if thread != nil {
		repo.FormerBranch = thread.FormerBranch()
	}
	if thread != nil && !caller.MovedHead {
		repo.compareHistory(ctx, thread)
	}
	return repo
}

func (r *Repository) sortChanges(c *Checkout, status git.Status, thread *Placed, caller Activity) {
	threads := map[string]bool{}
	for i := 0; thread != nil && i < len(thread.Files); i++ {
		change, _ := status.Find(thread.Files[i].Path)
		threads[change.Path] = true
		for dir := path.Dir(thread.Files[i].Path); dir != "." && dir != "/"; dir = path.Dir(dir) {
			threads[dir] = true // a submodule that it edited may have moved to a new commit
		}
	}
	callers := map[string]bool{}
	for file := range caller.Files {
		change, _ := status.Find(file)
		callers[change.Path] = true
	}
	stateFolders := append(clients.StateFolders(), ".context", "__pycache__")
	for _, change := range status.Changes {
		isToolState := change.Untracked && slices.Contains(stateFolders, path.Base(change.Path))
		if threads[change.Path] || isToolState || notes.KindOf(change.Path) != notes.None {
			continue
		}
		var writer *timeline.Call
		if info, err := os.Lstat(c.Absolute(change.Path)); err == nil && !strings.HasSuffix(change.Path, "/") {
			r.Modified[change.Path] = info.ModTime()
			if thread != nil && !thread.IsCopy() {
				writer = thread.Timeline.WriterAt(info.ModTime())
			}
		}
		switch {
		case callers[change.Path]:
		case writer != nil:
			r.SideEffects = append(r.SideEffects, change.Path)
			r.SideEffectOf = cmp.Or(r.SideEffectOf, writer)
		default:
			r.OtherChanges = append(r.OtherChanges, change)
		}
	}
}

func (r *Repository) compareHistory(ctx context.Context, thread *Placed) {
	record := thread.Timeline
	repo := thread.Checkout.Repo
	if r.Commit == record.Git.Commit && !record.MovedHead {
		return
	}
	stopped := thread.LastActive().Add(task.ClockSlack)
	sinceStart, _ := repo.Log(ctx, cmp.Or(record.Started, stopped), MaxLaterCommits)
	r.LaterCommits = slices.DeleteFunc(slices.Clone(sinceStart), func(commit git.Commit) bool { return !commit.At.After(stopped) })
	if len(r.LaterCommits) > 0 {
		return
	}
	// A copy's reflog is another clone's, and begins with the cloning.
	if from := repo.HeadAt(ctx, stopped); from != "" && from != r.Commit && !thread.IsCopy() {
		r.MovedFrom = from
	} else if r.Commit != "" && len(sinceStart) == 0 && !record.MovedHead && thread.recordedThisCheckout() {
		r.MovedFrom = record.Git.Commit
	}
}

// HasOtherWork reports whether tracked files hold changes that nothing explains.
func (r *Repository) HasOtherWork() bool {
	return slices.ContainsFunc(r.OtherChanges, func(change git.Change) bool { return !change.Untracked })
}
