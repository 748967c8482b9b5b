//go:build unix

package git

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"mcp-recover/evidence/host"
	"mcp-recover/internal/fixture"
)

func open(w *fixture.World) *Repo {
	return Open(w.Env(), host.Workspace{Dir: w.Project, Root: w.Project, InGit: true})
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
	r.limit.left = 200 * time.Millisecond
	if _, err := r.Status(t.Context()); !errors.Is(err, errTimedOut) {
		t.Errorf("got %v", err)
	}
}

// inEveryFormat runs test on each way in which git stores a repository. go-git reads some of them, and the git program the rest.
func inEveryFormat(t *testing.T, test func(*testing.T, *fixture.World)) {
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
			t.Parallel()
			w := fixture.New(t)
			prepare(w)
			test(t, w)
		})
	}
}

func TestObjectsAreReadInEveryFormat(t *testing.T) {
	inEveryFormat(t, func(t *testing.T, w *fixture.World) {
		since := w.Tick()
		w.Write("docs/moon phases/full.md", "round\n")
		w.Commit("Second")
		r := open(w)
		id := w.Git("rev-parse", "HEAD")
		if head, _ := r.Head(t.Context()); head != (Head{"main", id}) {
			t.Errorf("head %+v", head)
		}
		tracked, err := r.Tracked(t.Context(), "tide.go", "absent.go", "tide.go/below", "../outside", "/", "", "two\nlines", "a blob 3", "docs/moon phases/full.md")
		if err != nil || !slices.Equal(tracked, []string{"tide.go", "docs/moon phases/full.md"}) {
			t.Errorf("tracked %q, %v", tracked, err)
		}
		if commits, _ := r.Log(t.Context(), since, 5); len(commits) != 1 || commits[0].Subject != "Second" {
			t.Errorf("commits %+v", commits)
		}
		if !r.HasCommit(id) || r.HasCommit(strings.Repeat("1", len(id))) || r.HasCommit("HEAD") {
			t.Error("commits are confused")
		}
	})
}

func TestARepositoryWithoutCommitsHoldsNothing(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		w := fixture.New(t)
		w.Must(os.RemoveAll(w.Path(".git")))
		w.Git("init", "-q", "-b", "main", "--object-format="+format)
		r := open(w)
		head, headErr := r.Head(t.Context())
		tracked, trackedErr := r.Tracked(t.Context(), "tide.go")
		commits, logErr := r.Log(t.Context(), time.Time{}, 5)
		w.Must(errors.Join(headErr, trackedErr, logErr))
		if head != (Head{Branch: "main"}) || len(tracked)+len(commits) > 0 {
			t.Errorf("%s: head %+v, tracked %q, commits %+v", format, head, tracked, commits)
		}
	}
}

func TestAStoppedPatchIsToldFromARebase(t *testing.T) {
	w := fixture.New(t)
	w.Git("switch", "-q", "-c", "side")
	w.Write("README.md", "# one title\n")
	w.Commit("One")
	w.Write("../one.patch", w.Git("format-patch", "-1", "--stdout")+"\n")
	w.Git("switch", "-q", "main")
	w.Write("README.md", "# another title\n")
	w.Commit("Another")
	for want, args := range map[string][]string{"git am": {"am", "../one.patch"}, "rebase": {"rebase", "--apply", "side"}} {
		cmd := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
		cmd.Dir = w.Project
		cmd.Env = w.Env().Vars
		_ = cmd.Run() // it stops on the conflict
		if got := open(w).Operation(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		w.Git(args[0], "--abort")
	}
}

func TestAnUntrackedFolderCoversAllItsFiles(t *testing.T) {
	status := Status{Changes: []Change{{Path: "docs/", Untracked: true}, {Path: "docs/a.md"}, {Path: "moon", Submodule: true}}}
	for file, want := range map[string]string{"docs/a.md": "docs/a.md", "docs/deep/z.md": "docs/", "docs2/a.md": "", "moon/phase.go": "", "/": ""} {
		if got, found := status.Find(file); got.Path != want || found != (want != "") {
			t.Errorf("%s: got %+v", file, got)
		}
	}
}

func TestFiltersAreFoundInEveryConfigurationFile(t *testing.T) {
	for _, file := range []string{"../.gitconfig", "../.config/git/config", ".git/config", ".git/config.worktree"} {
		w := fixture.New(t)
		w.Git("config", "extensions.worktreeConfig", "true")
		w.Write(file, "[extensions]\nworktreeConfig = true\n[core]\nrepositoryformatversion = 1\n[FILTER \"tidy\"]\nclean = tidy\n")
		if settings, err := open(w).withoutFilters(t.Context()); !slices.Contains(settings, setting{"filter.tidy.clean", ""}) {
			t.Errorf("%s: got %v, %v", file, settings, err)
		}
	}
}

func TestTheTimeLimitIsSharedAndEndsGitsChildren(t *testing.T) {
	w := fixture.New(t)
	pipe := filepath.Join(w.Home, "pipe")
	w.Must(syscall.Mkfifo(pipe, 0o600))
	w.Write("../bin/git", "#!/bin/sh\nsleep 600 >"+pipe+" &\nwait\n")
	w.Must(os.Chmod(w.Path("../bin/git"), 0o755))
	r := open(w)
	r.env.Vars = append(r.env.Vars, "PATH="+w.Path("../bin")+":"+r.env.Get("PATH"))
	r.limit.left = time.Second
	childEnded := make(chan error)
	go func() {
		_, err := os.ReadFile(pipe) // returns when the child's end closes
		childEnded <- err
	}()
	if _, err := r.Status(t.Context()); !errors.Is(err, errTimedOut) || !r.TimedOut() {
		t.Errorf("status: got %v", err)
	}
	if _, err := r.Head(t.Context()); !errors.Is(err, errTimedOut) {
		t.Errorf("a later question got time of its own: %v", err)
	}
	select {
	case err := <-childEnded:
		w.Must(err)
	case <-time.After(time.Minute):
		t.Error("git's child outlived it")
	}
}

func TestTimeBetweenQuestionsIsNotCounted(t *testing.T) {
	limit := timeLimit{left: time.Hour, deadline: time.Now().Add(-time.Hour)}
	ctx, stop := limit.start(t.Context())
	defer stop()
	if ctx.Err() != nil {
		t.Error("an earlier question's deadline was used")
	}
}

func TestARemoteIsRecognisedByAnyProtocol(t *testing.T) {
	w := fixture.New(t)
	w.Git("remote", "add", "origin", "git@example.com:harbour/almanac.git")
	if r := open(w); !r.HasRemote("https://example.com/harbour/almanac") || r.HasRemote("https://example.com/harbour/other") || r.HasRemote("") {
		t.Error("remotes are confused")
	}
}
