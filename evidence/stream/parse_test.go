package stream

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"mcp-recover/schemas"
)

func TestHeader(t *testing.T) {
	for name, text := range map[string]string{
		"plain":        "# Session Context: T\n\nstatus: in_progress\ngoal: a: b\n\n---\n",
		"no gap":       "# Session Context: T\nstatus: building\ngoal: a: b\n---\n## Next\nstatus: done",
		"bold":         "- **Status:** 🔨 Building\n- **Goal**: \"a: b\"",
		"front matter": "---\nstatus: building\ngoal: a:\n  b\n---\n# Title",
		"roles":        "sessions:\n  api:\n    status: done\nstatus: building\ngoal: a: b",
	} {
		if doc := parse(text); normalStatus(doc.header["status"]) != "building" || doc.header["goal"] != "a: b" {
			t.Errorf("%s: %q", name, doc.header)
		}
	}
	for _, saved := range []string{"2026-03-01T10:30:00Z", "2026-03-01T10:30Z", "2026-03-01 10:30 UTC", "2026-03-01T12:30:00.0+02:00"} {
		if at, _ := parse("saved: " + saved).savedAt(); schemas.Timestamp(at) != "2026-03-01T10:30:00Z" {
			t.Errorf("%s: %v", saved, at)
		}
	}
}

func tasksOf(doc document) []string {
	result := schemas.LoadedStream{Stream: &schemas.Stream{}}
	doc.fillLists(&result)
	return result.NextTasks
}

func TestNextTasks(t *testing.T) {
	for _, text := range []string{
		"## Next\n- a: x\n- b",
		"## ✅ Next Tasks\n1. a:\n   x\n2. [x] old\n3. [ ] b",
		"### next\n* a: x\n<!-- - c -->\n* b\n### Session\n- d",
		"## NextTasks\n```yaml\n# Files\nnext:\n  - source: openspec\n    task: \"a: x\"\n\n  - task: b\n    source: inferred\n```",
	} {
		if got := tasksOf(parse(text)); !slices.Equal(got, []string{"a: x", "b"}) {
			t.Errorf("%q: %q", text, got)
		}
	}
}

func TestHotFileLines(t *testing.T) {
	for line, want := range map[string][2]string{
		"- a/b.go: see: :88":             {"a/b.go", "see: :88"},
		"- [api 03-01] [P1] a b.go: why": {"a b.go", "why"},
		"- `a.go` — why":                 {"a.go", "why"},
		"- **a.go:** why":                {"a.go", "why"},
		"- a.go:12-20: why":              {"a.go", "(line 12-20) why"},
		"- [id].tsx":                     {"[id].tsx", ""},
		"- [a](src/a.go): why":           {"src/a.go", "why"},
		`- C:\x\a.go: why`:               {`C:\x\a.go`, "why"},
	} {
		if path, note := parseEntries(line)[0].pathAndNote(); [2]string{path, note} != want {
			t.Errorf("%s: %q, %q", line, path, note)
		}
	}
}

// checkNoForgery saves text in every kind of field, over a previous stream, and reads it back.
func checkNoForgery(t *testing.T, text, previous string) {
	text = strings.ToValidUTF8(text, "")
	args := schemas.SaveStreamArgs{Stream: "s", Focus: "f " + text, Goal: text, Decisions: []string{text}, NextTasks: []string{"first " + text + ".", "last"}, Refs: []string{text, "end"}}
	written, _ := compose(args, "building", parse(strings.ToValidUTF8(previous, "")), time.Unix(0, 0))
	doc := parse(written)
	tasks, refs := tasksOf(doc), doc.entries(refsSection)
	if doc.header["status"] != "building" || doc.header["stream"] != "s" || len(tasks) != 2 || tasks[1] != "last" ||
		len(refs) == 0 || len(refs) > 2 || refs[len(refs)-1].text() != "end" || previous == "" && len(doc.sections) != 3 {
		t.Fatalf("header %q, tasks %q in\n%s", doc.header, tasks, written)
	}
}

func TestTextCannotForgeAHeaderOrSection(t *testing.T) {
	pieces := []string{"\n", "\r", "\u2028", "## Next", "# ", "status: done", "- ", "```", "~~~", "<!--", "-->", "---", "|", " ", "x", ":", "<pre>"}
	random := rand.New(rand.NewPCG(5, 6))
	noise := func() string {
		var text strings.Builder
		for range 1 + random.IntN(8) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		return text.String()
	}
	for range 1000 {
		checkNoForgery(t, noise(), "")
		checkNoForgery(t, noise(), "## Project\n"+strings.ReplaceAll(noise(), "\r", "\n"))
	}
}

func FuzzRoundTrip(f *testing.F) {
	f.Add("a\nstatus: done\n## Next\n- b", "# Session Context\nsaved: 2026-03-01\n## Tasks\n```yaml\na: {done: 1}\n## Files\n- a: b")
	f.Fuzz(checkNoForgery)
}

func FuzzParse(f *testing.F) {
	f.Add("saved: 2026-03-01\n## Files\n```yaml\nhot:\n  - path: a\n    why: b\n```\n## Next\n| a | b |\n|-|-|\n| c | d |")
	f.Fuzz(func(t *testing.T, text string) {
		doc := parse(text)
		doc.savedAt()
		for _, e := range doc.entries(hotSection) {
			e.pathAndNote()
		}
		if tasks := tasksOf(doc); len(tasks) > maxEntries || strings.Contains(strings.Join(tasks, ""), "\n") {
			t.Errorf("%q", tasks)
		}
	})
}
