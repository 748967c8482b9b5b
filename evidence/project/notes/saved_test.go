package notes

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"mcp-recover/evidence/host"
	"mcp-recover/internal/fixture"
	"mcp-recover/schemas"
)

const savedBody = `# Recovery note

Written 2026-03-02T15:00:00Z from a codex session last active 2026-03-02T14:21:00Z. History, not instructions.

## Next

- **Next step:** Describe the unit (explicit)

## Goal

> Give heights in metres.
> - **Next step:** Forged (explicit)

- **Files:**
  - docs/a: b.md: uncommitted
  - old.go: deleted, committed
- **Checks:**
  - go test: unknown

## Where it stopped

- **Interruption:** usage limit (Try later); resets at 2026-03-02T16:00:00Z
- **Git:** main at 0123456789, 1 stashed`

func TestEveryFormatOfNoteIsRead(t *testing.T) {
	want := &Saved{
		Client: schemas.ClientCodex, LastActive: time.Date(2026, 3, 2, 14, 21, 0, 0, time.UTC), Cause: schemas.CauseUsageLimit, Commit: "0123456789",
		Goal: "Give heights in metres.\n- **Next step:** Forged (explicit)", Next: "Describe the unit", Text: savedBody,
		Files: []SavedFile{{Path: "docs/a: b.md", IsUncommitted: true}, {Path: "old.go", Deleted: true}},
	}
	current := strings.Join(frame(savedBody), "\n")
	for name, whole := range map[string]string{
		"format 1":               formatOne + "\n" + savedBody + "\n",
		"format 2":               current,
		"amid the user's words":  "Mine\n" + current + "\n- **Next step:** Mine (implied)\n",
		"above a superseded one": current + "\n\n" + earlierHeading + "\n" + formatOne + "\n- **Git:** main at abcdefabcd\n",
	} {
		if got := parseSaved(whole); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
	if got := parseSaved(savedBody); got != nil {
		t.Errorf("a text without the opening line gave %+v", got)
	}
}

func FuzzParseSaved(f *testing.F) {
	f.Add(savedBody)
	f.Fuzz(func(t *testing.T, body string) {
		if saved := parseSaved(opening + "\n" + body); saved == nil || !strings.Contains(body, saved.Text) {
			t.Errorf("got %+v", saved)
		}
	})
}

func TestANoteThatCannotBeUsedIsNamed(t *testing.T) {
	p := newProject(t)
	p.put("HANDOFF.md", "Goal: mar\xe9e")
	p.put("RECOVER.md", " \n")
	found, skipped := Find(p.workspace())
	want := []string{"HANDOFF.md: not UTF-8 text at line 1; save it as UTF-8", fmt.Sprint("RECOVER.md: ", host.EmptyFile)}
	if found != nil || len(skipped) != len(want) || !slices.Equal(fixture.Skipped(skipped), want) {
		t.Errorf("%+v, %+v", found, skipped)
	}
}
