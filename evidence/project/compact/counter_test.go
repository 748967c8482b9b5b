package compact

import (
	"sync"
	"testing"

	"mcp-recover/internal/files"
)

func TestNextIsTheFirstDueCountAbove(t *testing.T) {
	for _, schedule := range []Schedule{{50, 25}, {1, 1}, {3, 7}} {
		for count := range 120 {
			want := count + 1
			for !schedule.Due(want) {
				want++
			}
			if got := schedule.Next(count); got != want {
				t.Fatalf("%+v at %d: %d, want %d", schedule, count, got, want)
			}
		}
	}
}

func TestParallelAddsLoseNothing(t *testing.T) {
	tally := Counter{t.TempDir(), "s"}
	var group sync.WaitGroup
	for range 60 {
		group.Go(func() {
			if _, err := tally.Add(Schedule{50, 25}, 9000); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if reading, err := tally.Read(0); err != nil || reading.Count != 60 || reading.Window != 9000 {
		t.Errorf("%+v, %v", reading, err)
	}
}

func TestResetGivesZeroWhateverTheSource(t *testing.T) {
	for name, c := range map[string]struct {
		files           []string
		before, twoMore int
	}{
		"transcript": {nil, 5, 2}, "own": {[]string{"s"}, 9, 2}, "shared": {[]string{Shared}, 9, 2}, "both": {[]string{"s", Shared}, 9, 0},
	} {
		tally := Counter{t.TempDir(), "s"}
		for _, session := range c.files {
			if err := files.Write(tally.Root, Counter{Session: session}.path(), []byte(`{"count": 9}`)); err != nil {
				t.Fatal(err)
			}
		}
		before, _ := tally.Read(5)
		err := tally.Reset(5)
		after, _ := tally.Read(5)
		later, _ := tally.Read(7)
		if err != nil || before.Count != c.before || after.Count != 0 || later.Count != c.twoMore {
			t.Errorf("%s: %d, %d, %d, %v", name, before.Count, after.Count, later.Count, err)
		}
	}
}

func TestGitsExcludeFileKeepsItsBytes(t *testing.T) {
	const mine = "\uFEFF*.log\r\nmar\xe9e"
	root := t.TempDir()
	for name, content := range map[string]string{".git/HEAD": "", ".git/info/exclude": mine, stateFolder + "/.gitignore": "mine\n"} {
		if err := files.WriteUnsynced(root, name, []byte(content)); err != nil {
			t.Fatal(err)
		}
	}
	for range 2 {
		if _, err := (Counter{root, "s"}).Add(Schedule{50, 25}, 0); err != nil {
			t.Fatal(err)
		}
	}
	if got, _, _ := files.ReadBytes(root, ".git/info/exclude"); string(got) != mine+"\n/.claude/state/compact-counter-*\n" {
		t.Errorf("%q", got)
	}
}
