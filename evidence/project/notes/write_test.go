package notes

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mcp-recover/evidence/host"
	"mcp-recover/internal/files"
)

const (
	firstNote  = "# Recovery note\n\n- **Next step:** Plot the ebb\n"
	secondNote = "# Recovery note\n\n## Goal\n\n> Chart the tides\n"
)

type project struct {
	*testing.T
	root string
	env  host.Env
}

func newProject(t *testing.T) project { return project{T: t, root: files.Resolve(t.TempDir())} }

func (p project) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p project) workspace() host.Workspace {
	return host.Workspace{Dir: p.root, Root: p.root}
}

func (p project) path(rel string) string {
	path := filepath.Join(p.root, rel)
	p.must(os.MkdirAll(filepath.Dir(path), 0o755))
	return path
}

func (p project) put(rel, text string) { p.must(os.WriteFile(p.path(rel), []byte(text), 0o644)) }

func (p project) note() string {
	data, err := os.ReadFile(p.path("RECOVER.md"))
	p.must(err)
	return string(data)
}

func (p project) save(rel, markdown string) error {
	destination, err := Check(p.Context(), p.env, p.workspace(), rel)
	if err != nil {
		return err
	}
	return destination.Write(markdown)
}

func (p project) wantRefused(rel string) {
	p.Helper()
	if err := p.save(rel, firstNote); err == nil || !strings.Contains(err.Error(), "instructions") {
		p.Errorf("%s: %v", rel, err)
	}
}

func framed(markdown string) string { return strings.Join(frame(markdown), "\n") + "\n" }

func TestOnlyTheNoteItselfIsReplaced(t *testing.T) {
	for name, surround := range map[string]func(note string) string{
		"untouched":  func(note string) string { return note },
		"text above": func(note string) string { return "---\nowner: harbour\n---\n" + note },
		"text below": func(note string) string { return note + "\nThe gauge is in feet." },
		"Windows":    func(note string) string { return "\uFEFF" + strings.ReplaceAll(note+"Mine\n", "\n", "\r\n") },
	} {
		p := newProject(t)
		p.must(p.save("RECOVER.md", firstNote))
		p.put("RECOVER.md", surround(p.note()))
		p.must(p.save("RECOVER.md", secondNote))
		if got := p.note(); got != surround(framed(secondNote)) {
			t.Errorf("%s: %q", name, got)
		}
	}
}

func TestNoteChangedInsideIsLeftAlone(t *testing.T) {
	for name, change := range map[string][2]string{
		"a word":           {"ebb", "flood"},
		"a new line":       {"- **Next", "Mine\n- **Next"},
		"the opening line": {"2 -->", "2 --> mine"},
		"the closing line": {"kept -->", "kept --> mine"},
		"a later format":   {"note 2", "note 3"},
	} {
		p := newProject(t)
		checked, err := Check(t.Context(), p.env, p.workspace(), "RECOVER.md")
		p.must(err)
		changed := strings.Replace(framed(firstNote), change[0], change[1], 1)
		p.put("RECOVER.md", changed)
		for _, err := range []error{checked.Write(secondNote), p.save("RECOVER.md", secondNote)} {
			if err == nil || !strings.Contains(err.Error(), "was edited") || p.note() != changed {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}

func TestNoteOfFormatOneIsKeptOnceAndSuperseded(t *testing.T) {
	const old = "<!-- mcp-recover note 1 -->\n" + firstNote + "The gauge is in feet.\n"
	p := newProject(t)
	p.put("RECOVER.md", "Above\n"+old)
	for range 2 {
		p.must(p.save("RECOVER.md", secondNote))
	}
	text := p.note()
	if !strings.HasPrefix(text, "Above\n"+framed(secondNote)) || !strings.HasSuffix(text, old) || strings.Count(text, earlierHeading) != 1 {
		t.Error(text)
	}
	notes, _ := Find(p.workspace())
	if notes[0].Goal() != "Chart the tides" || notes[0].Next() != "" {
		t.Errorf("goal %q, next %q", notes[0].Goal(), notes[0].Next())
	}
}

func TestPlacesForInstructionsAreRefused(t *testing.T) {
	p := newProject(t)
	for _, rel := range []string{
		"AGENTS.md", "api/Claude.local.MD", "QWEN.md", "WARP.md", "SKILL.md", "docs/review.prompt.md", ".github/copilot-instructions.md",
		".claude/RECOVER.md", "web/.Cursor/a.md", ".claude./a.md", ".clinerules/a.md", ".windsurfrules/a.md", ".roo/rules-code/a.md", ".junie/a.md",
		".github/Instructions/a.md", ".github/prompts/a.md", ".github/agents/a.md", "skills/tides/a.md", ".newtool/steering/a.md",
	} {
		p.wantRefused(rel)
	}
	for _, rel := range []string{"RECOVER.md", "docs/handover/tides.md", ".notes/RECOVER.md", ".context/RECOVER.md", "claude-notes.md"} {
		p.must(p.save(rel, firstNote))
	}
}

func TestInstructionsReachedAnotherWayAreRefused(t *testing.T) {
	p := newProject(t)
	p.env.Vars = []string{"CODEX_HOME=" + p.path("profile")}
	p.put("CLAUDE.md", "Read @docs/state.md. Mar\xe9e.")
	p.put(".claude/commands/a.md", "")
	for link, target := range map[string]string{
		"shortcut":             ".claude/commands",
		"AGENTS.md":            "docs/shared.md",
		".github/instructions": "../team",
		".claude/skills/tides": "../../tides",
		".claude/project":      "..",
	} {
		if err := os.Symlink(target, p.path(link)); err != nil {
			t.Skip("no symlinks here")
		}
	}
	for _, rel := range []string{"shortcut/new/a.md", "docs/shared.md", "Team/a.md", "tides/a.md", "docs/state.md", "profile/a.md"} {
		p.wantRefused(rel)
	}
	p.must(p.save("docs/RECOVER.md", firstNote))
}

func TestWorkspaceInsideAClientsFolder(t *testing.T) {
	home := newProject(t)
	project{T: t, root: filepath.Dir(home.path(".claude/commands/a"))}.wantRefused("RECOVER.md")
	checkout := project{T: t, root: filepath.Dir(home.path(".claude/worktrees/tides/a"))}
	checkout.must(checkout.save("RECOVER.md", firstNote))
}

func FuzzNoteIsFoundAgain(f *testing.F) {
	f.Add("a\r\n" + framed(firstNote) + "b")
	f.Fuzz(func(t *testing.T, markdown string) {
		file := files.NewText()
		file.Insert(0, frame(markdown)...)
		if err := replaceNote(file, []string{"new"}); err != nil || file.Apply() != "new\n" {
			t.Errorf("%q, %v", file.Apply(), err)
		}
	})
}
