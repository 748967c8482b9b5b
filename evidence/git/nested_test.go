//go:build unix

package git

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"mcp-recover/internal/fixture"
)

// withSubmodules makes a project with the submodule lib/moon, which has the submodule sun.
func withSubmodules(t *testing.T) *fixture.World {
	add := func(w *fixture.World, source, folder string) {
		w.Git("-c", "protocol.file.allow=always", "submodule", "add", "-q", source, folder)
		w.Git("-c", "protocol.file.allow=always", "submodule", "update", "-q", "--init", "--recursive")
		w.Commit("Add a submodule")
	}
	moon := fixture.New(t)
	add(moon, fixture.New(t).Project, "sun")
	w := fixture.New(t)
	add(w, moon.Project, "lib/moon")
	return w
}

func TestStatusLooksInsideSubmodules(t *testing.T) {
	w := withSubmodules(t)
	w.Git("config", "submodule.lib/moon.ignore", "all")
	w.Write("lib/moon/README.md", "changed\n")
	w.Write("lib/moon/sun/rays.go", "new\n")
	w.Write("lib/moon/local/ignored.txt", "")
	want := []Change{{Path: "lib/moon/README.md"}, {Path: "lib/moon/sun/rays.go", Untracked: true}}
	r := open(w)
	status, err := r.Status(t.Context())
	if err != nil || !slices.Equal(status.Changes, want) {
		t.Errorf("got %+v, %v", status, err)
	}
	dirty, err := r.Dirty(t.Context(), status, "lib/moon/tide.go", "lib/moon/sun/rays.go")
	if err != nil || !slices.Equal(dirty, []string{"lib/moon/sun/rays.go"}) {
		t.Errorf("dirty %q, %v", dirty, err)
	}
	ignored := r.Ignored(t.Context(), ":(odd)", "lib/moon/README.md", "lib/moon/sun/local/a", "local/b")
	if !slices.Equal(ignored, []string{"lib/moon/sun/local/a", "local/b"}) {
		t.Errorf("ignored %q", ignored)
	}
}

func TestACommitInASubmoduleIsTrackedAndClean(t *testing.T) {
	w := withSubmodules(t)
	w.Write("lib/moon/phase.go", "new\n")
	w.Git("-C", "lib/moon", "add", "-A")
	w.Git("-C", "lib/moon", "commit", "-q", "-m", "Add phases")
	r := open(w)
	if status, _ := r.Status(t.Context()); !slices.Equal(status.Changes, []Change{{Path: "lib/moon"}}) {
		t.Errorf("got %+v", status)
	}
	want := []string{"lib/moon/sun/tide.go", "tide.go", "lib/moon/phase.go"}
	if tracked, _ := r.Tracked(t.Context(), append(want, "lib/moon/absent.go")...); !slices.Equal(tracked, want) {
		t.Errorf("tracked %q", tracked)
	}
}

func TestASubmodulesConfigurationRunsNoProgram(t *testing.T) {
	w := withSubmodules(t)
	marker := filepath.Join(w.Home, "ran")
	for _, folder := range []string{"lib/moon", "lib/moon/sun"} {
		w.Git("-C", folder, "config", "filter.mark.clean", "touch "+marker+"; cat")
		w.Git("-C", folder, "config", "core.fsmonitor", "touch "+marker)
		w.Write(folder+"/.gitattributes", "* filter=mark\n")
		w.Write(folder+"/tide.go", w.Read(folder+"/tide.go"))
	}
	status, err := open(w).Status(t.Context())
	w.Must(err)
	if _, err := os.Stat(marker); err == nil || len(status.Changes) != 2 {
		t.Errorf("a program ran, or git failed: %+v", status)
	}
}

func TestASubmoduleThatIsNotClonedIsLeftAlone(t *testing.T) {
	w := withSubmodules(t)
	w.Must(os.RemoveAll(w.Path("lib/moon")))
	w.Must(os.RemoveAll(w.Path(".git/modules")))
	w.Must(os.Mkdir(w.Path("lib/moon"), 0o755))
	r := open(w)
	if status, err := r.Status(t.Context()); err != nil || len(status.Changes) > 0 || exists(w.Project, ".git/modules") {
		t.Errorf("got %+v, %v", status, err)
	}
}

func TestANestedRepositoryAnswersForItsOwnFiles(t *testing.T) {
	for name, folder := range map[string]string{"untracked": "vendor/moon", "ignored": "local/moon", "added without .gitmodules": "moon"} {
		w := fixture.New(t)
		w.Git("clone", "-q", fixture.New(t).Project, folder)
		if folder == "moon" {
			w.Commit("Embed a repository")
		}
		clean := folder + "/tide.go"
		changed := folder + "/README.md"
		w.Write(changed, "changed\n")
		r := open(w)
		status, err := r.Status(t.Context())
		w.Must(err)
		if _, listed := status.Find(changed); listed != (name == "untracked") {
			t.Errorf("%s: got %+v", name, status)
		}
		tracked, _ := r.Tracked(t.Context(), clean, changed)
		dirty, _ := r.Dirty(t.Context(), status, clean, changed, "tide.go")
		ignored := r.Ignored(t.Context(), clean)
		if len(tracked) != 2 || !slices.Equal(dirty, []string{changed}) || (len(ignored) == 1) != (name == "ignored") {
			t.Errorf("%s: tracked %q, dirty %q, ignored %q", name, tracked, dirty, ignored)
		}
	}
}
