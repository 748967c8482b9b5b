//go:build unix

package restore_test

import (
	"strings"
	"testing"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/host"
	"mcp-recover/evidence/recovery"
	"mcp-recover/evidence/restore"
	"mcp-recover/schemas"
)

// In each story the thread edits one file, and its subagent writes another.
func TestTheStoriesOfClientsWithoutCopiesComeBack(t *testing.T) {
	for _, client := range []string{"antigravity", "grok", "kimicode"} {
		t.Run(client, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.Write("frost.go", "package orchard\n\nlimit := 0\n")
			w.Commit("Warn of frost")
			want := w.tree()
			want["frost.go"] = "package orchard\n\nlimit := 2\n"
			want["frost.md"] = "# Frost\n"
			for name, content := range clienttest.Load(t, "../clients/"+client+"/testdata/story.txtar") {
				clienttest.Files{name: strings.ReplaceAll(content, clienttest.Dir, w.Project)}.Write(t, w.Home)
			}
			workspace, err := host.Locate(w.Project, w.Home)
			w.Must(err)
			outcome, err := recovery.Restore(t.Context(), recovery.Setting{Env: w.Env(), Workspace: workspace}, recovery.Anchors{SessionID: "1a1a"}, nil)
			w.Must(err)
			restore.Write(w.Project, outcome.Files)
			for _, verdict := range outcome.Files {
				w.want(verdict, schemas.RestoreRestored, restore.NoReason)
			}
			w.wantTree(want)
		})
	}
}
