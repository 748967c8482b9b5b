//go:build unix

package checkout

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mcp-recover/evidence/decide"
	"mcp-recover/evidence/host"
	"mcp-recover/evidence/search"
	"mcp-recover/internal/fixture"
)

const (
	oldLine = "return hour * scale"
	newLine = "return hour * scale / centimetres"
	moon    = "package almanac\n\nfunc Phase(day int) int { return day % 29 }\n"
)

// scene is a session being acted out, on record and on disk.
type scene struct{ *fixture.Claude }

func newScene(t *testing.T) scene {
	t.Parallel()
	w := fixture.New(t)
	s := scene{w.Claude("s1", w.Project)}
	s.Prompt(fixture.Goal)
	return s
}

// run records a command, during which effect happens.
func (s scene) run(command string, effect func()) {
	call := s.Start(command)
	s.byHand(effect)
	s.Answer(call, "", false, "{}")
}

// git has the agent run git.
func (s scene) git(args string) {
	s.run("git "+args, func() { s.Git(strings.Fields(args)...) })
}

func (s scene) userGit(args string) { s.byHand(func() { s.Git(strings.Fields(args)...) }) }

// byHand dates what effect has touched by the world's clock.
func (s scene) byHand(effect func()) {
	effect()
	s.Tick()
	s.Must(filepath.Walk(s.Home, func(path string, info os.FileInfo, err error) error {
		switch {
		case err != nil:
			return err
		case info.Name() == ".git" && info.IsDir():
			return filepath.SkipDir
		case info.ModTime().After(s.Now):
			return os.Chtimes(path, s.Now, s.Now)
		}
		return nil
	}))
}

func (s scene) remove(name string) func() { return func() { s.Must(os.RemoveAll(s.Path(name))) } }

func (s scene) edit() { s.Edit("tide.go", oldLine, newLine) }

func (s scene) stop() {
	s.byHand(func() {})
	s.HitLimit()
	s.Save()
}

func (s scene) place() (*Set, search.Entry, *Placed) {
	ws, err := host.Locate(s.Project, s.Home)
	s.Must(err)
	catalog := search.NewCatalog(s.Env(), nil)
	entry, err := catalog.ByID(s.Context(), "", s.ID).One(s.ID)
	s.Must(err)
	set := NewSet(s.Context(), s.Env(), ws)
	return set, entry, set.Place(s.Context(), catalog.Read(s.Context(), entry, ""))
}

func (s scene) states() string {
	_, _, placed := s.place()
	var states []string
	for _, file := range placed.InspectFiles(s.Context(), true) {
		state := strings.TrimPrefix(file.Path, s.Home) + " " + string(file.State)
		if file.Lost {
			state += " lost"
		}
		states = append(states, strings.TrimSpace(state+" "+file.Elsewhere))
	}
	return strings.Join(states, "; ")
}

func TestWhatBecameOfAnEdit(t *testing.T) {
	nothing := func(scene) {}
	wipe := func(s scene) {
		s.userGit("reset -q --hard")
		s.userGit("clean -qfd")
	}
	for name, test := range map[string]struct {
		during, after func(scene)
		want          string
	}{
		"left alone":            {scene.edit, nothing, "tide.go uncommitted"},
		"committed by the user": {scene.edit, func(s scene) { s.Commit("Save") }, "tide.go committed"},
		"thrown away":           {scene.edit, wipe, "tide.go reverted lost"},
		"stashed":               {scene.edit, func(s scene) { s.userGit("stash -q") }, "tide.go missing lost stash@{0}"},
		"changed by the user":   {scene.edit, func(s scene) { s.Write("tide.go", s.Read("tide.go")+"// more\n") }, "tide.go changed_since"},
		"thrown away, after sed changed its only line": {func(s scene) {
			s.Create("moon.txt", "the moon is waxing\n")
			s.run("sed -i 's/wax/wan/' moon.txt", func() { s.Write("moon.txt", "the moon is waning\n") })
		}, wipe, "moon.txt missing lost"},
		"thrown away, after it was removed": {func(s scene) {
			s.edit()
			s.git("rm -qf tide.go")
		}, wipe, "tide.go reverted lost"},
		"its commit was reset": {func(s scene) {
			s.edit()
			s.git("commit -qam Save")
		}, func(s scene) { s.userGit("reset -q --hard HEAD~1") }, "tide.go reverted lost"},
		"thrown away, with lines that stand elsewhere": {func(s scene) {
			s.Edit("tide.go", oldLine, oldLine+"\n}\n\nfunc Height(hour int) int {")
		}, wipe, "tide.go reverted lost"},
		"thrown away, and too short to recognise": {func(s scene) { s.Edit("tide.go", "*", "+") }, wipe, "tide.go reverted lost"},
		"thrown away after a commit of earlier edits": {func(s scene) {
			s.edit()
			s.git("commit -qam Save")
			s.Edit("tide.go", "package almanac", "package almanac // import tides")
		}, wipe, "tide.go reverted lost"},
		"edited back by the agent": {func(s scene) {
			s.edit()
			s.Edit("tide.go", newLine, oldLine)
		}, nothing, "tide.go reverted"},
		"written back by the agent": {func(s scene) {
			original := s.Read("tide.go")
			s.edit()
			s.Create("tide.go", original)
		}, nothing, "tide.go reverted"},
		"discarded by the agent, and touched since": {func(s scene) {
			s.edit()
			s.git("restore tide.go")
		}, func(s scene) { s.Write("tide.go", s.Read("tide.go")) }, "tide.go reverted"},
		"discarded by the agent's script": {func(s scene) {
			s.edit()
			s.run("./undo.sh", func() { s.Git("reset", "-q", "--hard") })
		}, nothing, "tide.go reverted"},
		"discarded, then done otherwise": {func(s scene) {
			s.edit()
			s.git("checkout -- .")
			s.Edit("tide.go", "package almanac", "package tides")
			s.git("commit -qam Save")
		}, nothing, "tide.go committed"},
		"cleaned by the agent": {func(s scene) {
			s.Create("moon.go", moon)
			s.git("clean -qfd")
		}, nothing, "moon.go missing"},
		"cleaned by the user, after the agent's harmless git": {func(s scene) {
			s.Create("moon.go", moon)
			s.git("checkout -q -b moon")
			s.git("checkout -- README.md")
			s.git("reset -q")
		}, wipe, "moon.go missing lost"},
		"left on the agent's other branch": {func(s scene) {
			s.git("checkout -q -b metres")
			s.edit()
			s.git("commit -qam Save")
			s.git("checkout -q main")
		}, nothing, "tide.go missing lost branch metres"},
		"a path that never existed": {func(s scene) { s.Run("sed -i s/sun/moon/ sky.go; ls", 0, "") }, nothing, ""},
		"a shell that stayed in a subfolder": {func(s scene) {
			s.Run("mkdir sky && cd sky", 0, "")
			s.run("cat > moon.go <<'END'\n"+moon+"END", func() { s.Write("sky/moon.go", moon) })
		}, nothing, "sky/moon.go uncommitted"},
		"moved by the agent, then cleaned by the user": {func(s scene) {
			s.Create("moon.go", moon)
			s.run("mv moon.go luna.go", func() { s.Must(os.Rename(s.Path("moon.go"), s.Path("luna.go"))) })
		}, wipe, "luna.go missing lost; moon.go missing"},
		"removed and committed": {func(s scene) {
			s.git("rm -q tide.go")
			s.git("commit -qm Remove")
		}, nothing, "tide.go committed"},
		"in a second repository": {func(s scene) {
			s.Git("clone", "-q", ".", "../charts")
			s.Create(filepath.Join(s.Home, "charts/moon.go"), moon)
			s.edit()
		}, func(s scene) { s.userGit("-C ../charts clean -qfd") }, "/charts/moon.go missing lost; tide.go uncommitted"},
		"where git cannot be read": {scene.edit, func(s scene) {
			s.remove(".git")()
			s.Write(".git", "gitdir: /not/mounted\n")
		}, "tide.go unknown"},
		"under Mercurial": {scene.edit, func(s scene) { s.Must(os.Rename(s.Path(".git"), s.Path(".hg"))) }, "tide.go unknown"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			test.during(s)
			s.stop()
			test.after(s)
			if got := s.states(); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestAnUntrackedFileIsOtherWorkOnlyIfItIsNewer(t *testing.T) {
	for name, test := range map[string]struct {
		before, after string
		want          bool
	}{
		"an older file":  {"moon.go", "dev.log", false},
		"a later file":   {"dev.log", "moon.go", true},
		"a later folder": {"dev.log", "sky/moon.go", true},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.Write(test.before, moon)
			s.edit()
			s.stop()
			s.Tick()
			s.byHand(func() { s.Write(test.after, moon) })
			set, _, placed := s.place()
			if got := set.Here.InspectRepository(t.Context(), placed, Activity{}).HasOtherWork; got != test.want {
				t.Errorf("got %t", got)
			}
		})
	}
}

func TestWhatMakesAPassStale(t *testing.T) {
	nothing := func(scene) {}
	commitOther := func(s scene) {
		s.Write("README.md", "# tides\n")
		s.Git("commit", "-qm", "Retitle", "README.md")
	}
	for name, test := range map[string]struct {
		during, after func(scene)
		want          string // the file that is named
	}{
		"nothing":                 {nothing, nothing, ""},
		"its own commit":          {func(s scene) { s.git("commit -qam Save") }, nothing, ""},
		"the user's commit of it": {nothing, func(s scene) { s.Commit("Save") }, ""},
		"a new branch":            {func(s scene) { s.git("switch -qc side") }, nothing, ""},
		"rm of a scratch file":    {func(s scene) { s.Run("rm -f cover.out", 0, "") }, nothing, ""},
		"rm":                      {func(s scene) { s.run("rm README.md", s.remove("README.md")) }, nothing, "README.md"},
		"git rm and a commit": {func(s scene) {
			s.git("rm -q README.md")
			s.git("commit -qam Save")
		}, nothing, "README.md"},
		"a pull":            {func(s scene) { s.run("git pull", func() { commitOther(s) }) }, nothing, "README.md"},
		"the user's rename": {nothing, func(s scene) { s.userGit("mv README.md ABOUT.md") }, "README.md"},
		"the user's commit": {nothing, commitOther, "README.md"},
		"a committed removal": {nothing, func(s scene) {
			s.userGit("rm -q README.md")
			s.Commit("Remove")
		}, "README.md"},
		"its edit thrown away": {nothing, func(s scene) { s.userGit("reset -q --hard") }, "tide.go"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.edit()
			s.byHand(func() {})
			s.Run(fixture.Check, 0, "ok  \talmanac\t0.01s")
			test.during(s)
			s.stop()
			test.after(s)
			_, _, p := s.place()
			checked := p.CheckedTask(t.Context(), p.InspectFiles(t.Context(), true), p.Checkout.InspectRepository(t.Context(), p, Activity{}))
			stale := checked.AllChecks.Last().Stale
			if got := strings.Join(append(stale.Edited, stale.OnDisk...), " "); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestHeadHasMovedOnlyWhereGitShowsIt(t *testing.T) {
	for name, test := range map[string]struct {
		after   func(scene)
		commits int
		moved   bool
	}{
		"nothing":        {after: func(scene) {}},
		"a commit":       {after: func(s scene) { s.Commit("Later") }, commits: 1},
		"a reset":        {after: func(s scene) { s.userGit("reset -q HEAD~1") }, moved: true},
		"a new branch":   {after: func(s scene) { s.userGit("switch -qc side") }},
		"git unreadable": {after: func(s scene) { s.remove(".git/objects")() }},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.git("commit -q --allow-empty -m Second")
			s.stop()
			test.after(s)
			_, _, p := s.place()
			if repo := p.Checkout.InspectRepository(t.Context(), p, Activity{}); len(repo.LaterCommits) != test.commits || (repo.MovedFrom != "") != test.moved {
				t.Errorf("got %+v", repo)
			}
		})
	}
}

func TestWhoseASessionOfAnotherFolderIs(t *testing.T) {
	for name, test := range map[string]struct {
		folder  string // {} stands for the project's
		file    string
		prepare func(scene)
		want    decide.Placement
	}{
		"a container's":                 {"/workspaces/book", "moon.go", func(s scene) { s.Write("moon.go", moon) }, decide.Copied},
		"another project's":             {"/workspaces/book", "moon.go", func(scene) {}, decide.Elsewhere},
		"another's with a name of ours": {"/workspaces/book", "README.md", func(scene) {}, decide.Elsewhere},
		"Windows's, through WSL":        {"//wsl.localhost/Ubuntu{}", "moon.go", func(scene) {}, decide.Copied},
		"a removed worktree's, inside":  {"{}/.claude/worktrees/sky", "moon.go", func(scene) {}, decide.Worktree},
		"a removed worktree's, unpruned": {"{}-sky", "moon.go", func(s scene) {
			s.Git("worktree", "add", "-q", s.Project+"-sky")
			s.remove(s.Project + "-sky")()
		}, decide.Worktree},
		"a removed worktree's, on its branch": {"{}-sky", "moon.go", func(s scene) {
			s.Git("switch", "-qc", "sky")
			s.Write("moon.go", moon)
			s.Commit("Add the moon")
			s.Git("switch", "-q", "main")
		}, decide.Worktree},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := fixture.New(t)
			s := scene{w.Claude("s1", strings.ReplaceAll(test.folder, "{}", w.Project))}
			s.Prompt(fixture.Goal)
			s.Answer(s.Call("Write", fmt.Sprintf(`{"file_path":%q,"content":%q}`, s.Dir+"/"+test.file, moon)), "created", false, "{}")
			s.stop()
			s.Write(s.File, strings.ReplaceAll(s.Read(s.File), `"gitBranch":"main"`, `"gitBranch":"sky"`))
			test.prepare(s)
			set, entry, p := s.place()
			if p.Placement != test.want || p.BelongsHere() && (len(p.Files) != 1 || p.Files[0].Path != test.file) {
				t.Errorf("placed %d with %+v", p.Placement, p.Files)
			}
			if here := set.Here; here.rootOf(s.Dir) == "" && (!here.MayStandFor(s.Dir) || here.MayOwn(t.Context(), entry) != (p.BelongsHere() || test.file == "README.md")) {
				t.Error("a glance at it misleads")
			}
		})
	}
}
