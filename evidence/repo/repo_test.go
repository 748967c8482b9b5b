package repo

import (
	"slices"
	"testing"
	"time"

	"mcp-recover/evidence/host"
	"mcp-recover/internal/fixture"
)

func TestTheFrontPassesOnWhatGitSays(t *testing.T) {
	w := fixture.New(t)
	if Open(w.Env(), host.Workspace{Root: w.Home}) != nil {
		t.Error("a folder outside git was opened")
	}
	w.Write("docs/new.md", "new\n")
	r := Open(w.Env(), host.Workspace{Root: w.Project, InGit: true})
	status, _ := r.Status(t.Context())
	if change, _ := status.Find("docs/new.md"); change != (Change{Path: "docs/", Untracked: true}) {
		t.Errorf("status %+v", status)
	}
	head, _ := r.Head(t.Context())
	commits, _ := r.Log(t.Context(), time.Time{}, 5)
	if head.Branch != "main" || len(commits) != 1 || commits[0].ID != head.Commit {
		t.Errorf("head %+v, commits %+v", head, commits)
	}
	if tracked, _ := r.Tracked(t.Context(), "tide.go", "docs/new.md"); !slices.Equal(tracked, []string{"tide.go"}) || !r.HasCommit(head.Commit) {
		t.Errorf("tracked %q, or HEAD's commit is not found", tracked)
	}
	w.Git("remote", "add", "origin", "https://example.com/almanac.git")
	w.Git("worktree", "add", "-q", "../other")
	w.Write(".git/index.lock", "")
	r = Open(w.Env(), host.Workspace{Root: w.Project, InGit: true})
	if !r.HasRemote("git@example.com:almanac") || len(r.OtherWorktrees()) != 1 || len(r.Locks()) != 1 {
		t.Errorf("worktrees %q, locks %q, or the remote is not found", r.OtherWorktrees(), r.Locks())
	}
}
