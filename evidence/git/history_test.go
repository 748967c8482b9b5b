//go:build unix

package git

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"mcp-recover/internal/files"
	"mcp-recover/internal/fixture"
)

func TestTheReflogSaysWhereHeadWas(t *testing.T) {
	w := fixture.New(t)
	w.Commit("Second @{1} } try")
	before := w.Git("rev-parse", "HEAD")
	since := w.Tick()
	w.Git("switch", "-q", "-c", "side")
	w.Git("reset", "-q", "--hard", "HEAD~1")
	w.Git("switch", "-q", "--detach")
	log := open(w).Reflog(t.Context())
	if log.At(since) != before || log.At(w.Now) != w.Git("rev-parse", "HEAD") || log.At(since.Add(-time.Hour)) != "" {
		t.Errorf("got %+v", log)
	}
	if left := log.After(since).BranchesLeft(); !slices.Equal(left, []string{"side", "main"}) {
		t.Errorf("left %q", left)
	}
}

func FuzzGitsOutput(f *testing.F) {
	f.Add("aa HEAD@{1700000000} commit: a\x00")
	f.Add("1 .M S.M. 160000 160000 160000 aa aa moon\x00? a b/\x00")
	f.Fuzz(func(t *testing.T, text string) {
		for _, move := range parseReflog(text) {
			if !strings.Contains(text, move.To) || !strings.Contains(text, move.Action) {
				t.Errorf("invented: %+v", move)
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
		w.Write("docs/large.bin", strings.Repeat("x", files.MaxSize+1))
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
	for i := range maxStashes + 1 {
		w.Write("tide.go", fmt.Sprint(i))
		w.Git("stash", "-q")
	}
	if got := open(w).Versions(t.Context(), []string{"tide.go"}, ""); len(got) != maxStashes || got[0].Content != fmt.Sprint(maxStashes) {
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
