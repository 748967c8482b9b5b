package recent

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"mcp-recover/evidence/clients"
	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/host"
)

func everything(File) bool { return true }

// Every reader's sample homes are written out. Whatever session it finds there, the table must see too.
func TestTheTableSeesEverySessionThatAReaderFinds(t *testing.T) {
	older, _ := filepath.Glob("../../nothing/*/testdata/story*.txtar")
	newer, _ := filepath.Glob("../clients/*/testdata/story*.txtar")
	unseen := clients.All()
	for _, story := range slices.Concat(older, newer) {
		files := clienttest.Load(t, story)
		if kilo, ok := files[".local/share/opencode/opencode.db.sql"]; ok {
			files[".local/share/kilo/kilo.db.sql"] = kilo
		}
		home := files.Home(t)
		seen := changed(host.Env{Home: home.Dir}, time.Now().Add(-time.Hour), everything)
		for _, source := range clients.Sources(home) {
			for _, session := range source.Find(t.Context(), history.Scope{}).Sessions {
				if !slices.ContainsFunc(seen, func(file File) bool { return file.Client == session.Client && file.MayHold(session.ID) }) {
					t.Errorf("%s: %s is not among %v", story, session.Path, seen)
				}
				unseen = slices.DeleteFunc(unseen, func(row clients.Client) bool { return row.ID == session.Client })
			}
		}
		if later := changed(host.Env{Home: home.Dir}, time.Now().Add(time.Hour), everything); len(later) > 0 {
			t.Errorf("%s: %v changed in the future", story, later)
		}
	}
	for _, row := range unseen {
		t.Errorf("no sample home has a session of %s", row.ID)
	}
}

func TestTheTableKnowsEveryVariableThatMovesAHistory(t *testing.T) {
	const namesAProjectFolder = "CLAUDE_CODE_PROJECT_DIR_NAME"
	for _, row := range clients.All() {
		var folders []string
		for _, store := range stores {
			if store.client == row.ID {
				folders = append(folders, store.folders...)
			}
		}
		for _, variable := range row.Variables {
			if variable != namesAProjectFolder && !slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(folder, "$"+variable) }) {
				t.Errorf("%s: no folder starts with $%s", row.ID, variable)
			}
		}
	}
}

func TestVariablesNameFoldersAndFiles(t *testing.T) {
	home := filepath.Join(t.TempDir(), "odd [name]")
	clienttest.Files{"moved/projects/p/s1.jsonl": "", "data/mine.db": "", "pi/s2.jsonl": ""}.Write(t, home)
	env := host.Env{Home: home, Vars: []string{
		"CLAUDE_CONFIG_DIR=" + filepath.Join(home, "moved"),
		"OPENCODE_DB=" + filepath.Join(home, "data", "mine.db"),
		"PI_CODING_AGENT_SESSION_DIR=~/pi",
	}}
	want := []File{
		{Client: "claude-code", Path: filepath.Join(home, "moved", "projects", "p", "s1.jsonl")},
		{Client: "opencode", Path: filepath.Join(home, "data", "mine.db"), IsDatabase: true},
		{Client: "pi", Path: filepath.Join(home, "pi", "s2.jsonl")},
	}
	if got := changed(env, time.Time{}, everything); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestOnlyWindowsDistrustsTheTimeOfAnOpenCodexThread(t *testing.T) {
	home := t.TempDir()
	clienttest.Files{".codex/thread-writer-locks/t1.lock": ""}.Write(t, home)
	if got := undatedSessions(host.Env{Home: home}, "windows"); !slices.Equal(got, []string{"t1"}) {
		t.Errorf("on Windows: %v", got)
	}
	if got := undatedSessions(host.Env{Home: home}, "linux"); got != nil {
		t.Errorf("on Linux: %v", got)
	}
}

func writeLog(t testing.TB, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "log.jsonl")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
