//go:build proof && linux

package proof

import (
	"strings"
	"testing"
)

func TestRestoreAfterClaude(t *testing.T) {
	isolated(t, func(m *machine) { wipeAndRestore(claudeCode(m)) })
}

func TestRestoreAfterCodex(t *testing.T) {
	isolated(t, func(m *machine) { wipeAndRestore(codex(m)) })
}

// wipeAndRestore throws away what a real client wrote before its limit, and presses Enter once.
func wipeAndRestore(a *agent) {
	workUntilLimit(a)
	sums := func() string { return a.run("sha256sum", "index.js", "slugify.test.js") }
	before := sums()
	a.run("sh", "-c", "git checkout . && git clean -fd")
	a.wantText("the recovery", a.run("mcp-recover", "recover", "--json"), "edits_missing", "restore_edits")

	screen := a.open("restore", "sh", "-c", "mcp-recover restore; sleep 600")
	screen.await("Enter choose")
	preview, _ := screen.screen()
	a.Logf("the terminal shows:\n%s", strings.TrimSpace(preview))
	screen.tmux("send-keys", "Enter")
	screen.await("restored ")
	want(a.machine, "the files' checksums", sums(), before)
}
