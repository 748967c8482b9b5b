package restore

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"mcp-recover/evidence/history"
)

func TestApply(t *testing.T) {
	diff := func(hunks string) history.Edit { return history.Edit{Form: history.Diff, Hunks: hunks} }
	patch := func(hunks string) history.Edit { return history.Edit{Form: history.Patch, Hunks: hunks} }
	for name, c := range map[string]struct {
		text string
		edit history.Edit
		want string
		fit  fit
	}{
		"a replacement with two places": {"a a", history.Edit{Form: history.Replace, Old: "a", New: "b"}, "", misfits},
		"every match":                   {"a a", history.Edit{Form: history.ReplaceAll, Old: "a", New: "b"}, "b b", fits},
		"CRLF":                          {"a\r\nb\r\n", history.Edit{Form: history.Replace, Old: "a\nb", New: "a\nc\nb"}, "a\r\nc\r\nb\r\n", fits},
		"no old text in a full file":    {"a", history.Edit{Form: history.Replace, New: "b"}, "", misfits},
		"a diff goes by its numbers":    {"a\nb\na\nb\n", diff("@@ -3,2 +3,2 @@\n a\n-b\n+c\n"), "a\nb\na\nc\n", fits},
		"a diff at another line":        {"x\na\nb\n", diff("@@ -1,2 +1,2 @@\n a\n-b\n+c\n"), "x\na\nc\n", shifted},
		"a diff with two other places":  {"x\na\na\n", diff("@@ -1 +1 @@\n-a\n+c\n"), "", misfits},
		"a diff that is cut short":      {"a\nb\n", diff("@@ -1,2 +1,3 @@\n a\n+c\n"), "", misfits},
		"no final line break":           {"a\nb", diff("@@ -2 +2 @@\n-b\n\\ No newline at end of file\n+c\n\\ No newline at end of file\n"), "a\nc", fits},
		"a patch under a heading":       {"f\n x\ng\n x\n", patch("@@ g\n- x\n+ y"), "f\n x\ng\n y\n", fits},
		"a patch at the end":            {"x\ny\nx\n", patch("@@\n-x\n+z\n" + history.EndOfFile), "x\ny\nz\n", fits},
		"a patch that nearly matches":   {"  x\n", patch("@@\n-x\n+z"), "", misfits},
	} {
		if got, fit := apply(existing(c.text), c.edit); got.Text != c.want || fit != c.fit {
			t.Errorf("%s: got %q, %d; want %q, %d", name, got.Text, fit, c.want, c.fit)
		}
	}
}

func FuzzApply(f *testing.F) {
	f.Add("a\nb\n", "@@ -1,2 +1,2 @@\n a\n-b\n+c\n\\ No newline at end of file\n")
	f.Add("a\nb", "@@ a\n-b\n+c\n"+history.EndOfFile)
	f.Fuzz(func(t *testing.T, text, hunks string) {
		for _, form := range []history.Form{history.Diff, history.Patch} {
			got, _ := apply(existing(text), history.Edit{Form: form, Hunks: hunks})
			if len(got.Text) > 2*(len(text)+len(hunks)+2) {
				t.Errorf("form %d made %d bytes", form, len(got.Text))
			}
		}
	})
}

// Whatever both sides do among repeated lines, a clean merge has each side's new lines once, and merging again changes nothing.
func TestMergeLosesAndRepeatsNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(19, 1))
	vary := func(lines []string, mark string) []string {
		at := random.IntN(len(lines) - 2)
		added := []string{fmt.Sprintln(mark, random.Int()), "}\n", "\n"}[:1+random.IntN(3)]
		return slices.Concat(lines[:at], added, lines[at+random.IntN(3):])
	}
	clean := 0
	for range 2000 {
		var base []string
		for i := range 30 {
			base = append(base, []string{"}\n", "\n", fmt.Sprintln("base", i)}[random.IntN(3)])
		}
		half := vary(base, "thread")
		thread := vary(half, "thread")
		disk := vary([][]string{base, half}[random.IntN(2)], "user")
		baseText, threadText := strings.Join(base, ""), strings.Join(thread, "")
		merged, isClean := merge(baseText, strings.Join(disk, ""), threadText)
		if !isClean {
			continue
		}
		clean++
		for _, line := range slices.Concat(thread, disk) {
			isWanted := strings.HasPrefix(line, "user") || strings.HasPrefix(line, "thread") && slices.Contains(thread, line)
			if isWanted && strings.Count(merged, line) != 1 {
				t.Fatalf("%q is there %d times:\nbase %q\ndisk %q\nthread %q", line, strings.Count(merged, line), base, disk, thread)
			}
		}
		if again, isClean := merge(baseText, merged, threadText); isClean && again != merged {
			t.Fatalf("a second merge made %q of %q\nbase %q\nthread %q", again, merged, baseText, threadText)
		}
	}
	if clean < 1000 {
		t.Errorf("only %d merges were clean", clean)
	}
}

func TestOnlyAnEditOfTheLastLineEndsIt(t *testing.T) {
	for old, want := range map[string]string{"a\n": "c\nb", "b\n": "a\nc\n"} {
		if got, how := apply(existing("a\nb"), history.Edit{Form: history.Lines, Old: old, New: "c\n"}); got.Text != want || how != fits {
			t.Errorf("replacing %q gave %q, %d", old, got.Text, how)
		}
	}
}
