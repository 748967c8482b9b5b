package restore_test

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mcp-recover/evidence/host"
	"mcp-recover/evidence/recovery"
	"mcp-recover/evidence/restore"
	"mcp-recover/internal/fixture"
	"mcp-recover/schemas"
)

const sessionID = "5a3f1c9e-7b20"

// ports is a committed file with room for several edits.
var ports = func() string {
	var text strings.Builder
	for n := range 12 {
		fmt.Fprintf(&text, "port %d\n\tdepth = %d\n", n, 100+n)
	}
	return text.String()
}()

// world is a project with one session, which is Claude Code's until codex is called.
type world struct {
	*fixture.World
	claude *fixture.Claude
	log    *fixture.Log
}

func newWorld(tb testing.TB) *world {
	tb.Helper()
	w := &world{World: fixture.New(tb)}
	w.Write("ports.txt", ports)
	w.Commit("List the ports")
	w.claude = w.Claude(sessionID, w.Project)
	w.log = &w.claude.Log
	w.claude.Prompt(fixture.Goal)
	return w
}

func (w *world) codex() *fixture.Codex {
	c := w.Codex(sessionID, w.Project, "")
	w.log = &c.Log
	c.Prompt(fixture.Goal)
	return c
}

// editWith makes an edit whose result has these details.
func (w *world) editWith(name, old, replacement, details string) {
	call := w.claude.Call("Edit", fmt.Sprintf(`{"file_path":%s,"old_string":%s,"new_string":%s}`, q(w.Path(name)), q(old), q(replacement)))
	w.Write(name, strings.Replace(w.Read(name), old, replacement, 1))
	w.claude.Answer(call, "updated", false, fmt.Sprintf(`{"filePath":%s,%s}`, q(w.Path(name)), details))
}

// read is the agent reading all of a file.
func (w *world) read(name string) {
	text := w.Read(name)
	call := w.claude.Call("Read", `{"file_path":`+q(w.Path(name))+`}`)
	w.claude.Answer(call, "…", false, fmt.Sprintf(`{"type":"text","file":{"filePath":%s,"content":%s,"startLine":1,"numLines":%d,"totalLines":%[3]d}}`,
		q(w.Path(name)), q(text), strings.Count(text, "\n")+1))
}

// run records a command, whose effect is made by do.
func (w *world) run(command string, do func()) {
	call := w.claude.Start(command)
	do()
	w.claude.Answer(call, "", false, "{}")
}

func (w *world) git(args ...string) { w.run("git "+strings.Join(args, " "), func() { w.Git(args...) }) }

// withCharts commits a folder of two files.
func (w *world) withCharts() {
	w.Write("charts/bay.txt", "the bay\n")
	w.Write("charts/deep/sound.txt", "the sound\n")
	w.Commit("Add charts")
}

// replace changes a file behind the record's back.
func (w *world) replace(name, old, replacement string) {
	w.Write(name, strings.Replace(w.Read(name), old, replacement, 1))
}

func (w *world) update(c *fixture.Codex, name, diff, after string) {
	w.Write(name, after)
	c.Item("FileChange", fmt.Sprintf(`"status":"completed","changes":{%s:{"type":"update","unified_diff":%s}}`, q(w.Path(name)), q(diff)))
}

// wipe throws all uncommitted work away, and returns the files as they were.
func (w *world) wipe() map[string]string {
	lost := w.tree()
	w.Git("reset", "-q", "--hard")
	w.Git("clean", "-qfd")
	return lost
}

func (w *world) tree() map[string]string {
	tree := map[string]string{}
	w.Must(fs.WalkDir(os.DirFS(w.Project), ".", func(name string, entry fs.DirEntry, err error) error {
		if name == ".git" {
			return fs.SkipDir
		}
		if err == nil && entry.Type().IsRegular() {
			tree[name] = w.Read(filepath.FromSlash(name))
		}
		return err
	}))
	return tree
}

func (w *world) plan(paths ...string) []restore.File {
	w.Helper()
	w.log.Save()
	workspace, err := host.Locate(w.Project, w.Home)
	w.Must(err)
	outcome, err := recovery.Restore(w.Context(), recovery.Setting{Env: w.Env(), Workspace: workspace}, recovery.Anchors{SessionID: sessionID}, paths)
	w.Must(err)
	return outcome.Files
}

// restore writes what is due, and returns each file's verdict.
func (w *world) restore(paths ...string) map[string]restore.File {
	w.Helper()
	planned := w.plan(paths...)
	restore.Write(w.Project, planned)
	verdicts := map[string]restore.File{}
	for _, file := range planned {
		verdicts[file.Path] = file
	}
	return verdicts
}

func (w *world) want(verdict restore.File, state schemas.RestoreState, reason restore.ReasonKind) {
	w.Helper()
	if verdict.State != state || verdict.Reason.Kind != reason {
		w.Errorf("%s is %q for reason %+v, want %q for reason %d", verdict.Path, verdict.State, verdict.Reason, state, reason)
	}
}

func (w *world) wantTree(want map[string]string) {
	w.Helper()
	got := w.tree()
	if !slices.Equal(slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want))) {
		w.Errorf("the files are %v, want %v", slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want)))
	}
	for name, text := range want {
		if got[name] != text {
			w.Errorf("%s is\n%.600q, want\n%.600q", name, got[name], text)
		}
	}
}

func q(text string) string { return fixture.Quote(text) }
