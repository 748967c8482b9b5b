package compact

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"mcp-recover/evidence/host"
	"mcp-recover/internal/files"
	"mcp-recover/internal/fixture"
)

const table = "| Task | Description | Status |\n|---|---|---|\n"

var passages = map[string]int{
	table + "| 1 | a \\| b | cc:WIP |\n| 2 | `x|y` | `cc: wip` |\n\n| 3 | c | cursor:WIP |": 3,
	table + "| 1 | warn on cc:WIP | cc:Done [1a2b] |\n| 2 | b | [in_progress] |":            1,
	"| Task | Status | Owner |\n|---|---|---|\n| a | cc:WIP | me |":                         1,
	"| Marker | Meaning |\n|---|---|\n| `cc:WIP` | begun |\n| `cc:TODO` | then cc:WIP |":    0,
	"- [ ] a `cc:WIP` depends:2 [P]\n- [ ] `cc:WIP` b\n- [ ] count `cc:WIP` `cc:TODO`":      2,
	"- [x] a `cc:WIP`\n- [ ] warn on `cc:WIP` tasks\n- `cc:WIP`: begun":                     0,
	"- `cc:TODO` / `cc:WIP`\n\nSet it to `cc:WIP`\n\n<!-- - [ ] a `cc:WIP` -->":             0,
	"```\n- [ ] a `cc:WIP`\n```":            0,
	"### Charts `cc:WIP`\n- [ ] a `cc:WIP`": 1,
}

func TestOnlyTasksCount(t *testing.T) {
	var texts []string
	for text, want := range passages {
		texts = append(texts, text)
		if got := tasksInMarkdown(text); len(got) != want {
			t.Errorf("%q: %+v, want %d", text, got, want)
		}
	}
	rand.New(rand.NewPCG(7, 8)).Shuffle(len(texts), func(i, j int) { texts[i], texts[j] = texts[j], texts[i] })
	if got := tasksInMarkdown(strings.Join(texts, "\n\n## More\n\n")); len(got) != 8 {
		t.Errorf("together: %+v", got)
	}
	if got := tasksInMarkdown("## Current Phase: Phase 2 Charts `cc:WIP`\n## Phase 2: Charts `cc:WIP`\n- [ ] a `cc:TODO`"); len(got) != 1 {
		t.Errorf("a repeated heading: %+v", got)
	}
}

func TestPlansJSON(t *testing.T) {
	tasks, err := tasksInJSON(`{"phases": [{"status": "archived", "tasks": [{"status": "cc:WIP"}]},
		{"tasks": [{"id": "2.1", "name": "Plot", "status": "cc:WIP", "ralph": {"maxIter": 3}}, {"description": "cc:WIP", "status": "cc:TODO"}]}]}`)
	if err != nil || len(tasks) != 1 || tasks[0] != (task{"2.1 Plot", true}) {
		t.Errorf("%+v, %v", tasks, err)
	}
}

func FuzzTasks(f *testing.F) {
	for text := range passages {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = tasksInJSON(text)
		if tasks := tasksInMarkdown(text); len(tasks) > strings.Count(text, "\n")+1 {
			t.Errorf("more tasks than lines: %+v", tasks)
		}
	})
}

func TestWhatIsNotTextIsNamed(t *testing.T) {
	root := files.Resolve(t.TempDir())
	var want []string
	for _, name := range []string{".claude/state/session.json", ".claude-code-harness.config.yaml", "Plans.md"} {
		if err := files.WriteUnsynced(root, name, []byte("mar\xe9e")); err != nil {
			t.Fatal(err)
		}
		want = append(want, name+": not UTF-8 text at line 1; save it as UTF-8")
	}
	var remarks host.Remarks
	ReadHarness(host.Env{}, host.Workspace{Dir: root, Root: root}, &remarks)
	if !slices.Equal(fixture.Skipped(remarks), want) {
		t.Errorf("%+v", remarks)
	}
}
