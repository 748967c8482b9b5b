package restore_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/internal/fixture"
)

func TestASnapshotHoldsWhatAScriptDid(t *testing.T) {
	w := &world{World: fixture.New(t)}
	w.log = &fixture.Log{World: w.World, File: filepath.Join(w.Home, "unused")}
	store := filepath.Join(w.Home, ".local", "share", "opencode", "snapshot", "p", "9c")
	w.Git("init", "-q", "--bare", store)
	snapshot := func() string {
		w.Git("--git-dir", store, "--work-tree", ".", "add", "-A")
		return w.Git("--git-dir", store, "write-tree")
	}
	before, began := snapshot(), w.Now.UnixMilli()
	w.replace("tide.go", "scale", "factor")
	w.Write("table.csv", "0,4\n")
	var script strings.Builder
	fmt.Fprintf(&script, `
CREATE TABLE session (id text, project_id text, parent_id text, directory text, title text, revert text, time_created integer, time_updated integer);
CREATE TABLE message (id text, session_id text, time_created integer, time_updated integer, data text);
CREATE TABLE part (id text, message_id text, session_id text, time_created integer, time_updated integer, data text);
INSERT INTO session VALUES ('%s', 'p', NULL, '%s', 'Tables', NULL, %d, %[3]d);
INSERT INTO message VALUES ('m1', '%[1]s', %[3]d, %[3]d, '{"role":"user"}'), ('m2', '%[1]s', %[3]d, %[3]d, '{"role":"assistant"}');
`, sessionID, w.Project, began)
	for i, part := range []string{
		`{"type":"text","text":"Make the tables."}`,
		`{"type":"step-start","snapshot":"` + before + `"}`,
		`{"type":"tool","tool":"bash","callID":"c1","state":{"status":"completed","input":{"command":"python3 generate.py"},"metadata":{"exit":0}}}`,
		`{"type":"step-finish","snapshot":"` + snapshot() + `"}`,
		`{"type":"patch","files":[` + q(w.Path("tide.go")) + `,` + q(w.Path("table.csv")) + `]}`,
	} {
		fmt.Fprintf(&script, "INSERT INTO part VALUES ('p%d', 'm%d', '%s', %d, %[4]d, '%s');\n", i, min(i+1, 2), sessionID, began, part)
	}
	clienttest.Files{".local/share/opencode/opencode.db.sql": script.String()}.Write(t, w.Home)

	lost := w.wipe()
	w.restore()
	w.wantTree(lost)
}
