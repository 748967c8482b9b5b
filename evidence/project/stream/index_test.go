package stream

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mcp-recover/evidence/host"
	"mcp-recover/internal/files"
	"mcp-recover/internal/fixture"
	"mcp-recover/schemas"
)

const testTable = "| Context | Status | Focus | Saved |\n|---|---|---|---|\n"

func recorded(t *testing.T, text string) (string, error) {
	root := t.TempDir()
	if err := files.Write(root, "INDEX.md", []byte(text)); err != nil {
		t.Fatal(err)
	}
	s := save{Store: Store{ws: host.Workspace{Root: root}}, stream: File{Name: "chart", project: root}, args: saveArgs{Status: "building"}, at: testTime}
	s.header = map[string]string{"focus": "Axes"}
	err := s.updateIndex(filepath.Join(root, "INDEX.md"))
	file, _ := files.OpenEditable(root, "INDEX.md")
	if file == nil {
		return text, err
	}
	return string(file.Bytes()), err
}

func TestOnlyTheChangedCellsOfARowAreWritten(t *testing.T) {
	for _, name := range []string{
		"chart", "Chart", "`chart`", "*chart*", "[[chart]]", "[chart](#chart)", "[**chart**][1]",
		"[Tide chart](./CONTEXT-chart-llm.md)", `<a href="x">chart</a>`,
	} {
		row := "|" + name + "   |  🔨 Building | a \\| b <!-- | --> | 2025-01-01 <!-- late -->|  \n"
		before := "\uFEFF```\n" + testTable + "```\n\n" + testTable + row + "| moon | done | | |\r\n"
		if got, err := recorded(t, before); err != nil || got != strings.Replace(before, "2025-01-01", "2026-03-02", 1) {
			t.Errorf("%s: %v\n%s", name, err, got)
		}
	}
}

func TestRowsAreAddedToTheActiveTable(t *testing.T) {
	const row = "| chart | building | Axes | 2026-03-02 |"
	for name, c := range map[string]struct{ before, after string }{
		"no final line end": {strings.TrimSpace(testTable), testTable + row},
		"above empty rows":  {testTable + "| chart | parked | Axes | |\n| - | - | - | - |\n| | | | |\n", testTable + row + "\n| - | - | - | - |\n| | | | |\n"},
		"taken up again":    {testTable + "## Parked\n" + testTable + "| chart | parked | Axes | |\n", testTable + row + "\n## Parked\n" + testTable},
	} {
		if got, err := recorded(t, c.before); err != nil || got != c.after {
			t.Errorf("%s: %v\n%q", name, err, got)
		}
	}
}

func TestRowWithTooManyCellsIsLeftAlone(t *testing.T) {
	const before = testTable + "| chart | building | a | b | 2025-01-01 |\n"
	if got, err := recorded(t, before); err == nil || got != before {
		t.Errorf("%v\n%s", err, got)
	}
}

func FuzzIndex(f *testing.F) {
	f.Add("| moon | done | | |\n## Parked\n" + testTable + "| [chart](x) | parked | a <!-- b --> |")
	f.Fuzz(func(t *testing.T, rest string) {
		got, _ := recorded(t, testTable+rest)
		lost := 0
		for _, line := range strings.FieldsFunc(rest, func(char rune) bool { return char == '\n' || char == '\r' }) {
			if !strings.Contains(got, line) {
				lost++
			}
		}
		if lost > 1 {
			t.Errorf("more than one row changed:\n%q", got)
		}
	})
}

func TestAnEmptyStreamIsCalledSo(t *testing.T) {
	root := files.Resolve(t.TempDir())
	if err := files.WriteUnsynced(root, "CONTEXT-llm.md", nil); err != nil {
		t.Fatal(err)
	}
	store := Open(host.Workspace{Dir: root, Root: root})
	var remarks host.Remarks
	store.Load(t.Context(), host.Env{}, store.Files[0], false, &schemas.LoadedStream{}, &remarks)
	if !slices.Contains(remarks, host.Remark{Kind: host.StreamEmpty}) {
		t.Errorf("%+v", remarks)
	}
}

func TestWhatIsNotTextIsNamedAndNothingIsSaidOfItsContent(t *testing.T) {
	root := files.Resolve(t.TempDir())
	for name, content := range map[string]string{"INDEX.md": testTable + "| chart | building | mar\xe9e | |\n", "CONTEXT-chart-llm.md": testHeader, "CONTEXT-old-llm.md": "goal: mar\xe9e"} {
		if err := files.WriteUnsynced(root, name, []byte(content)); err != nil {
			t.Fatal(err)
		}
	}
	store := Open(host.Workspace{Dir: root, Root: root})
	var remarks host.Remarks
	store.CheckIndex(&remarks)
	store.Load(t.Context(), host.Env{}, store.Candidates("chart", false)[0], false, &schemas.LoadedStream{}, &remarks)
	store.Describe(store.Files, &remarks)
	want := []string{"INDEX.md: not UTF-8 text at line 3; save it as UTF-8", "CONTEXT-old-llm.md: not UTF-8 text at line 1; save it as UTF-8"}
	isAboutIndex := func(remark host.Remark) bool {
		return slices.Contains([]host.RemarkKind{host.NotInIndex, host.IndexStatus, host.IndexLater, host.IndexOrphans, host.IndexNotUpdated}, remark.Kind)
	}
	if !slices.Equal(fixture.Skipped(remarks), want) || slices.ContainsFunc(remarks, isAboutIndex) {
		t.Errorf("%+v", remarks)
	}
}
