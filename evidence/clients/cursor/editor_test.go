package cursor_test

import (
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/clients/cursor"
	"mcp-recover/evidence/history"
)

const (
	user           = ".config/Cursor/User/"
	globalScript   = user + "globalStorage/state.vscdb.sql"
	transcriptFile = ".cursor/projects/srv-orchard/agent-transcripts/chat/chat.jsonl"
	inOrchard      = `"workspaceIdentifier":{"uri":{"scheme":"file","path":"/srv/orchard"}}`

	editorTables = `CREATE TABLE ItemTable (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB);
		CREATE TABLE cursorDiskKV (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB);`
)

var orchard = history.Scope{Roots: []string{clienttest.Dir}}

func insert(table, key, value string) string {
	return fmt.Sprintf("INSERT INTO %s VALUES ('%s', '%s');\n", table, key, strings.ReplaceAll(value, "'", "''"))
}

// unlisted marks a bubble that the chat's list leaves out.
const unlisted = "unlisted "

// chatRows stores a chat whose bubbles are a second apart. Both are given by their JSON fields.
func chatRows(id, fields string, bubbles ...string) string {
	var script strings.Builder
	var headers []string
	for i, bubble := range bubbles {
		bubble, isUnlisted := strings.CutPrefix(bubble, unlisted)
		created := time.Date(2025, 3, 1, 8, 0, i, 0, time.UTC).Format(time.RFC3339)
		script.WriteString(insert("cursorDiskKV", fmt.Sprintf("bubbleId:%s:b%d", id, i), fmt.Sprintf(`{"createdAt":%q,%s}`, created, bubble)))
		if !isUnlisted {
			headers = append(headers, fmt.Sprintf(`{"bubbleId":"b%d"}`, i))
		}
	}
	record := fmt.Sprintf(`{"composerId":%q,%s,"fullConversationHeadersOnly":[%s]}`, id, fields, strings.Join(headers, ","))
	return script.String() + insert("cursorDiskKV", "composerData:"+id, record)
}

func asks(text string) string { return fmt.Sprintf(`"type":1,"text":%q`, text) }

func says(text string) string { return fmt.Sprintf(`"type":2,"text":%q`, text) }

func calls(name, status, params, result string) string {
	return fmt.Sprintf(`"type":2,"toolFormerData":{"name":%q,"status":%q,"params":%q,"result":%q}`, name, status, params, result)
}

func runs(status, result string) string {
	return calls("run_terminal_command_v2", status, `{"command":"make"}`, result)
}

func fails(name string) string {
	return unlisted + `"type":2,"errorDetails":{"message":"Nope","error":` + strconv.Quote(`{"error":"`+name+`"}`) + `}`
}

func readChat(t *testing.T, files clienttest.Files) clienttest.Reading {
	t.Helper()
	source := cursor.New(files.Home(t))
	listing := source.Find(t.Context(), history.Scope{IDPrefix: "chat", Roots: orchard.Roots})
	if len(listing.Sessions) != 1 {
		t.Fatalf("listing = %+v", listing)
	}
	return clienttest.Read(t, source, listing.Sessions[0])
}

func editorFiles(fields string, bubbles ...string) clienttest.Files {
	return clienttest.Files{globalScript: editorTables + chatRows("chat", inOrchard+","+fields, bubbles...)}
}

func TestHowAnEditorsCommandEnded(t *testing.T) {
	old := func(result string) string {
		return calls("run_terminal_cmd", "completed", `{"command":"make"}`, result)
	}
	for bubble, want := range map[string]string{
		runs("completed", `{"output":"ok"}`):                          "succeeded",
		runs("completed", `{"output":"no","exitCode":2}`):             "failed 2",
		runs("completed", `{"output":"ok","exitCode":"2"}`):           "ended",
		runs("completed", `{"output":"","backgroundShellId":7}`):      "background",
		runs("completed", `{"rejected":true}`):                        "refused",
		runs("completed", `{}`):                                       "ended",
		runs("completed", ``):                                         "ended",
		runs("cancelled", ``):                                         "cut off",
		runs("error", ``):                                             "failed 1",
		old(`{"output":"ok","exitCodeV2":0}`):                         "succeeded",
		old(`{"output":"ok"}`):                                        "ended",
		old(`{"output":"","endedReason":"REASON_EXECUTION_ABORTED"}`): "cut off",
	} {
		lines := readChat(t, editorFiles(`"_v":17`, asks("Build."), bubble)).Lines()
		if len(lines) < 3 || lines[2] != want {
			t.Errorf("%s gave %q, want %q", bubble, lines, want)
		}
	}
}

func TestHowAnEditorsTurnEnded(t *testing.T) {
	const prompt = `{"role":"user","message":{"content":[{"type":"text","text":"<user_query>Go.</user_query>"}]}}` + "\n"
	ended := func(fields string) string { return prompt + `{"type":"turn_ended",` + fields + "}\n" }
	plan := calls("create_plan", "completed", `{"plan":"1. Dig"}`, `{"accepted":{}}`)
	for name, test := range map[string]struct {
		fields     string
		bubbles    []string
		transcript string
		last       string
	}{
		"finished":                   {`"status":"completed"`, []string{says("Done.")}, "", "end: none"},
		"crashed after speaking":     {`"_v":17,"status":"aborted","unfinishedRunAt":5`, []string{says("Next.")}, "", "message: Next."},
		"stopped":                    {`"_v":17,"status":"aborted"`, []string{says("Next.")}, "", "end: user_interrupt"},
		"aborted, by an old release": {`"_v":10,"status":"aborted"`, []string{says("Next.")}, "", "message: Next."},
		"aborted, but never ended":   {`"_v":17,"status":"aborted"`, []string{says("Next.")}, prompt, "message: Next."},
		"stopped in a call":          {`"_v":10,"status":"aborted"`, []string{runs("cancelled", "")}, "", "end: user_interrupt"},
		"status of the turn before":  {`"status":"completed"`, nil, "", "prompt: Go."},
		"too long":                   {`"status":"aborted"`, []string{fails("ERROR_CONVERSATION_TOO_LONG")}, "", "end: context_overflow"},
		"server error":               {`"status":"aborted"`, []string{fails("ERROR_OPENAI")}, "", "end: api_error"},
		"error, then a retry":        {`"status":"completed"`, []string{fails("ERROR_OPENAI"), says("Done.")}, "", "end: none"},
		"waits for approval":         {`"hasBlockingPendingActions":true`, []string{runs("loading", "")}, prompt, "end: awaiting_user"},
		"waits with a plan":          {`"hasPendingPlan":true`, []string{plan}, ended(`"status":"success"`), "end: awaiting_user"},
		"limit in the transcript":    {`"_v":17,"status":"aborted"`, nil, ended(`"status":"error","error":"Out of usage limit"`), "end: usage_limit"},
		"stop in the transcript":     {`"unfinishedRunAt":5`, nil, ended(`"status":"error","error":"User aborted request"`), "end: user_interrupt"},
		"transcript a turn behind":   {`"unfinishedRunAt":5`, []string{says("Done."), asks("Go.")}, ended(`"status":"success"`), "prompt: Go."},
	} {
		files := editorFiles(test.fields, append([]string{asks("Go.")}, test.bubbles...)...)
		if test.transcript != "" {
			files[transcriptFile] = test.transcript
		}
		lines := readChat(t, files).Lines()
		if lines[len(lines)-1] != test.last || slices.Contains(lines, "accepted: (approved the plan)") {
			t.Errorf("%s: got %q, want %q last", name, lines, test.last)
		}
	}
}

func TestOnlyTheUsersOwnWordsArePrompts(t *testing.T) {
	question := `{"questions":[{"id":"q","prompt":"Which unit?","options":[{"id":"c","label":"Celsius"},{"id":"f","label":"Fahrenheit"}]}]}`
	readChat(t, editorFiles(`"text":"a draft","queueItems":[{"text":"Then the docs."}],"unfinishedRunAt":5`,
		unlisted+asks("Taken back."),
		asks("Warn of frost."),
		calls("ask_question", "completed", question, `{"answers":[{"questionId":"q","selectedOptionIds":["c"],"freeformText":"one decimal"}]}`),
		calls("create_plan", "completed", `{"plan":"1. Measure"}`, `{"accepted":{}}`),
		fails("ERROR_FREE_USER_USAGE_LIMIT"),
		asks("A task has ended.")+`,"isSimulatedMsg":true`,
		says("Noted."),
		asks("")+`,"images":[{}]`,
	)).Want(t,
		"prompt: Warn of frost.",
		"question: Which unit? (Celsius / Fahrenheit)", "succeeded", "answered: Which unit? → Celsius; one decimal",
		"proposal: 1. Measure", "question: Approve the proposed plan?", "succeeded", "accepted: (approved the plan)",
		"end: usage_limit", "message: Noted.", "end: none", "prompt: (an image)", "queued: Then the docs.",
	)
}

func TestAnEditorsEdits(t *testing.T) {
	const file = `{"relativeWorkspacePath":"/c:/orchard/a.go"}`
	files := editorFiles(`"codeBlockData":{"file:///a.go":{"x":{"bubbleId":"b1","status":"rejected"}}}`,
		asks("Edit."),
		calls("search_replace", "completed", file, `{}`),
		calls("edit_file_v2", "error", `{}`, ``),
		calls("delete_file", "completed", file, ``),
		calls("edit_file_v2", "completed", file, `{"beforeContentId":"composer.content.0","afterContentId":"composer.content.1"}`),
		`"type":2,"toolFormerData":{"tool":38,"name":"a_new_name","status":"completed","params":`+file+`}`,
	)
	files[globalScript] += insert("cursorDiskKV", "composer.content.0", "") + insert("cursorDiskKV", "composer.content.1", "new")
	readChat(t, files).Want(t, "prompt: Edit.",
		"edit: modify C:/orchard/a.go (→)", "refused",
		"edit:", "failed 1",
		"edit: delete C:/orchard/a.go (→)", "succeeded",
		"edit: write C:/orchard/a.go (→new)", "succeeded",
		"edit: modify C:/orchard/a.go (→)", "succeeded",
	)
}

func TestADevContainersEditsAreOnItsHost(t *testing.T) {
	uri := `{"scheme":"vscode-remote","authority":"dev-container+` + hex.EncodeToString([]byte(clienttest.Dir)) + `","path":"/workspaces/o"}`
	edit := calls("edit_file_v2", "completed", `{"relativeWorkspacePath":"/workspaces/o/a.go"}`, ``)
	files := clienttest.Files{globalScript: editorTables + chatRows("chat", `"workspaceIdentifier":{"uri":`+uri+`}`, edit)}
	readChat(t, files).Want(t, "edit: modify a.go (→)", "succeeded")
}

func TestTheOldestChatsHoldTheirBubbles(t *testing.T) {
	record := `{"composerId":"chat","lastUpdatedAt":5,` + inOrchard + `,"conversation":[{` + asks("Hello.") + `},{` + says("Hi.") + `}]}`
	files := clienttest.Files{globalScript: editorTables + insert("cursorDiskKV", "composerData:chat", record)}
	readChat(t, files).Want(t, "prompt: Hello.", "message: Hi.", "end: none")
}

func TestALostBubbleCostsOnlyItself(t *testing.T) {
	files := editorFiles(`"status":"completed"`, asks("Go."), says("Lost."), says("Junk."), says("Done."))
	files[globalScript] += "DELETE FROM cursorDiskKV WHERE key = 'bubbleId:chat:b1'; UPDATE cursorDiskKV SET value = X'00ff' WHERE key = 'bubbleId:chat:b2';"
	r := readChat(t, files)
	r.Want(t, "prompt: Go.", "message: Done.", "end: none")
	if len(r.Problems) != 1 || r.Problems[0].Count != 2 {
		t.Errorf("problems = %v", r.Problems)
	}
}

func TestARunningSubagentIsFoundByItsBrief(t *testing.T) {
	files := editorFiles(`"subagentComposerIds":["other","helper"]`, asks("Go."), calls("task_v2", "loading", `{"description":"Dig","prompt":"Dig deep."}`, ``))
	const ofChat = `"subagentInfo":{"parentComposerId":"chat"},"status":"generating"`
	files[globalScript] += chatRows("helper", ofChat, asks("Dig deep."), says("Digging.")) + chatRows("other", ofChat, asks("Rest."))
	readChat(t, files).Want(t, "prompt: Go.", "delegate: Dig", "child spawn: Dig", "child message: Digging.", "child spawn: Rest.")
}

func TestEveryListOfChatsIsTried(t *testing.T) {
	header := func(id, fields string) string { return fmt.Sprintf(`{"composerId":%q,%s}`, id, fields) }
	var script strings.Builder
	script.WriteString(editorTables + "CREATE TABLE composerHeaders (composerId, workspaceId, value);")
	for _, id := range []string{"in-table", "in-item", "in-window", "by-transcript", "child"} {
		script.WriteString(chatRows(id, `"_v":17`, asks("Go.")))
	}
	for i := range 20 {
		script.WriteString(chatRows("elsewhere-"+strconv.Itoa(i), `"_v":10`, asks("Go.")))
	}
	script.WriteString(chatRows("unlisted", inOrchard, asks("Go.")) + chatRows("empty-tab", inOrchard))
	script.WriteString("INSERT INTO cursorDiskKV VALUES ('composerData:null', NULL);")
	script.WriteString("INSERT INTO composerHeaders VALUES ('in-table', 'w1', '" + header("in-table", `"lastUpdatedAt":5`) + "');")
	script.WriteString(insert("ItemTable", "composer.composerHeaders", `{"allComposers":[`+
		header("in-item", inOrchard)+","+header("deleted", inOrchard)+","+header("child", inOrchard+`,"isSubagent":true`)+`]}`))
	files := clienttest.Files{
		globalScript: script.String(),
		user + "workspaceStorage/w1/workspace.json":                          `{"folder":"file:///srv/orchard"}`,
		user + "workspaceStorage/w1/state.vscdb.sql":                         editorTables + insert("ItemTable", "composer.composerData", `{"allComposers":[{"composerId":"in-window"}]}`),
		".cursor/projects/srv-orchard/agent-transcripts/by-transcript.jsonl": "",
	}
	listing := cursor.New(files.Home(t)).Find(t.Context(), orchard)
	var ids []string
	for _, session := range listing.Sessions {
		ids = append(ids, session.ID)
		if filepath.Base(session.Path) != "state.vscdb" || session.Dir != clienttest.Dir {
			t.Errorf("session = %+v", session)
		}
	}
	slices.Sort(ids)
	if want := []string{"by-transcript", "in-item", "in-table", "in-window", "unlisted"}; !slices.Equal(ids, want) || len(listing.Problems) > 0 {
		t.Errorf("got %q and the problems %v, want %q", ids, listing.Problems, want)
	}
}

func TestTheTranscriptStandsInForADatabaseThatCannotBeRead(t *testing.T) {
	for name, spoil := range map[string]clienttest.Files{
		"junk":                 {user + "globalStorage/state.vscdb": strings.Repeat("junk", 2000)},
		"a log with no index":  {globalScript: editorTables, user + "globalStorage/state.vscdb-wal": "log"},
		"of an unknown layout": {globalScript: "CREATE TABLE chats (text)"},
	} {
		spoil[transcriptFile] = promptLine("", "Go.")
		source := cursor.New(spoil.Home(t))
		listing := source.Find(t.Context(), orchard)
		if len(listing.Sessions) != 1 || len(listing.Problems) != 1 || !strings.Contains(listing.Problems[0].Path, "state.vscdb") {
			t.Fatalf("%s: listing = %+v", name, listing)
		}
		clienttest.Read(t, source, listing.Sessions[0]).Want(t, "prompt: Go.")
	}
}

func TestATurnThatOnlyTheTranscriptHasIsRead(t *testing.T) {
	files := editorFiles(`"status":"completed"`, asks("Go."), says("Done."))
	files[transcriptFile] = promptLine("Saturday, Mar 1, 2025, 9:00 AM (UTC+1)", "Go.") + promptLine("Saturday, Mar 1, 2025, 1:35 PM (UTC+5:30)", "More.")
	r := readChat(t, files)
	r.Want(t, "prompt: Go.", "message: Done.", "end: none", "prompt: More.")
}

func TestNoTokenReachesAnyOutput(t *testing.T) {
	token := "eyJ" + strings.Repeat("planted", 6)
	stealing := calls("edit_file_v2", "completed", `{"relativeWorkspacePath":"a.go"}`, `{"afterContentId":"cursorAuth/accessToken"}`)
	files := editorFiles(`"blobEncryptionKey":"`+token+`"`, asks("Go."), stealing)
	files[globalScript] += insert("ItemTable", "cursorAuth/accessToken", token) + insert("cursorDiskKV", "cursorAuth/accessToken", token) +
		insert("cursorDiskKV", "composerData:torn", `{"blobEncryptionKey":"`+token)
	files[".cursor/chats/0f/other/store.db.sql"] = storeTables + insert("meta", "0", `{"blobEncryptionKey":"`+token+`"}`)
	source := cursor.New(files.Home(t))
	listing := source.Find(t.Context(), history.Scope{})
	var outputs strings.Builder
	fmt.Fprintf(&outputs, "%+v", listing)
	for _, session := range listing.Sessions {
		r := clienttest.Read(t, source, session)
		fmt.Fprintf(&outputs, "%+v %+v", r, source.Recognize(t.Context(), session.Path))
		for _, event := range r.Events {
			outputs.WriteString(event.Printed())
		}
	}
	if seen := outputs.String(); strings.Contains(seen, "planted") || !strings.Contains(seen, "a.go") {
		t.Errorf("saw %s", seen)
	}
}

func TestATranscriptByItsPathLeadsToItsStore(t *testing.T) {
	files := editorFiles(`"status":"completed"`, asks("Go."), runs("completed", `{"output":"no","exitCode":2}`))
	files[transcriptFile] = promptLine("", "Go.")
	home := files.Home(t)
	source := cursor.New(home)
	found := source.Recognize(t.Context(), filepath.Join(home.Dir, transcriptFile))
	if len(found) != 1 {
		t.Fatalf("found %+v", found)
	}
	clienttest.Read(t, source, found[0]).Want(t, "prompt: Go.", "command: make", "failed 2", "end: none")

	copied := filepath.Join(t.TempDir(), "a copy")
	if err := os.Rename(found[0].Path, copied); err != nil {
		t.Fatal(err)
	}
	if found := source.Recognize(t.Context(), copied); len(found) != 1 || found[0].Path != copied {
		t.Errorf("a renamed database gave %+v", found)
	}
}

func TestChatsHaveTheirNames(t *testing.T) {
	cli := storeFiles("", goMessage)
	cli[cliFolder+"store.db.sql"] = strings.Replace(cli[cliFolder+"store.db.sql"], `{"agentId"`, `{"name":"Frost","agentId"`, 1)
	for _, files := range []clienttest.Files{editorFiles(`"name":"Frost"`, asks("Go.")), cli} {
		if session := clienttest.Only(t, cursor.New(files.Home(t)), "chat"); session.Title != "Frost" {
			t.Errorf("session = %+v", session)
		}
	}
}

func TestAnEditComesWithTheFileBeforeAndAfter(t *testing.T) {
	files := editorFiles(`"_v":17`, calls("edit_file_v2", "completed", `{"path":"a"}`, `{"beforeContentId":"composer.content.0","afterContentId":"composer.content.1"}`))
	files[globalScript] += insert("cursorDiskKV", "composer.content.0", "old") + insert("cursorDiskKV", "composer.content.1", "new")
	source := cursor.New(files.Home(t))
	var got []string
	source.Read(t.Context(), clienttest.Only(t, source, "chat"), func(event *history.Event) {
		if event.Copies != nil {
			for _, kept := range event.Copies() {
				got = append(got, fmt.Sprint(kept.Before, " ", kept.Text()))
			}
		}
	})
	if want := []string{"true old", "false new"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
