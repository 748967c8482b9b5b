//go:build unix

package git

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"mcp-recover/internal/fixture"
)

func TestHeadMovesAreReadFromTheReflog(t *testing.T) {
	for name, test := range map[string]struct {
		commands []string
		want     []string // the start of each move's action
	}{
		"nothing":               {},
		"a reset":               {[]string{"reset --hard HEAD~1"}, []string{"reset: moving to HEAD~1"}},
		"an old commit":         {[]string{"checkout -q HEAD~1", "commit --allow-empty -m Third"}, []string{"checkout:", "commit: Third"}},
		"a new branch":          {commands: []string{"switch -c side"}},
		"a renamed branch":      {commands: []string{"branch -m trunk"}},
		"there and back":        {commands: []string{"checkout -q HEAD~1", "switch main"}},
		"a rename, then a move": {[]string{"branch -m trunk", "reset HEAD~1"}, []string{"reset:"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := fixture.New(t)
			w.Commit("Second")
			before := w.Git("rev-parse", "HEAD")
			since := w.Tick()
			for _, command := range test.commands {
				w.Git(strings.Fields(command)...)
			}
			moves := open(w).HeadMoves(t.Context(), since)
			if !slices.EqualFunc(moves, test.want, func(move HeadMove, want string) bool { return strings.HasPrefix(move.Action, want) }) {
				t.Fatalf("got %+v", moves)
			}
			if len(moves) > 0 && (moves[0].From != before || moves[len(moves)-1].To != w.Git("rev-parse", "HEAD")) {
				t.Errorf("got %+v", moves)
			}
		})
	}
}

func TestGitAndTheFileGiveTheSameReflog(t *testing.T) {
	w := fixture.New(t)
	w.Commit("Second @{1} } try")
	w.Git("reset", "HEAD~1")
	r := open(w)
	fromFile := r.reflog(t.Context(), r.gitDir, "HEAD", time.Time{})
	if fromGit := r.reflogFromGit(t.Context(), "HEAD", time.Time{}); len(fromFile) != 3 || !slices.Equal(fromFile, fromGit) {
		t.Errorf("file %+v\ngit %+v", fromFile, fromGit)
	}
}

func TestDamagedReflogLinesCostOnlyThemselves(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	names := []string{"A", "A B C", "", "名 12 +0000"}
	damage := []string{"", "\n", "\x00\x00\x00\n", "aa bb\n"}
	var log strings.Builder
	var want []HeadMove
	for i := range 200 {
		move := HeadMove{time.Unix(int64(1000+i), 0), fmt.Sprintf("%040x", i+1), fmt.Sprintf("%040x", i+2), fmt.Sprintf("commit: a\tb %d", i)}
		fmt.Fprintf(&log, "%s%s %s %s <a@example.com> %d -0330\t%s\n", damage[random.IntN(4)], move.From, move.To, names[random.IntN(4)], move.At.Unix(), move.Action)
		want = append(want, move)
	}
	if got := parseReflog(strings.NewReader(log.String()+"cut o"), time.Unix(1049, 0)); !slices.Equal(got, want[50:]) {
		t.Errorf("got %d entries: %+v", len(got), got)
	}
}

func FuzzGitsOutput(f *testing.F) {
	f.Add("aa bb A <a@example.com> 1700000000 +0000\tcommit: a\n")
	f.Add("# stash 2\x001 .M S.M. 160000 160000 160000 aa aa moon\x00? a b/\x00")
	f.Fuzz(func(t *testing.T, text string) {
		since := time.Unix(5, 0)
		for _, entry := range parseReflog(strings.NewReader(text), since) {
			if !entry.At.After(since) {
				t.Errorf("too early: %+v", entry)
			}
		}
		for _, change := range parseStatus(text).Changes {
			if !strings.Contains(text, change.Path) {
				t.Errorf("invented: %+v", change)
			}
		}
	})
}

func TestVersionsAreFoundInStashesAndOnABranch(t *testing.T) {
	inEveryFormat(t, func(t *testing.T, w *fixture.World) {
		w.Git("switch", "-q", "-c", "work/metres")
		w.Write("tide.go", "on the branch\n")
		w.Commit("Use metres")
		w.Git("switch", "-q", "main")
		w.Write("tide.go", "stashed first\n")
		w.Git("stash", "-q")
		w.Write("docs/new.md", "untracked\n")
		w.Write("docs/empty.md", "")
		w.Write("docs/large.bin", strings.Repeat("x", maxVersionSize+1))
		w.Git("stash", "-q", "--include-untracked")

		paths := []string{"tide.go", "docs/new.md", "docs/empty.md", "docs/large.bin", "docs", "absent.go"}
		want := []Version{
			{Path: "docs/new.md", Place: "stash@{0}", Content: "untracked\n"},
			{Path: "docs/empty.md", Place: "stash@{0}"},
			{Path: "docs/large.bin", Place: "stash@{0}", Unread: true},
			{Path: "tide.go", Place: "stash@{1}", Content: "stashed first\n"},
			{Path: "tide.go", Place: "work/metres", Content: "on the branch\n"},
		}
		if got := open(w).Versions(t.Context(), paths, "work/metres"); !slices.Equal(got, want) {
			t.Errorf("got %+v", got)
		}
		for _, branch := range []string{"", "absent", "main~1", "../../HEAD"} {
			if got := open(w).Versions(t.Context(), paths, branch); !slices.Equal(got, want[:4]) {
				t.Errorf("branch %q: got %+v", branch, got)
			}
		}
	})
}

func TestOnlyTheLatestStashesAreSearched(t *testing.T) {
	w := fixture.New(t)
	for i := range MaxStashes + 1 {
		w.Write("tide.go", fmt.Sprint(i))
		w.Git("stash", "-q")
	}
	if got := open(w).Versions(t.Context(), []string{"tide.go"}, ""); len(got) != MaxStashes || got[0].Content != fmt.Sprint(MaxStashes) {
		t.Errorf("got %+v", got)
	}
}

func BenchmarkFiveThousandPaths(b *testing.B) {
	w := fixture.New(b)
	var paths []string
	for i := range 5000 {
		paths = append(paths, fmt.Sprintf("part%d/file%d.go", i%100, i))
		w.Write(paths[i], "")
	}
	w.Commit("Grow")
	var status Status
	for _, file := range slices.Sorted(slices.Values(paths)) {
		status.Changes = append(status.Changes, Change{Path: file})
	}
	b.Run("Tracked", func(b *testing.B) {
		for b.Loop() {
			if tracked, _ := open(w).Tracked(b.Context(), paths...); len(tracked) != len(paths) {
				b.Fatal(len(tracked))
			}
		}
	})
	b.Run("Find", func(b *testing.B) {
		for b.Loop() {
			for _, file := range paths {
				status.Find(file)
			}
		}
	})
}
