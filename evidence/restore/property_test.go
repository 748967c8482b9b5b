package restore_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"mcp-recover/internal/fixture"
	"mcp-recover/schemas"
)

// change is a run of lines that gives way to others.
type change struct {
	before     []string
	start, end int
	added      []string
}

func (c change) after() string {
	return strings.Join(slices.Concat(c.before[:c.start], c.added, c.before[c.end:]), "")
}

// hunk returns the change with some lines of context, each line behind its mark, and the hunk's header.
func (c change) hunk(context int) (header string, lines []string) {
	first, last := max(c.start-context, 0), min(c.end+context, len(c.before))
	for i, part := range [][]string{c.before[first:c.start], c.before[c.start:c.end], c.added, c.before[c.end:last]} {
		for _, line := range part {
			lines = append(lines, " -+ "[i:i+1]+line)
		}
	}
	return fmt.Sprintf("@@ -%d,%d +%[1]d,%[3]d @@\n", first+1, last-first, last-first-(c.end-c.start)+len(c.added)), lines
}

// unique returns the old and the new text, with as much context as gives them one place.
func (c change) unique() (old, replacement string) {
	text := strings.Join(c.before, "")
	for context := 0; ; context++ {
		head := strings.Join(c.before[max(c.start-context, 0):c.start], "")
		tail := strings.Join(c.before[c.end:min(c.end+context, len(c.before))], "")
		old = head + strings.Join(c.before[c.start:c.end], "") + tail
		if strings.Index(text, old) == strings.LastIndex(text, old) {
			return old, head + strings.Join(c.added, "") + tail
		}
	}
}

// randomLines repeats many lines, and has some that look like the marks of a diff, a patch or the shell.
func randomLines(random *rand.Rand, count int) []string {
	common := []string{"", "}", "\treturn nil", "++ a", "-- b", "@@ -1 +1 @@", `\ No newline`, "$HOME `id` \\n", "Ebbe – 潮 🌊", "End of File", " "}
	lines := make([]string, count)
	for i := range lines {
		lines[i] = fmt.Sprintf("line %d\n", random.IntN(1e6))
		if random.IntN(3) == 0 {
			lines[i] = common[random.IntN(len(common))] + "\n"
		}
	}
	return lines
}

// A form records a change and makes it on disk. Each file has one form, besides edits that are on no record.
type form func(w *world, c *fixture.Codex, name string, made change)

var claudeForms = map[string]form{
	"write": func(w *world, _ *fixture.Codex, name string, made change) { w.claude.Create(name, made.after()) },
	"edit": func(w *world, _ *fixture.Codex, name string, made change) {
		old, replacement := made.unique()
		w.claude.Edit(name, old, replacement)
	},
	"edit with a copy": func(w *world, _ *fixture.Codex, name string, made change) {
		old, replacement := made.unique()
		w.editWith(name, old, replacement, `"originalFile":`+q(w.Read(name)))
	},
	"multi-edit": func(w *world, _ *fixture.Codex, name string, made change) {
		old, replacement := made.unique()
		edits := fmt.Sprintf(`[{"old_string":%s,"new_string":"§"},{"old_string":"§","new_string":%s,"replace_all":true}]`, q(old), q(replacement))
		call := w.claude.Call("MultiEdit", `{"file_path":`+q(w.Path(name))+`,"edits":`+edits+`}`)
		w.Write(name, made.after())
		w.claude.Answer(call, "updated", false, "{}")
	},
	"here-document": func(w *world, _ *fixture.Codex, name string, made change) {
		w.run("cat > '"+name+"' <<'END'\n"+made.after()+"END", func() { w.Write(name, made.after()) })
	},
}

var codexForms = map[string]form{
	"add": func(_ *world, c *fixture.Codex, name string, made change) { c.Create(name, made.after()) },
	"diff": func(w *world, c *fixture.Codex, name string, made change) {
		header, lines := made.hunk(1)
		w.update(c, name, header+strings.Join(lines, ""), made.after())
	},
	"patch": func(w *world, c *fixture.Codex, name string, made change) {
		_, lines := made.hunk(len(made.before))
		patch := "*** Begin Patch\n*** Update File: " + name + "\n@@\n" + strings.Join(lines, "") + "*** End Patch"
		w.Write(name, made.after())
		c.Run("apply_patch <<'END'\n"+patch+"\nEND", 0, "Success.")
	},
}

func TestRandomEditsComeBackOrAreRefused(t *testing.T) {
	const filesPerForm = 30
	for seed, forms := range []map[string]form{claudeForms, codexForms} {
		random := rand.New(rand.NewPCG(uint64(seed), 19))
		w := newWorld(t)
		var names []string
		for kind := range forms {
			for i := range filesPerForm {
				names = append(names, fmt.Sprintf("%s/%d.txt", kind, i))
			}
		}
		slices.Sort(names)
		for _, name := range names {
			w.Write(name, strings.Join(randomLines(random, 12+random.IntN(20)), ""))
		}
		w.Commit("Add the files")
		var codex *fixture.Codex
		if forms["diff"] != nil {
			codex = w.codex()
		}
		for range 3 * len(names) {
			name := names[random.IntN(len(names))]
			made := change{before: slices.Collect(strings.Lines(w.Read(name))), added: randomLines(random, 1+random.IntN(3))}
			made.start = random.IntN(len(made.before))
			made.end = min(made.start+random.IntN(3), len(made.before))
			kind, _, _ := strings.Cut(name, "/")
			forms[kind](w, codex, name, made)
		}
		checkExactOrRefused(w, w.wipe())
	}
}

func checkExactOrRefused(w *world, lost map[string]string) {
	w.Helper()
	wiped := w.tree()
	verdicts := w.restore()
	refused := 0
	for name, text := range w.tree() {
		state := verdicts[name].State
		switch {
		case text == lost[name]:
		case text == wiped[name] && (state == schemas.RestorePartial || state == schemas.RestoreConflict):
			refused++
		default:
			w.Errorf("%s is %s:\n%q, want\n%q", name, state, text, lost[name])
		}
	}
	if refused > len(verdicts)/20 {
		w.Errorf("%d of %d files were refused", refused, len(verdicts))
	}
}
