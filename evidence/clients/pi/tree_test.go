package pi_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"mcp-recover/evidence/clients/clienttest"
)

func TestBranches(t *testing.T) {
	clienttest.RunLog(t, read, map[string]clienttest.Case{
		"an abandoned edit stays": {
			Records: []string{user("A"), user("B"), call("write", `{"path":"b","content":"b"}`), result("", passed), under(1, user("C"))},
			Want:    []string{"prompt: A", "prompt: B", "edit: write b (→b)", "succeeded", "rewind: B", "prompt: C"},
		},
		"a summary is no compaction": {
			Records: []string{user("A"), user("B"), under(1, `"type":"branch_summary","summary":"B was tried."`)},
			Want:    []string{"prompt: A", "prompt: B", "rewind: B"},
		},
		"back to the first branch": {
			Records: []string{user("A"), user("B"), under(1, user("C")), under(2, user("D"))},
			Want:    []string{"prompt: A", "prompt: B", "prompt: C", "rewind: C", "prompt: D"},
		},
		"a second root":    {Records: []string{user("A"), under(0, user("B"))}, Want: []string{"prompt: A", "rewind: A", "prompt: B"}},
		"a missing parent": {Records: []string{user("A"), user("B"), under(9, user("C"))}, Want: []string{"prompt: A", "prompt: B", "prompt: C"}},
		"a circle":         {Records: []string{under(2, user("A")), user("B")}, Want: []string{"prompt: A", "prompt: B"}},
	})
}

func TestTwoWritersWithdrawNothing(t *testing.T) {
	reading := read(t, user("A"), call("read", `{"path":"a"}`), under(1, user("B")), under(2, result("", passed)))
	reading.Want(t, "prompt: A", "other: a", "prompt: B", "succeeded")
	if len(reading.Problems) != 1 {
		t.Errorf("problems = %v", reading.Problems)
	}
}

// wantPath builds a tree of prompts, in which each byte chooses a parent among the
// earlier ones. The prompts that stand must be the path from the last to its root.
func wantPath(t *testing.T, choices []byte) {
	var entries []string
	parents := []int{0}
	for i, choice := range choices {
		parent := i
		if choice%2 == 0 {
			parent = int(choice/2) % (i + 1)
		}
		parents = append(parents, parent)
		entries = append(entries, under(parent, user(strconv.Itoa(i+1))))
	}
	var want []string
	for at := len(choices); at > 0; at = parents[at] {
		want = slices.Insert(want, 0, strconv.Itoa(at))
	}
	if got := clienttest.StandingPrompts(read(t, entries...)); !slices.Equal(got, want) {
		t.Errorf("parents %v leave %v, want %v", parents, got, want)
	}
}

func TestRandomTrees(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 100 {
		choices := make([]byte, random.IntN(24))
		for i := range choices {
			choices[i] = byte(random.Uint32())
		}
		wantPath(t, choices)
	}
}

func FuzzTree(f *testing.F) {
	f.Add([]byte{1, 1, 2, 4, 0})
	f.Fuzz(wantPath)
}
