package claudecode_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"mcp-recover/evidence/clients/claudecode"
	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/history"
)

func findIn(t testing.TB, home history.Home, root string) []history.Session {
	t.Helper()
	listing := claudecode.New(home).Find(t.Context(), history.Scope{Roots: []string{root}})
	if len(listing.Problems) > 0 {
		t.Errorf("problems = %v", listing.Problems)
	}
	return listing.Sessions
}

func TestFolderName(t *testing.T) {
	for dir, want := range map[string]string{
		"/srv/Old.Orchard_2 b": "-srv-Old-Orchard-2-b",
		`C:\Trees`:             "C--Trees",
		"/é/木/🌳":               "-------",
	} {
		if got := claudecode.FolderName(dir); got != want {
			t.Errorf("FolderName(%q) = %q, want %q", dir, got, want)
		}
	}
	long := "/" + strings.Repeat("x", 250)
	if a, b := claudecode.FolderName(long+"a"), claudecode.FolderName(long+"b"); a == b || a[:201] != b[:201] {
		t.Errorf("long names are %q and %q", a, b)
	}
}

func TestTheLaunchFolder(t *testing.T) {
	const elsewhere = `"cwd":"/srv/quarry"`
	for name, test := range map[string]struct{ folder, content, root, want string }{
		"after a cd in the shell": {project, transcript("abcd", user("A"), reply("B", elsewhere)), clienttest.Dir, clienttest.Dir},
		"moved here with /cd":     {project, transcript("abcd", user("A", elsewhere), reply("B", `"cwd":"/srv/orchard/rows"`)), clienttest.Dir, clienttest.Dir},
		"only just moved": {
			project, transcript("abcd", user("A", elsewhere), `{"type":"relocated","relocatedCwd":"/srv/orchard"}`), clienttest.Dir, clienttest.Dir,
		},
		"a long first prompt":    {project, transcript("abcd", user(strings.Repeat("x", 9000)), reply("B", elsewhere)), clienttest.Dir, clienttest.Dir},
		"a folder named by hand": {".claude/projects/work/", transcript("abcd", user("A")), clienttest.Dir, clienttest.Dir},
		"another's name alike":   {project, transcript("abcd", user("A", `"cwd":"/srv.orchard"`)), clienttest.Dir, ""},
		"another normal form":    {".claude/projects/-srv-v-rger/", transcript("abcd", user("A", `"cwd":"/srv/vérger"`)), "/srv/ve\u0301rger", "/srv/vérger"},
		"no conversation":        {project, `{"type":"summary"}` + "\n", clienttest.Dir, ""},
	} {
		got := ""
		for _, session := range findIn(t, clienttest.Files{test.folder + "abcd.jsonl": test.content}.Home(t), test.root) {
			got = session.Dir
		}
		if got != test.want {
			t.Errorf("%s: found in %q, want %q", name, got, test.want)
		}
	}
}

func TestAChosenFolderThatLooksLikeAPath(t *testing.T) {
	home := clienttest.Files{".claude/projects/-all/abcd.jsonl": transcript("abcd", user("A"))}.Home(t)
	home.Env.Vars = []string{"CLAUDE_CODE_PROJECT_DIR_NAME=-all"}
	if sessions := findIn(t, home, clienttest.Dir); len(sessions) != 1 {
		t.Errorf("sessions = %+v", sessions)
	}
}

func TestASessionIsDatedByItsConversation(t *testing.T) {
	bookkeeping := `{"type":"api-request","timestamp":"2025-03-09T00:00:00Z","pad":"` + strings.Repeat("x", 100_000) + `"}`
	files := clienttest.Files{ownFile: transcript("abcd", user("A"), reply("B"), bookkeeping) + `{"type":"user","torn`}
	if got := findIn(t, files.Home(t), clienttest.Dir)[0].Modified; !got.Equal(morning.Add(2 * time.Second)) {
		t.Errorf("Modified = %v", got)
	}
}

func TestUnattended(t *testing.T) {
	const headless = `"entrypoint":"sdk-cli"`
	for name, test := range map[string]struct {
		records []string
		want    bool
	}{
		"headless":            {[]string{user("A", headless)}, true},
		"resumed by a person": {[]string{user("A", headless), user("B", `"entrypoint":"cli"`)}, false},
		"in an SDK's host":    {[]string{user("A", `"entrypoint":"sdk-ts"`)}, false},
		"scheduled":           {[]string{user(`<scheduled-task name="water">A</scheduled-task>`), reply("B")}, true},
		"a teammate":          {[]string{user("A", `"teamName":"t"`, `"agentName":"ada"`)}, true},
		"a team's lead":       {[]string{user("A", `"teamName":"t"`), `{"type":"agent-name","agentName":"rows"}`}, false},
	} {
		if got := findIn(t, clienttest.Files{ownFile: transcript("abcd", test.records...)}.Home(t), clienttest.Dir)[0].Unattended; got != test.want {
			t.Errorf("%s: Unattended = %t", name, got)
		}
	}
}

func TestOneConversationInTwoFiles(t *testing.T) {
	earlier := transcript("ef01", user("Prune"), reply("Done."))
	wentOn := transcript("ef01", user("Prune"), reply("Done."), user("Else"), reply("Too."))
	const before = "prompt: Prune|message: Done.|end: none|"
	for name, test := range map[string]struct {
		earlier, own, want string
		isBase             bool
	}{
		"linked by its parent": {earlier, transcript("abcd", user("Graft", `"parentUuid":"ef01-2"`)), before + "prompt: Graft", true},
		"linked by a compaction": {
			earlier, transcript("abcd", compaction("Pruned.", `"logicalParentUuid":"ef01-2"`)), "prompt: Prune|message: Done.|end: none|compaction: Pruned.", true,
		},
		"opened with copies":         {earlier, strings.SplitAfter(earlier, "\n")[1] + transcript("abcd", user("Graft")), before + "prompt: Graft", true},
		"a fork whose base went on":  {wentOn, earlier + transcript("abcd", user("Graft", `"parentUuid":"ef01-2"`)), before + "prompt: Graft", true},
		"a link into the middle":     {wentOn, transcript("abcd", user("Graft", `"parentUuid":"ef01-2"`)), "prompt: Graft", false},
		"a fork under its own id":    {wentOn, transcript("abcd", user("Prune"), reply("Done.", `"requestSessionId":"ef01"`), user("Graft")), before + "prompt: Graft", true},
		"two that are just adjacent": {earlier, transcript("abcd", user("Graft")), "prompt: Graft", false},
	} {
		t.Run(name, func(t *testing.T) {
			r := readFiles(t, clienttest.Files{project + "ef01.jsonl": test.earlier, ownFile: test.own})
			if r.Want(t, strings.Split(test.want, "|")...); slices.Contains(r.Bases, "ef01") != test.isBase {
				t.Errorf("bases = %q", r.Bases)
			}
		})
	}
}

func TestASessionThatWasContinuedIsListedOnce(t *testing.T) {
	home := clienttest.Files{
		project + "ef01.jsonl": transcript("ef01", user("Prune"), `{"type":"continued-in","continuedInSessionId":"abcd"}`),
		ownFile:                transcript("abcd", user("Graft"), user("More")),
	}.Home(t)
	sessions := findIn(t, home, clienttest.Dir)
	if len(sessions) != 1 {
		t.Fatalf("sessions = %+v", sessions)
	}
	r := clienttest.Read(t, claudecode.New(home), sessions[0])
	if r.Want(t, "prompt: Prune", "prompt: Graft", "prompt: More"); !slices.Equal(r.Bases, []string{"ef01"}) {
		t.Errorf("bases = %q", r.Bases)
	}
}

func TestFilesOfOneIDAreMerged(t *testing.T) {
	readFiles(t, clienttest.Files{
		ownFile: transcript("abcd", user("Prune")),
		".claude/projects/-srv-orchard-rows/abcd.jsonl": transcript("abcd", user("Prune"), user("Graft")),
	}).Want(t, "prompt: Prune", "prompt: Graft")
}

func TestReplayedRecordsCountOnce(t *testing.T) {
	const count = 5000 // enough for the set of uuids to grow
	content := transcript("abcd", slices.Repeat([]string{user("Prune")}, count)...)
	if got := len(readFiles(t, clienttest.Files{ownFile: content + content}).Lines()); got != count {
		t.Errorf("%d events, want %d", got, count)
	}
}

func TestRecognizeNamesTheFilesOwnSession(t *testing.T) {
	home := clienttest.Files{"copy": transcript("ef01", user("Prune")) + transcript("abcd", user("Graft"))}.Home(t)
	if found := claudecode.New(home).Recognize(t.Context(), filepath.Join(home.Dir, "copy")); len(found) != 1 || found[0].ID != "abcd" {
		t.Errorf("found %+v", found)
	}
}

func TestAnExpiredSessionKeepsItsPrompts(t *testing.T) {
	const entry = `{"sessionId":"abcd","project":"/srv/orchard","timestamp":1740816000000,"display":%q}` + "\n"
	readFiles(t, clienttest.Files{".claude/history.jsonl": fmt.Sprintf(entry+entry, "Prune", "/exit")}).Want(t, "prompt: Prune")
}

func BenchmarkFind(b *testing.B) {
	const sessions = 250
	files := clienttest.Files{}
	for n := range sessions {
		id := fmt.Sprint("s", n)
		files[project+id+".jsonl"] = transcript(id, user("Prune"), tool("Read", "{}", strings.Repeat("x", 100_000), "{}"), reply("Done."))
	}
	home := files.Home(b)
	for b.Loop() {
		if found := findIn(b, home, clienttest.Dir); len(found) != sessions {
			b.Fatalf("found %d", len(found))
		}
	}
}

func TestTitle(t *testing.T) {
	const (
		given = `{"type":"ai-title","aiTitle":"Pruning"}`
		named = `{"type":"custom-title","customTitle":"Row\nnine"}`
	)
	later := reply(strings.Repeat("x", 20_000))
	for want, records := range map[string][]string{
		"":         {user(`"ai-title"`)},
		"Pruning":  {user("A"), given, later},
		"Row nine": {user("A"), named, later, given},
	} {
		if got := clienttest.Only(t, claudecode.New(clienttest.Files{ownFile: transcript("abcd", records...)}.Home(t)), "abcd").Title; got != want {
			t.Errorf("Title = %q, want %q", got, want)
		}
	}
}

func TestASessionThatWasResumedInAnotherFolder(t *testing.T) {
	home := clienttest.Files{
		ownFile:                transcript("abcd", user("Prune"), user("Count", `"cwd":"/srv/quarry"`)),
		project + "ef01.jsonl": transcript("ef01", user("Graft"), reply("Above both.", `"cwd":"/srv"`)),
	}.Home(t)
	if found := findIn(t, home, clienttest.OtherDir); len(found) != 1 || found[0].ID != "abcd" || found[0].Dir != clienttest.OtherDir {
		t.Errorf("found %+v", found)
	}
}

func TestASecondAccountsFolder(t *testing.T) {
	home := clienttest.Files{"projects/-srv-orchard/ab-cd.jsonl": transcript("ab-cd", user("Prune"))}.Home(t)
	clienttest.WantIDs(t, claudecode.New(home), history.Scope{})
	home.Foreign = true
	clienttest.WantIDs(t, claudecode.New(home), history.Scope{}, "ab-cd")
}

func TestACoworkSession(t *testing.T) {
	const (
		folder = "Library/Application Support/Claude/local-agent-mode-sessions/org/account/local_1"
		inside = `"cwd":"/sessions/calm"`
	)
	write := call("Write", `{"file_path":"/sessions/calm/mnt/orchard/rows.md","content":"x"}`)
	files := clienttest.Files{
		folder + ".json": `{"title":"Rows","userSelectedFolders":["/srv/orchard"]}`,
		folder + "/.claude/projects/-sessions-calm/abcd.jsonl": transcript("abcd", user("Prune", inside), write+","+inside),
	}
	if found := findIn(t, files.Home(t), clienttest.Dir); len(found) != 1 || found[0].Title != "Rows" || found[0].Resume != nil {
		t.Errorf("found %+v", found)
	}
	readFiles(t, files).Want(t, "prompt: Prune", "edit: write rows.md (→x)")
}

func TestASubagentFiledAsASession(t *testing.T) {
	const aside = `"isSidechain":true`
	home := clienttest.Files{ownFile: transcript("abcd", user("Dig", aside), reply("Dug.", aside))}.Home(t)
	if !findIn(t, home, clienttest.Dir)[0].Unattended {
		t.Error("it passes for a person's")
	}
}

func TestReadFrom(t *testing.T) {
	whole := transcript("abcd", user("Prune"), user("Graft"), apiError("Out.", `"apiError":"usage_limit_reached"`))
	for size := range len(whole) {
		home := clienttest.Files{ownFile: whole[:size]}.Home(t)
		follower, _ := claudecode.New(home).(history.Follower)
		session := history.Session{ID: "abcd", Path: filepath.Join(home.Dir, ownFile)}
		var r clienttest.Reading
		keep := func(event *history.Event) { r.Events = append(r.Events, *event) }
		next := follower.ReadFrom(t.Context(), session, 0, keep)
		clienttest.Files{ownFile: whole}.Write(t, home.Dir)
		follower.ReadFrom(t.Context(), session, follower.ReadFrom(t.Context(), session, next, keep), keep)
		r.Want(t, "prompt: Prune", "prompt: Graft", "end: usage_limit")
	}
}
