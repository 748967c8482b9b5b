package recovery

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/excerpt"
	"mcp-recover/evidence/handoff"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/repo"
	"mcp-recover/schemas"
)

const (
	maxOtherChanges = 15
	maxTimed        = 500
)

// gitReport is the repository as it bears on a thread.
type gitReport struct {
	git          *schemas.Git
	conflicts    []schemas.Conflict
	otherWork    bool                 // in tracked files
	modified     map[string]time.Time // of dirty files that the thread does not explain
	unknown      string               // why the state could not be had
	warnings     []string
	cut          bool
	sideEffects  []string // dirty files that the thread's commands probably wrote
	laterCommits int
}

// inspectGit takes a nil thread where there is no transcript.
func (c *checkout) inspectGit(ctx context.Context, t, caller *thread, whole bool) gitReport {
	report := gitReport{modified: map[string]time.Time{}}
	if c.repo == nil {
		return report
	}
	head, _ := c.head()
	status, err := c.status()
	if err != nil {
		report.unknown = "git state unknown: " + err.Error()
		report.warnings = append(report.warnings, report.unknown)
	} else if status.Approximate != "" {
		report.warnings = append(report.warnings, "git status is approximate: "+status.Approximate)
	}
	report.git = &schemas.Git{Branch: head.Branch, Head: shortID(head.Commit), Stashes: status.Stashes, Operation: c.repo.Operation()}
	if report.git.Operation != "" {
		report.conflict(schemas.ConflictGitOperation, "A %s is under way; finish or abort it before other work.", report.git.Operation)
	} else if slices.ContainsFunc(status.Changes, func(change repo.Change) bool { return change.Conflicted }) {
		report.conflict(schemas.ConflictGitOperation, "Some files have unresolved merge conflicts.")
	}
	report.addOtherChanges(c, status, t, caller)
	if report.cut = !whole && len(report.git.OtherChanges) > maxOtherChanges; report.cut {
		report.git.OtherChanges = report.git.OtherChanges[:maxOtherChanges]
	}
	if t != nil {
		report.compareHistory(ctx, t, caller, head)
	}
	return report
}

func shortID(commit string) string { return commit[:min(len(commit), 10)] }

func (r *gitReport) conflict(kind schemas.ConflictKind, format string, values ...any) {
	r.conflicts = append(r.conflicts, schemas.Conflict{Kind: kind, Text: fmt.Sprintf(format, values...)})
}

func (r *gitReport) addOtherChanges(c *checkout, status repo.Status, t, caller *thread) {
	own, callers := coveredBy(t, status), coveredBy(caller, status)
	for _, change := range status.Changes {
		if own[change.Path] || handoff.KindOf(change.Path) != handoff.None || isToolState(change) {
			continue
		}
		if len(r.modified) < maxTimed && !strings.HasSuffix(change.Path, "/") {
			if info, err := os.Lstat(c.absolute(change.Path)); err == nil {
				r.modified[change.Path] = info.ModTime()
			}
		}
		if callers[change.Path] {
			continue
		}
		if modified, timed := r.modified[change.Path]; timed && t != nil && !t.moved && t.trail.Wrote(modified) {
			r.sideEffects = append(r.sideEffects, change.Path)
			continue
		}
		r.otherWork = r.otherWork || !change.Untracked
		r.git.OtherChanges = append(r.git.OtherChanges, change.Path)
	}
}

// coveredBy returns the dirty paths that a thread's edits explain.
func coveredBy(t *thread, status repo.Status) map[string]bool {
	covered := map[string]bool{}
	for i := 0; t != nil && i < len(t.trail.Files); i++ {
		if change, ok := status.Find(t.trail.Files[i].Path); ok {
			covered[change.Path] = true
		}
	}
	return covered
}

func isToolState(change repo.Change) bool {
	return change.Untracked && slices.Contains([]string{".claude", ".context", ".codex", ".gemini", ".opencode", "__pycache__"}, filepath.Base(change.Path))
}

// formerBranch returns the branch that the thread recorded, if the checkout is now on another.
func (t *thread) formerBranch() string {
	head, err := t.checkout.head()
	if err != nil || !t.recordedThisCheckout() || head.Branch == t.trail.Git.Branch {
		return ""
	}
	return t.trail.Git.Branch
}

// recordedThisCheckout is false when the client noted the git state of some other folder.
func (t *thread) recordedThisCheckout() bool {
	return t.moved || t.checkout.rootOf(history.CleanPath(t.Dir)) == t.checkout.Root
}

func (r *gitReport) compareHistory(ctx context.Context, t, caller *thread, head repo.Head) {
	if former := t.formerBranch(); former != "" {
		now := "on " + head.Branch
		if head.Branch == "" {
			now = "on a detached HEAD"
		}
		r.conflict(schemas.ConflictBranchChanged, "The session recorded branch %s; the checkout is now %s.", former, now)
	}
	if caller != nil && caller.trail.MovedHead || head.Commit == t.trail.Git.Commit {
		return
	}
	const most = 20
	commits, _ := t.checkout.repo.Log(ctx, cmp.Or(t.trail.Started, t.lastActivity()), most)
	later := slices.DeleteFunc(slices.Clone(commits), func(commit repo.Commit) bool { return !commit.At.After(t.lastActivity().Add(clockSlack)) })
	r.laterCommits = len(later)
	switch recorded := t.trail.Git.Commit; {
	case len(later) == most:
		r.conflict(schemas.ConflictHeadMoved, "At least %d commits were made after the session stopped.", most)
	case len(later) > 0:
		r.conflict(schemas.ConflictHeadMoved, "%d commit(s) were made after the session stopped, the latest “%s”.", len(later), excerpt.Line(later[0].Subject, 80))
	case len(commits) == 0 && recorded != "" && !t.trail.MovedHead && t.recordedThisCheckout():
		r.conflict(schemas.ConflictHeadMoved, "The session started at commit %s; HEAD is now %s.", shortID(recorded), shortID(head.Commit))
	}
}
