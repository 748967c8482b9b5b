package cline_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/clients/cline"
	"mcp-recover/evidence/history"
)

// taskIn returns a task "x" under another root.
func taskIn(root string) clienttest.Files {
	files := clienttest.Files{}
	for name, content := range taskOf("x", 0, clineStart...) {
		files[strings.Replace(name, ".cline/data", root, 1)] = content
	}
	return files
}

func TestAForeignHomeIsSearchedInEverySystemsLayout(t *testing.T) {
	for _, root := range []string{
		".config/VSCodium/User/globalStorage/saoudrizwan.claude-dev",
		"Library/Application Support/Code - Insiders/User/globalStorage/rooveterinaryinc.roo-cline",
		"AppData/Roaming/Cursor/User/globalStorage/kilocode.kilo-code",
		".config/devin/User/globalStorage/zoocodeorganization.zoo-code",
		".var/app/com.visualstudio.code/config/Code/User/globalStorage/rooveterinaryinc.roo-cline",
		".cursor-server/data/User/globalStorage/rooveterinaryinc.roo-cline",
		".local/share/code-server/User/globalStorage/saoudrizwan.claude-dev",
	} {
		home := taskIn(root).Home(t)
		home.Foreign = true
		listing := open(home).Find(t.Context(), history.Scope{})
		if len(listing.Sessions) != 1 || listing.Sessions[0].Resume != nil || listing.Root != filepath.Join(home.Dir, root) {
			t.Errorf("%s: listing = %+v", root, listing)
		}
	}
}

func TestRoosOwnStorageFolderIsReadFromTheSettings(t *testing.T) {
	const user = ".vscode-server/data/User/"
	for _, settings := range []string{
		`{"roo-cline.customStoragePath": %q}`,
		"\uFEFF{\r\n\t// moved\r\n\t\"roo-cline.customStoragePath\": %q,\r\n} // end",
	} {
		home := taskIn("elsewhere").Home(t)
		clienttest.Files{
			user + "globalStorage/rooveterinaryinc.roo-cline/cache": "",
			user + "settings.json": fmt.Sprintf(settings, filepath.Join(home.Dir, "elsewhere")),
		}.Write(t, home.Dir)
		clienttest.Only(t, open(home), "x")
	}
}

func TestATaskMayBeOpenWhileItsOwnEditorRuns(t *testing.T) {
	home := taskIn("AppData/Roaming/Code/User/globalStorage/saoudrizwan.claude-dev").Home(t)
	home.Foreign = true
	source := open(home)
	for name, want := range map[string]history.State{
		"Code.exe":             history.RunsInFolder,
		"Code Helper (Plugin)": history.RunsInFolder,
		"cursor":               history.Gone,
		"codex":                history.Gone,
	} {
		machine := clienttest.Machine{Running: []history.Process{{PID: 7, Name: name}}}
		if got := source.Presence(clienttest.Only(t, source, "x"), machine); got.State != want {
			t.Errorf("%s: Presence = %+v", name, got)
		}
	}
}

func TestAnyOfAThreadsFilesOrACopyIsATranscript(t *testing.T) {
	roo := storyteller(t, "story-roo").Story.Home(t).Dir
	sdk := storyteller(t, "story").Story
	copies := clienttest.Files{
		"session.txt": sdk[".cline/data/sessions/1a1a1a1a/1a1a1a1a.messages.json"],
		"task.txt":    taskOf("x", 0, say("task", "Dig"), request("# Current Working Directory (/srv/a (b)) Files"))[tasks+"x/ui_messages.json"],
	}.Home(t).Dir
	for path, want := range map[string]string{
		roo + "/.vscode-server/data/User/globalStorage/rooveterinaryinc.roo-cline/tasks/1a1a1a1a/api_conversation_history.json": "1a1a1a1a /srv/orchard",
		sdk.Home(t).Dir + "/.cline/data/sessions/1a1a1a1a/1a1a1a1a.json":                                                        "1a1a1a1a /srv/orchard",
		copies + "/session.txt": "1a1a1a1a ",
		copies + "/task.txt":    "1000 /srv/a (b)",
	} {
		source := open(history.Home{})
		found := source.Recognize(t.Context(), filepath.FromSlash(path))
		if len(found) != 1 || found[0].ID+" "+found[0].Dir != want || !strings.HasPrefix(clienttest.Read(t, source, found[0]).Lines()[0], "prompt: ") {
			t.Errorf("%s: found %+v", path, found)
		}
	}
}

func TestAFileThatIsBeingRewrittenIsWaitedFor(t *testing.T) {
	whole := taskOf("x", 0, clineStart...)
	home := whole.Home(t)
	task := clienttest.Only(t, open(home), "x")
	if err := os.Truncate(task.Path, 0); err != nil {
		t.Fatal(err)
	}
	// The clock is asked once the file has been seen unfinished.
	home.Env.Clock = func() time.Time {
		emptied, _ := os.Stat(task.Path)
		whole.Write(t, home.Dir)
		return emptied.ModTime()
	}
	clienttest.Read(t, cline.New(home), task).Want(t, "prompt: Dig")
}

func TestADamagedIndexIsNamedAndHidesNoTask(t *testing.T) {
	files := taskOf("x", 0, clineStart...)
	files[".cline/data/state/taskHistory.json"] = `[{"id":`
	listing := open(files.Home(t)).Find(t.Context(), history.Scope{Roots: []string{clienttest.Dir}})
	if len(listing.Sessions) != 1 || len(listing.Problems) != 1 || !strings.Contains(listing.Problems[0].Path, "taskHistory.json") {
		t.Errorf("listing = %+v", listing)
	}
}

func TestAKeyBesideTheHistoryReachesNoOutput(t *testing.T) {
	token := "sk-" + strings.Repeat("z9", 20)
	for _, archive := range []string{"story", "story-classic"} {
		files := storyteller(t, archive).Story
		files[".cline/data/secrets.json"] = `{"openAiApiKey":"` + token + `"}`
		files[".cline/data/settings/providers.json"] = `{"apiKey":"` + token + `"}`
		home := files.Home(t)
		source := open(home)
		r := clienttest.Read(t, source, clienttest.Only(t, source, "1a1a1a1a"))
		seen := fmt.Sprint(source.Find(t.Context(), history.Scope{}), r, source.Recognize(t.Context(), filepath.Join(home.Dir, ".cline", "data", "secrets.json")))
		printsIt := func(event history.Event) bool { return strings.Contains(event.Printed(), token) }
		if strings.Contains(seen, token) || slices.ContainsFunc(r.Events, printsIt) {
			t.Errorf("the token is in %s", seen)
		}
	}
}
