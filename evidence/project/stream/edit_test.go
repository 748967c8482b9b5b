package stream

import (
	"bytes"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"mcp-recover/internal/files"
	"mcp-recover/schemas"
)

type saveArgs = schemas.SaveStreamArgs

var testTime = time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC)

// testHeader is what a save at testTime leaves as it is.
const testHeader = "# Session Context: chart\n\nsaved: 2026-03-02T00:00:00Z\nstream: chart\nstatus: building\n"

func edited(previous []byte, args saveArgs, list ...string) (*save, error) {
	file, err := files.NewEditable(previous)
	if err != nil {
		return nil, err
	}
	args.Status = schemas.StreamBuilding
	s := &save{editor: newEditor(file, "chart"), stream: File{Name: "chart"}, args: args, at: testTime, edited: list}
	return s, s.edit()
}

func TestEdits(t *testing.T) {
	next := func(tasks ...string) saveArgs { return saveArgs{NextTasks: append([]string{}, tasks...)} }
	goal := saveArgs{Goal: "new"}
	decide := saveArgs{Decisions: []string{"new"}}
	for _, c := range []struct {
		name          string
		args          saveArgs
		before, after string
		warns         bool
	}{
		{"marked-up key", goal, "- **Goal:**  old <!-- why -->  \n", "- **Goal:**  new <!-- why -->  \n", false},
		{"wrapped value", goal, "goal: >\n  old <!-- why -->\n  too\nowner: me\n", "goal: new\n<!-- why -->\nowner: me\n", false},
		{"text below the goal", goal, "goal: old\nAsk the pilot first\n", "goal: new\n\nAsk the pilot first\n", false},
		{"key in an example", goal, "\n---\n```\ngoal: example\n```\n", "goal: new\n\n---\n```\ngoal: example\n```\n", false},
		{"same item", next("a b; c", "n"), "## Next\n* [ ] a\n  b\n  * c\n* old\n", "## Next\n* [ ] a\n  b\n  * c\n* n\n", false},
		{"numbers", next("a", "b"), "## Next Tasks\n1) old\n\n2) older\n", "## Next Tasks\n1) a\n2) b\n", false},
		{"ticked task", next("n"), "## Next\n- [x] did\n- old", "## Next\n- n\n- [x] did", false},
		{"comment on an item", next("n"), "## Next\n- old <!-- why\nso -->\n", "## Next\n- n\n<!-- why\nso -->\n", false},
		{"fence in an item", next("n"), "## Next\n- a\n  ```\n  - x\n  ```\n- b\n", "## Next\n- n\n  ```\n  - x\n  ```\n", false},
		{"cleared", next(), "## Next\n- old\n\n## Mine\n", "## Next\n\n## Mine\n", false},
		{"stand-in", next("n"), "## Next\n- none\n", "## Next\n- n\n", false},
		{"underlined heading", next("n"), "\nNext\n----\n", "\nNext\n----\n\n- n\n", false},
		{"new section", next("n"), "### Mine\n\n### Refs\n", "### Mine\n\n### Next\n\n- n\n\n### Refs\n", false},
		{"first generation", next("n"), "## NextTasks\n```yaml\nnext:\n  # why\n  - source: x\n    task: old\n```\n", "## NextTasks\n```yaml\nnext:\n  # why\n  - n\n```\n", false},
		{"subheading", next("n"), "## Next\n- old\n### Later\n- mine\n", "## Next\n- n\n### Later\n- mine\n", true},
		{"subheading repeated", next("n", "later: mine"), "## Next\n- old\n### Later\n- mine\n", "## Next\n- n\n### Later\n- mine\n", false},
		{"table", next("n"), "## Next\n| a |\n|---|\n| b |\n", "## Next\n\n- n\n\n| a |\n|---|\n| b |\n", true},
		{"empty group", decide, "## Session\n**Decisions:**\nthinking:\n  - t\n", "## Session\n**Decisions:**\n  - new\nthinking:\n  - t\n", false},
		{"new group", decide, "## Session\n- mine\n\n## Refs\n", "## Session\n- mine\n\ndecisions:\n  - new\n\n## Refs\n", false},
	} {
		got, err := edited([]byte(testHeader+c.before), c.args)
		if err != nil {
			t.Errorf("%s: %v", c.name, err)
		} else if text := got.file.Apply(); text != testHeader+c.after || (got.remarks != nil) != c.warns {
			t.Errorf("%s: %q, remarks %+v", c.name, strings.TrimPrefix(text, testHeader), got.remarks)
		}
	}
}

func TestChangeThatWouldBeHiddenIsRefused(t *testing.T) {
	if _, err := edited([]byte(testHeader+"## Mine\n```\nnever closed\n"), saveArgs{Refs: []string{"a"}}); err == nil {
		t.Error("saved into a fence")
	}
}

func TestEditedFilesDisplaceOnlyTheirOwnKind(t *testing.T) {
	mine := strings.Repeat("- `mine.go` - matters\n", maxHotFiles-2)
	got, err := edited([]byte(testHeader+"## Hot Files\n- a.go: edited\n- b.go: edited\n"+mine), saveArgs{}, "mine.go", "c.go")
	if err != nil || got.file.Apply() != testHeader+"## Hot Files\n- c.go: edited\n- a.go: edited\n"+mine {
		t.Errorf("%v: %s", err, got.file.Apply())
	}
}

// usersBlocks are what people add between the parts of a stream.
var usersBlocks = []string{
	"",
	"Agreed with the 潮 office.  \n\n",
	"<!-- decisions:\n  - hidden\n## Next\n-->\n\n",
	"| port | range |\n|---|---|\n| 北 | 4 |\n\n",
	"```yaml\ngoal: example\ndecisions:\n  - example\n## Next\n```\n\n",
	"````\n```\n- example\n```\n````\n\n",
	"> - quoted\n\n",
	"***\n\n",
	"![plot](plot.png)\n\n\n",
}

// randomStream returns a stream in which each field's value is "old-" and its name.
func randomStream(random *rand.Rand) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	parts := []string{
		pick("", "---\nstatus: draft\ngoal: mine\n---\n", "<!-- top -->\n"), testHeader,
		pick("", "ticket: T-1\n", "<!-- ask -->\n", "sessions:\n  api:\n    goal: theirs\n"),
		pick("focus: ", "**Focus**:   "), "old-focus\ngoal: old-goal", pick("", "  ", " <!-- why -->"), "\n\n---\n\n", pick(usersBlocks...),
	}
	sections := []string{
		pick("## Next", "## Next Tasks ##") + "\n\n" + pick(usersBlocks...) + pick("- ", "* ", "1. ") + "old-next\n\n",
		"## Session\n\nprogression:\n  - kept\n" + pick("decisions:\n  - ", "### Decisions\n\n- ") + "old-decisions\n\n",
		"## Learnings\n" + pick("- ", "+ ") + "old-learnings\n\n" + pick("", "    indented code\n\n", "### Mine\n\n- kept\n\n"),
		"## Questions\n\n",
	}
	for _, at := range random.Perm(len(sections)) {
		parts = append(parts, sections[at], pick(usersBlocks...))
	}
	text := strings.Join(parts, "")
	return pick(text, strings.TrimRight(text, "\n"))
}

func TestASaveChangesOnlyTheBytesOfItsField(t *testing.T) {
	fields := []struct {
		name string
		args saveArgs
	}{
		{"focus", saveArgs{Focus: "new"}},
		{"goal", saveArgs{Goal: "new"}},
		{"next", saveArgs{NextTasks: []string{"new"}}},
		{"decisions", saveArgs{Decisions: []string{"new"}}},
		{"learnings", saveArgs{Learnings: []string{"new"}}},
	}
	codecs := []encoding.Encoding{
		unicode.UTF8, unicode.UTF8BOM,
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 400 {
		field := fields[random.IntN(len(fields))]
		codec := codecs[random.IntN(len(codecs))]
		text := strings.ReplaceAll(randomStream(random), "\n", []string{"\n", "\r\n", "\r"}[random.IntN(3)])
		before, _ := codec.NewEncoder().Bytes([]byte(text))
		want, _ := codec.NewEncoder().Bytes([]byte(strings.Replace(text, "old-"+field.name, "new", 1)))
		got, err := edited(before, field.args)
		if err != nil {
			t.Fatalf("%s in %v: %v\n%s", field.name, codec, err, text)
		}
		if !bytes.Equal(got.file.Bytes(), want) {
			t.Fatalf("%s in %v:\n%q\nbecame\n%q", field.name, codec, text, got.file.Apply())
		}
	}
}

// checkEdit saves text in every kind of field over any previous file. Unless the save is
// refused, the text forges nothing, and every line outside the changed fields is still there.
func checkEdit(t *testing.T, text, previous string) {
	text = strings.ToValidUTF8(text, "")
	args := saveArgs{Focus: "f " + text, Goal: text, Decisions: []string{text, "end"}, NextTasks: []string{"first " + text + ".", "last"}, Refs: []string{text, "end"}}
	got, err := edited([]byte(previous), args)
	if err != nil {
		if previous == testHeader {
			t.Fatalf("%q: %v", text, err)
		}
		return
	}
	tasks := tasksOf(got.document)
	asGiven := len(tasks) == 2 && tasks[1] == "last" && got.sections == 3 && got.status() == "building"
	if previous == testHeader && !asGiven {
		t.Fatalf("%q forged something:\n%s", text, got.file.Apply())
	}
	file, _ := files.NewEditable([]byte(previous))
	old := parse(file.Apply())
	mayChange := map[int]bool{}
	changed := slices.Collect(maps.Values(old.fields))
	for _, given := range listsOf(args) {
		if given.items != nil {
			changed = append(changed, old.list(given).bullets...)
		}
	}
	for _, e := range changed {
		for at := e.at; at <= e.last; at++ {
			mayChange[at] = at == e.at || e.section == "" || old.lines[at].kind == restLine
		}
	}
	rest := got.lines
	for at, kept := range old.lines {
		if mayChange[at] || kept.isEmpty() {
			continue
		}
		found := slices.IndexFunc(rest, func(l line) bool { return l.written == kept.written })
		if found < 0 {
			t.Fatalf("%q is lost from\n%q\nin\n%q", kept.written, previous, got.file.Apply())
		}
		rest = rest[found+1:]
	}
}

func TestNoTextForgesOrLosesAnything(t *testing.T) {
	pieces := []string{
		"\n", "\n", "\n", "\r", "\u2028", "## Next\n", "## Session\n", "## Refs\n", "# ", "status: done", "goal: ", "decisions:",
		"- ", "  ", "```", "~~~", "<!--", "-->", "---", "|", " ", "x", ":", "<pre>", `\`, `"`,
	}
	random := rand.New(rand.NewPCG(5, 6))
	noise := func(most int) string {
		var text strings.Builder
		for range 1 + random.IntN(most) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		return text.String()
	}
	for range 400 {
		checkEdit(t, noise(8), testHeader)
		checkEdit(t, noise(4), testHeader+noise(30))
	}
}

func FuzzEdit(f *testing.F) {
	f.Add("a\nstatus: done\n## Next\n- b", testHeader)
	f.Add("a", randomStream(rand.New(rand.NewPCG(3, 4))))
	f.Fuzz(checkEdit)
}
