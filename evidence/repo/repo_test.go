//go:build unix

package repo

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"mcp-recover/evidence/workspace"
	"mcp-recover/internal/fixture"
)

func open(w *fixture.World) *Repo {
	return Open(w.Env(), workspace.Workspace{Dir: w.Project, Root: w.Project, InGit: true})
}

func dirty(w *fixture.World) {
	w.Write("tide.go", "changed\n")
	w.Write("new folder/a b.txt", "new\n")
	w.Write("local/ignored.txt", "")
	w.Write("excluded.txt", "")
	w.Write(".git/info/exclude", "excluded.txt\n")
}

func TestStatusWithGitAndWithout(t *testing.T) {
	w := fixture.New(t)
	dirty(w)
	for _, installed := range []bool{true, false} {
		r := open(w)
		if !installed {
			r.env.Vars = nil
		}
		status, err := r.Status(t.Context())
		w.Must(err)
		untracked, found := status.Find("new folder/a b.txt")
		if _, changed := status.Find("tide.go"); !changed || !found || !untracked.Untracked || len(status.Changes) != 2 || (status.Approximate == "") != installed {
			t.Errorf("git installed %t: got %+v", installed, status)
		}
		if ignored, _ := r.Ignored(t.Context(), "local/new.md", "excluded.txt", "README.md"); !slices.Equal(ignored, []string{"local/new.md", "excluded.txt"}) {
			t.Errorf("git installed %t: ignored %q", installed, ignored)
		}
	}
}

func TestARepositorysConfigurationRunsNoProgram(t *testing.T) {
	w := fixture.New(t)
	program, marker := filepath.Join(w.Home, "program"), filepath.Join(w.Home, "ran")
	w.Write(".gitattributes", "*.go filter=a=b\n*.md filter=included\n")
	w.Commit("Add filters")
	for _, path := range []string{program, w.Path(".git/hooks/post-index-change"), w.Path("git")} {
		w.Write(path, "#!/bin/sh\ntouch "+marker+"\ncat\n")
		w.Must(os.Chmod(path, 0o755))
	}
	w.Write(".git/more", fmt.Sprintf("[filter \"included\"]\nprocess = %s\n", program))
	w.Write(".git/config", w.Read(".git/config")+fmt.Sprintf("[include]\npath = more\n[core]\nfsmonitor = %[1]s\npager = %[1]s\n[filter \"a=b\"]\nclean = %[1]s\nrequired = true\n", program))
	w.Write("tide.go", w.Read("tide.go"))
	w.Write("README.md", w.Read("README.md"))
	index := w.Read(".git/index")
	r := open(w)
	r.env.Vars = append(r.env.Vars, "PATH=.:"+r.env.Get("PATH"))
	status, err := r.Status(t.Context())
	w.Must(err)
	_, err = r.Ignored(t.Context(), "a")
	w.Must(err)
	if _, err := os.Stat(marker); err == nil || status.Approximate != "" || w.Read(".git/index") != index {
		t.Errorf("a program ran, git failed or the index changed: %+v", status)
	}
}

func TestAHungGitOrAFIFOCostsAnErrorOnly(t *testing.T) {
	w := fixture.New(t)
	w.Must(os.Remove(w.Path(".git/index")))
	w.Must(syscall.Mkfifo(w.Path(".git/index"), 0o600))
	r := open(w)
	r.timeout = 200 * time.Millisecond
	if _, err := r.Status(t.Context()); !errors.Is(err, errHung) {
		t.Errorf("got %v", err)
	}
}

func TestObjectsAreReadInEveryFormat(t *testing.T) {
	for name, prepare := range map[string]func(*fixture.World){
		"plain":  func(*fixture.World) {},
		"packed": func(w *fixture.World) { w.Git("gc", "-q") },
		"sparse": func(w *fixture.World) { w.Git("sparse-checkout", "set", "docs") },
		"worktree": func(w *fixture.World) {
			w.Git("branch", "-m", "first")
			w.Git("worktree", "add", "-q", "-b", "main", "../linked")
			w.Project = filepath.Join(w.Home, "linked")
		},
		"sha256": func(w *fixture.World) {
			w.Must(os.RemoveAll(w.Path(".git")))
			w.Git("init", "-q", "-b", "main", "--object-format=sha256")
			w.Commit("Start")
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := fixture.New(t)
			prepare(w)
			since := w.Tick()
			w.Commit("Second")
			r := open(w)
			head, _ := r.Head(t.Context())
			tracked, _ := r.Tracked(t.Context(), "tide.go", "absent.go")
			commits, _ := r.Log(t.Context(), since, 5)
			if head != (Head{"main", w.Git("rev-parse", "HEAD")}) || !slices.Equal(tracked, []string{"tide.go"}) || len(commits) != 1 || commits[0].Subject != "Second" {
				t.Errorf("head %+v, tracked %q, commits %+v", head, tracked, commits)
			}
		})
	}
}

func TestARemoteIsRecognisedByAnyProtocol(t *testing.T) {
	w := fixture.New(t)
	w.Git("remote", "add", "origin", "git@example.com:harbour/almanac.git")
	if r := open(w); !r.HasRemote("https://example.com/harbour/almanac") || r.HasRemote("https://example.com/harbour/other") || r.HasRemote("") {
		t.Error("remotes are confused")
	}
}
