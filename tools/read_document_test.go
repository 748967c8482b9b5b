package tools

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"mcp-recover/internal/fixture"
	"mcp-recover/render"
	"mcp-recover/schemas"
)

// document returns the text that read_evidence gives, or its error.
func (d desk) document(path, lines string) string {
	page, err := ReadEvidence.Call(d.w.Context(), d.Service, schemas.ReadEvidenceArgs{Path: path, Lines: lines})
	if err != nil {
		return err.Error()
	}
	var text strings.Builder
	for _, fragment := range page.Fragments {
		text.WriteString(fragment.Text)
	}
	return text.String()
}

func TestLinksInMemoryOpenWithinItsFolder(t *testing.T) {
	d := newDesk(t)
	folder := d.claudeFolder() + "/memory/"
	d.put(folder+"MEMORY.md", "- [Units](units.md)")
	d.put(folder+"units.md", "metres")
	d.put(folder+"topics/tide tables.md", "twice a day")
	d.put(folder+"README.md", "from memory")
	d.put("README.md", "from the project")
	d.put(folder+"../private.md", "walrus")
	for path, want := range map[string]string{
		"units.md":                          "metres",
		"./units.md":                        "metres",
		folder + "units.md":                 "metres",
		d.Env.Absolute(folder + "units.md"): "metres",
		"topics/tide%20tables.md#neap":      "twice a day",
		"README.md":                         "from the project",
		folder + "README.md":                "from memory",
		"../private.md":                     "path: ../private.md: leads outside the allowed folder",
		"gone.md":                           "path: gone.md: not found",
	} {
		if got := d.document(path, ""); got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
	if os.Symlink(d.Env.Absolute(folder+"../private.md"), d.Env.Absolute(folder+"link.md")) == nil {
		if got := d.document("link.md", ""); !strings.Contains(got, "outside") {
			t.Errorf("a link out of the folder gave %q", got)
		}
	}
}

// privateKey returns a made-up key in PEM form, and the lines of its body.
func privateKey() (text string, body []string) {
	raw := make([]byte, 205)
	_, _ = rand.NewChaCha8([32]byte{7}).Read(raw)
	for line := range slices.Chunk([]byte(base64.StdEncoding.EncodeToString(raw)), 64) {
		body = append(body, string(line))
	}
	fence := "-----%s PRIVATE " + "KEY-----\n"
	return fmt.Sprintf(fence, "BEGIN") + strings.Join(body, "\n") + "\n" + fmt.Sprintf(fence, "END"), body
}

func TestNoRangeOfLinesShowsAPrivateKey(t *testing.T) {
	d := newDesk(t)
	key, body := privateKey()
	d.put("deploy.md", key+"Rotate it yearly.\n")
	total := len(body) + 3
	for first := 1; first <= total; first++ {
		for last := first; last <= total; last++ {
			got := d.document("deploy.md", fmt.Sprintf("%d-%d", first, last))
			leaks := slices.ContainsFunc(body, func(line string) bool { return strings.Contains(got, line[:12]) })
			if leaks || strings.Contains(got, "Rotate") != (last == total) {
				t.Errorf("lines %d-%d: %q", first, last, got)
			}
		}
	}
}

func TestPlanIsShownWithItsFindingsAndWithoutTheEndOfAKey(t *testing.T) {
	d := newDesk(t)
	key, body := privateKey()
	d.put("docs/task_plan.md", key+strings.Repeat("\n", 27)+"## Phase 1: Plot\n- [ ] Draw the axes\n")
	d.put("docs/progress.md", strings.Replace(key, "\n", "\n\n", len(body))+strings.Repeat("\n- Levelled the gauge again.", 27))
	d.put("docs/findings.md", "The gauge drifts.")
	result, err := ResumeContext.Call(t.Context(), d.Service, schemas.ResumeArgs{})
	d.w.Must(err)
	report := render.Resume(result).String()
	if !strings.Contains(report, "docs/findings.md") || strings.Contains(report, body[len(body)-1][:12]) {
		t.Error(report)
	}
}

func TestAPathOpensOnlyWhatTheProjectShares(t *testing.T) {
	w := fixture.New(t)
	d := desk{&Service{Env: w.Env()}, w}
	w.Write(".git/info/exclude", "local.yml\nprivate/\ntask_plan.md\nCLAUDE.local.md\n")
	for path, want := range map[string]string{
		"tides.go": "walrus", ".env.example": "walrus", "task_plan.md": "walrus", "CLAUDE.local.md": "walrus",
		".env": "credentials", "config/master.key": "credentials", "secrets/db.txt": "credentials",
		"config/local.yml": "git ignores", "private/diary.md": "git ignores", ".git/notes": "git's own",
	} {
		w.Write(path, "walrus")
		if got := d.document(path, ""); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
	if os.Symlink(".env", w.Path("setup.md")) == nil {
		wantWithin(t, "a link to a file of secrets", d.document("setup.md", ""), "credentials")
	}
	w.Write(".context/session/CONTEXT-tides-llm.md", "# Tides\n\n## Hot Files\n- `.env`: keys\n- `config/local.yml`: ports\n")
	loaded, err := LoadStream.Call(t.Context(), d.Service, schemas.LoadStreamArgs{Stream: "tides", Full: true})
	w.Must(err)
	if len(loaded.HotFiles) != 2 || strings.Contains(string(render.JSON(loaded)), "walrus") {
		t.Errorf("the stream's hot files: %s", render.JSON(loaded))
	}
}
