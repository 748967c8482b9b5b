package opencode_test

import (
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/clients/opencode"
	"mcp-recover/evidence/history"
)

const v1Export = `{
  "info": {"id": "ses_x", "directory": "/srv/orchard", "version": "1.19.5", "time": {"created": 1000, "updated": 1000}},
  "messages": [
    {"info": {"id": "m1", "role": "user", "time": {"created": 1000}}, "parts": [{"type": "text", "text": "Prune the rosé rows."}]},
    {"info": {"id": "m2", "role": "assistant", "finish": "stop", "time": {"created": 2000}}, "parts": [{"type": "text", "text": "Pruned."}]}
  ]
}`

const v2Export = `{
  "info": {"id": "ses_x", "time": {"created": 1000, "updated": 1000}, "location": {"directory": "/srv/orchard"}},
  "messages": [
    {"id": "m1", "type": "user", "time": {"created": 1000}, "text": "Prune the rosé rows."},
    {"id": "m2", "type": "assistant", "finish": "stop", "time": {"created": 2000}, "content": [{"type": "text", "text": "Pruned."}]}
  ]
}`

func fileOf(t testing.TB, name, content string) string {
	return filepath.Join(clienttest.Files{name: content}.Home(t).Dir, name)
}

func TestAnExportIsReadUnderAnyName(t *testing.T) {
	source := opencode.New(history.Home{})
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(v1Export, "\n", "\r\n"))
	for name, content := range map[string]string{"one.json": v1Export, "two.txt": v2Export, "powershell.json": wide} {
		found := source.Recognize(t.Context(), fileOf(t, name, content))
		if len(found) != 1 || found[0].ID != "ses_x" || found[0].Dir != clienttest.Dir {
			t.Fatalf("%s: found %+v", name, found)
		}
		r := clienttest.Read(t, source, found[0])
		r.WantWellFormed(t)
		r.Want(t, "prompt: Prune the rosé rows.", "message: Pruned.", "end: none")
	}
}

func TestAnExportThatIsCutGivesItsStartAndAProblem(t *testing.T) {
	source := opencode.New(history.Home{})
	for _, export := range []string{v1Export, v2Export} {
		start, _, _ := strings.Cut(export, "Pruned")
		r := clienttest.Read(t, source, source.Recognize(t.Context(), fileOf(t, "cut.json", start))[0])
		r.Want(t, "prompt: Prune the rosé rows.")
		if len(r.Problems) != 1 {
			t.Errorf("problems = %v", r.Problems)
		}
	}
}

func FuzzExport(f *testing.F) {
	f.Add(v1Export)
	f.Add(v2Export)
	source := opencode.New(history.Home{})
	f.Fuzz(func(t *testing.T, content string) {
		for _, session := range source.Recognize(t.Context(), fileOf(t, "export.json", content)) {
			if !history.ValidID(session.ID) {
				t.Errorf("session = %+v", session)
			}
			clienttest.Read(t, source, session)
		}
	})
}
