package repo

import (
	"testing"
	"time"

	"mcp-recover/evidence/workspace"
	"mcp-recover/internal/fixture"
)

func TestTheFrontPassesOnWhatGitSays(t *testing.T) {
	w := fixture.New(t)
	if Open(w.Env(), workspace.Workspace{Root: w.Home}) != nil {
		t.Error("a folder outside git was opened")
	}
	w.Write("docs/new.md", "new\n")
	r := Open(w.Env(), workspace.Workspace{Root: w.Project, InGit: true})
	status, _ := r.Status(t.Context())
	if change, _ := status.Find("docs/new.md"); change != (Change{Path: "docs/", Untracked: true}) {
		t.Errorf("status %+v", status)
	}
	head, _ := r.Head(t.Context())
	commits, _ := r.Log(t.Context(), time.Time{}, 5)
	if head.Branch != "main" || len(commits) != 1 || commits[0].ID != head.Commit {
		t.Errorf("head %+v, commits %+v", head, commits)
	}
}
