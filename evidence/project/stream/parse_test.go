package stream

import (
	"slices"
	"strings"
	"testing"

	"mcp-recover/schemas"
)

func TestHeader(t *testing.T) {
	for name, text := range map[string]string{
		"plain":            "# Session Context: T\n\nstatus: in_progress\ngoal: a: b\n\n---\n",
		"no gap":           "# Session Context: T\nstatus: building\ngoal: a: b\n---\n## Next\nstatus: done",
		"bold":             "- **Status:** 🔨 Building\n- **Goal**: \"a: b\"",
		"front matter":     "---\nstatus: building\ngoal: a:\n  b\n---\n# Title",
		"own front matter": "---\nstatus: draft\n---\n# Session Context\nstatus: building\ngoal: a: b",
		"roles":            "sessions:\n  api:\n    status: done\nstatus: building\ngoal: a: b",
	} {
		if doc := parse(text); doc.status() != "building" || doc.header["goal"] != "a: b" {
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
	loader{LoadedStream: &result, document: doc}.fillLists()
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
		if path, note := parse("## Files\n" + line).entries(hotSection)[0].pathAndNote(); [2]string{path, note} != want {
			t.Errorf("%s: %q, %q", line, path, note)
		}
	}
}

func TestTextBesideTheTasksIsContext(t *testing.T) {
	result := schemas.LoadedStream{Stream: &schemas.Stream{}}
	loader{LoadedStream: &result, document: parse("## Next\n\nAgreed in May.\n\n- a\n\n```sh\nmake plot\n```\n")}.fillLists()
	if !slices.Equal(result.NextTasks, []string{"a"}) || !slices.Equal(result.SessionContext, []string{"next: Agreed in May.", "next: make plot"}) {
		t.Errorf("%q, %q", result.NextTasks, result.SessionContext)
	}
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
