//go:build unix

package git

import (
	"errors"
	"fmt"
	"maps"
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

func TestStatusListsDirtyPaths(t *testing.T) {
	w := fixture.New(t)
	dirty(w)
	w.Git("mv", "README.md", "ABOUT.md")
	want := []Change{{Path: "ABOUT.md"}, {Path: "README.md"}, {Path: "new folder/", Untracked: true}, {Path: "tide.go"}}
	if status, err := open(w).Status(t.Context()); err != nil || !slices.Equal(status.Changes, want) {
		t.Errorf("got %+v, %v", status, err)
	}
}

func TestWithoutGitOnlyIgnorePatternsAreKnown(t *testing.T) {
	w := fixture.New(t)
	dirty(w)
	r := open(w)
	r.env.Vars = nil
	_, statusErr := r.Status(t.Context())
	_, headErr := r.Head(t.Context())
	if !errors.Is(statusErr, errNoGit) || !errors.Is(headErr, errNoGit) {
		t.Errorf("status: %v; head: %v", statusErr, headErr)
	}
	if ignored := r.Ignored(t.Context(), "local/new.md", "excluded.txt", "README.md"); !slices.Equal(ignored, []string{"local/new.md", "excluded.txt"}) {
		t.Errorf("ignored %q", ignored)
	}
}

func TestAnOldGitRunsNoFilter(t *testing.T) {
	for name, isKnown := range map[string]bool{"mark": true, "a=b": false} {
		w := fixture.New(t)
		marker := filepath.Join(w.Home, "ran")
		w.Git("config", "filter."+name+".clean", "touch "+marker+"; cat")
		w.Write(".git/info/attributes", "* filter="+name+"\n")
		w.Write("tide.go", w.Read("tide.go"))
		program, _ := w.Env().Program("git")
		w.Write("../bin/git", "#!/bin/sh\nunset GIT_CONFIG_COUNT\ncase \"$*\" in *--config-env*) exit 129;; esac\nexec "+program+" \"$@\"\n")
		w.Must(os.Chmod(w.Path("../bin/git"), 0o755))
		r := open(w)
		r.env.Vars = append(r.env.Vars, "PATH="+w.Path("../bin")+":"+r.env.Get("PATH"))
		if _, err := r.Status(t.Context()); (err == nil) != isKnown || exists(w.Home, "ran") {
			t.Errorf("%s: the filter ran, or got %v", name, err)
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
	if _, err := os.Stat(marker); err == nil || w.Read(".git/index") != index {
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

// inEveryFormat runs test on each way in which git stores a repository.
func inEveryFormat(t *testing.T, test func(*testing.T, *fixture.World)) {
	for name, prepare := range map[string]func(*fixture.World){
		"plain":  func(*fixture.World) {},
		"packed": func(w *fixture.World) { w.Git("gc", "-q") },
		"maintained": func(w *fixture.World) {
			w.Git("maintenance", "run", "--task=loose-objects")
			w.Git("prune-packed")
		},
		"sparse": func(w *fixture.World) {
			w.Git("sparse-checkout", "init", "--cone")
			w.Git("sparse-checkout", "set", "docs")
		},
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
		if head, _ := r.Reflog(t.Context()).Head(); head != (Head{"main", id}) {
			t.Errorf("the reflog's head %+v", head)
		}
		if names := r.FilesIn(t.Context(), id, "docs"); !slices.Equal(names, []string{"moon phases/full.md"}) {
			t.Errorf("the folder holds %q", names)
		}
		tracked, err := r.Tracked(t.Context(), "tide.go", "absent.go", "tide.go/below", "../outside", "/", "", "two\nlines", "a blob 3", "docs/moon phases/full.md")
		if err != nil || !slices.Equal(tracked, []string{"tide.go", "docs/moon phases/full.md"}) {
			t.Errorf("tracked %q, %v", tracked, err)
		}
		blobs, err := r.FilesAt(t.Context(), "HEAD~1", "README.md", "docs/moon phases/full.md")
		if err != nil || !maps.Equal(blobs, map[string]Blob{"README.md": {Content: "# almanac\n"}}) {
			t.Errorf("files %+v, %v", blobs, err)
		}
		if changed := slices.Collect(r.ChangedSince(t.Context(), r.Reflog(t.Context()).At(since))); !slices.Equal(changed, []string{"docs/moon phases/full.md"}) {
			t.Errorf("changed %q", changed)
		}
		if commits, _ := r.Log(t.Context(), since, 5); len(commits) != 1 || commits[0].Subject != "Second" {
			t.Errorf("commits %+v", commits)
		}
		if !r.HasCommit(t.Context(), id) || r.HasCommit(t.Context(), strings.Repeat("1", len(id))) || r.HasCommit(t.Context(), "HEAD") {
			t.Error("commits are confused")
		}
	})
}

func TestAStoreGivesTheFilesOfATree(t *testing.T) {
	w := fixture.New(t)
	w.Git("clone", "-q", "--bare", "--shared", ".", "../store")
	blobs, err := OpenStore(w.Env(), w.Path("../store")).FilesAt(t.Context(), w.Git("rev-parse", "HEAD^{tree}"), "tide.go")
	if err != nil || blobs["tide.go"].Content != w.Read("tide.go") {
		t.Errorf("got %+v, %v", blobs, err)
	}
}

func TestADetachedHeadHasNoBranch(t *testing.T) {
	w := fixture.New(t)
	w.Git("switch", "-q", "--detach")
	if head, isShown := open(w).Reflog(t.Context()).Head(); isShown {
		t.Errorf("the reflog shows %+v", head)
	}
	if head, err := open(w).Head(t.Context()); err != nil || head != (Head{Commit: w.Git("rev-parse", "HEAD")}) {
		t.Errorf("got %+v, %v", head, err)
	}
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

func TestAStoppedOperationIsNamed(t *testing.T) {
	for name, test := range map[string]struct{ commands, want string }{
		"a patch":             {"am ../one.patch", "git am"},
		"a rebase":            {"rebase --apply side", "rebase"},
		"a merge":             {"merge side", "merge"},
		"a pick":              {"cherry-pick side~1", "cherry-pick"},
		"between two picks":   {"cherry-pick main..side; commit -am Settle", "cherry-pick"},
		"between two reverts": {"revert --no-edit side~1 side; commit -am Settle", "revert"},
		"after the last pick": {"cherry-pick side~1; commit -am Settle", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := fixture.New(t)
			w.Git("switch", "-q", "-c", "side")
			w.Write("README.md", "# one title\n")
			w.Commit("One")
			w.Write("../one.patch", w.Git("format-patch", "-1", "--stdout")+"\n")
			w.Write("NOTES.md", "tides\n")
			w.Commit("Two")
			w.Git("switch", "-q", "main")
			w.Write("README.md", "# another title\n")
			w.Commit("Another")
			for command := range strings.SplitSeq(test.commands, ";") {
				cmd := exec.Command("git", strings.Fields("-c user.name=test -c user.email=test@example.com "+command)...)
				cmd.Dir = w.Project
				cmd.Env = w.Env().Vars
				_ = cmd.Run() // it stops on the conflict
			}
			if got := open(w).Operation(t.Context()); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestAnUntrackedFolderCoversAllItsFiles(t *testing.T) {
	status := Status{Changes: []Change{{Path: "docs/", Untracked: true}, {Path: "docs/a.md"}, {Path: "moon"}}}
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
		if options, err := open(w).withoutFilters(t.Context()); !slices.Contains(options, "filter.tidy.clean=") {
			t.Errorf("%s: got %v, %v", file, options, err)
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
