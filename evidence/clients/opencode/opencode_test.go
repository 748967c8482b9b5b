package opencode_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/clients/opencode"
	"mcp-recover/evidence/history"
)

const (
	user     = `{"role":"user","time":{"created":1000}}`
	request  = `{"role":"assistant","parentID":"m","time":{"created":1000}}`
	finished = `{"role":"assistant","parentID":"m","time":{"created":1000,"completed":1000},"finish":"stop"}`
)

func text(words string) string { return fmt.Sprintf(`{"type":"text","text":%q}`, words) }

func tool(name, input, rest string) string {
	return fmt.Sprintf(`{"type":"tool","tool":%q,"callID":%q,"state":{"input":%s,%s}}`, name, name, input, rest)
}

func failure(data string) string {
	return `{"role":"assistant","time":{"created":1000},"error":` + data + `}`
}

// sessionOf returns SQL for a session in which each record with a role is a message, and any other its part.
func sessionOf(id, title string, records ...string) string {
	var script strings.Builder
	fmt.Fprintf(&script, "INSERT INTO session VALUES ('%s', 'p', NULL, '/srv/orchard', '%s', NULL, 1, 1);", id, title)
	message := ""
	for i, record := range records {
		if name := fmt.Sprintf("%s_%02d", id, i); strings.HasPrefix(record, `{"role"`) {
			message = name
			fmt.Fprintf(&script, "INSERT INTO message VALUES ('%s', '%s', 1000, 1000, '%s');", name, id, record)
		} else {
			fmt.Fprintf(&script, "INSERT INTO part VALUES ('%s', '%s', '%s', 1000, 1000, '%s');", name, message, id, record)
		}
	}
	return script.String()
}

func read(t *testing.T, home history.Home, id string) clienttest.Reading {
	t.Helper()
	return readFrom(t, opencode.New(home), id)
}

func readFrom(t *testing.T, source history.Source, id string) clienttest.Reading {
	t.Helper()
	r := clienttest.Read(t, source, clienttest.Only(t, source, id))
	r.WantWellFormed(t)
	return r
}

func TestTranslation(t *testing.T) {
	const done, build = `"status":"completed"`, `{"command":"make"}`
	for name, test := range map[string]struct {
		records []string
		sql     string
		want    string
	}{
		"quotes of opencode run": {records: []string{user, text(`"say \"hi\" now"`), user, text(`"a" or "b"`)}, want: `prompt: say "hi" now|prompt: "a" or "b"`},
		"typed during a request": {records: []string{`{"role":"assistant","time":{"created":500,"completed":2000}}`, user, text("Use tabs")}, want: "queued: Use tabs"},
		"interrupt": {
			records: []string{failure(`{"name":"MessageAbortedError"}`), tool("bash", build, done+`,"metadata":{"exit":null}`)},
			want:    "command: make|cut off|end: user_interrupt",
		},
		"no exit status":    {records: []string{request, tool("bash", build, done)}, want: "command: make|ended"},
		"the vendor limits": {records: []string{failure(`{"name":"APIError","data":{"responseBody":"FreeUsageLimitError"}}`)}, want: "end: usage_limit"},
		"failed compaction": {
			records: []string{user, `{"type":"compaction","overflow":true}`, `{"role":"assistant","summary":true,"error":{"name":"ContextOverflowError"}}`},
			want:    "end: context_overflow",
		},
		"a prompt replayed after an overflow": {
			records: []string{
				user, text("Goal"), user, `{"type":"compaction","overflow":true}`,
				`{"role":"assistant","summary":true,"finish":"stop","time":{"completed":1000}}`, text("So far"), user, text("Goal"),
			},
			want: "prompt: Goal|compaction: So far",
		},
		"a command of the user": {
			records: []string{finished, user, `{"type":"text","text":"The following tool was executed by the user","synthetic":true}`, request, tool("bash", build, done)},
			want:    "end: none",
		},
		"a refused edit": {
			records: []string{request, tool("write", `{"filePath":"a"}`, `"status":"error","error":"The user rejected permission to use this specific tool call."`)},
			want:    "edit: write a (→)|refused|end: user_interrupt",
		},
		"an unknown tool": {records: []string{request, tool("invalid", `{}`, done)}, want: "other:|failed 1"},
		"a patch credits a command with the files that it names": {
			records: []string{
				request, tool("write", `{"filePath":"a.go"}`, done), tool("bash", `{"command":"tidy a.go rows/b.go"}`, done+`,"metadata":{"exit":0}`),
				`{"type":"patch","files":["/srv/orchard/a.go","/srv/orchard/rows/b.go","/srv/orchard/users-own.go"]}`,
			},
			want: "edit: write a.go (→)|succeeded|command: tidy a.go rows/b.go|succeeded modify rows/b.go (→)",
		},
		"plan mode": {
			records: []string{request, tool("write", `{"filePath":"/srv/orchard/.opencode/plans/1-x.md","content":"1. Dig"}`, done), tool("plan_exit", `{}`, done)},
			want:    "proposal: 1. Dig|question: Approve the proposed plan?|succeeded|accepted: (approved the plan)",
		},
		"a question": {
			records: []string{request, tool("question", `{"questions":[{"question":"Unit?"}]}`, done+`,"metadata":{"answers":[["C"]]}`)},
			want:    "question: Unit?|succeeded|answered: Unit? → C",
		},
		"a slash command for a child": {records: []string{user, `{"type":"subtask","command":"review","prompt":"Look it over."}`}, want: "prompt: /review"},
		"a plugin in the name of the user": {
			records: []string{
				user, text("Carry on.\n<!-- OMO_INTERNAL_INITIATOR -->"),
				user, text("<system-reminder>Be brief.</system-reminder>\nUse tabs\n<system-reminder>Be bold.</system-reminder>"),
				user, text("Why does it print <system-reminder>?"),
			},
			want: "prompt: Use tabs|prompt: Why does it print <system-reminder>?",
		},
		"the mode of a plugin": {
			records: []string{
				user, text("<deep-mode>\nTry hard.\n---\nHarder.\n</deep-mode>\n\n---\n\n[search-mode]\nLook twice.\n\n---\n\nUse tabs\n---\nand semicolons"),
				user, text("Use spaces\n\n---\n\n<deep-mode>Try hard.</deep-mode>"),
				user, text("<dark-mode>on</dark-mode> is ignored"),
			},
			want: "prompt: Use tabs --- and semicolons|prompt: Use spaces|prompt: <dark-mode>on</dark-mode> is ignored",
		},
		"only an image": {records: []string{user, `{"type":"file","mime":"image/png","url":"data:image/png;base64,AA"}`}, want: "prompt: (an image)"},
		"undo": {
			records: []string{user, text("Goal"), finished, user, text("Oops"), finished},
			sql:     `UPDATE session SET revert = '{"messageID":"ses_x_03"}'`,
			want:    "prompt: Goal|end: none|prompt: Oops|end: none|rewind: Oops",
		},
		"a child that its call never named, at the usage limit": {
			records: []string{request, tool("task", `{"description":"Dig"}`, `"status":"running"`)},
			sql: sessionOf("ses_kid", "Dig (@general subagent)", user, text("Brief"), failure(`{"name":"APIError","data":{"statusCode":429}}`)) +
				"UPDATE session SET parent_id = 'ses_x' WHERE id = 'ses_kid'",
			want: "delegate: Dig|child spawn: Dig|child end: usage_limit",
		},
	} {
		t.Run(name, func(t *testing.T) {
			read(t, storyWith(t, sessionOf("ses_x", "X", test.records...)+test.sql), "ses_x").Want(t, strings.Split(test.want, "|")...)
		})
	}
}

func TestOneBadRowCostsOneRow(t *testing.T) {
	r := read(t, storyWith(t, sessionOf("ses_x", "X", user, `{"type":"te`, text("Goal"), `{"role":`, text("Whose words?"), finished)), "ses_x")
	if r.Want(t, "prompt: Goal", "end: none"); len(r.Problems) != 1 || r.Problems[0].Count != 2 {
		t.Errorf("problems = %v", r.Problems)
	}
}

func TestTheLogNamesALimitThatNeverReachedTheDatabase(t *testing.T) {
	line := func(id, message, rest string) string {
		return fmt.Sprintf("timestamp=2025-03-01T08:00:00Z message=%s session.id=%s %s\n", message, id, rest)
	}
	limited := line("ses_x", `"stream error"`, `small=false error.error="Your quota is used up."`)
	for log, want := range map[string][]string{
		limited: {"end: usage_limit"},
		limited + line("ses_x", "stream", "small=false"):                  nil,
		line("ses_x", `"stream error"`, `small=true error.error="quota"`): nil,
		line("ses_x2", `"stream error"`, `error.error="quota"`):           nil,
	} {
		home := storyWith(t, sessionOf("ses_x", "X", request))
		clienttest.Files{".local/share/opencode/log/opencode.log": log}.Write(t, home.Dir)
		read(t, home, "ses_x").Want(t, want...)
	}
}

func TestRetryAfterGivesTheReset(t *testing.T) {
	r := read(t, storyWith(t, sessionOf("ses_x", "X", failure(`{"name":"APIError","data":{"statusCode":429,"responseHeaders":{"retry-after":"60"}}}`))), "ses_x")
	if end := r.Events[len(r.Events)-1]; !end.Limit.ResetsAt.Equal(time.Unix(61, 0)) {
		t.Errorf("end = %+v", end)
	}
}

func TestAForkIsLinkedByTitleAndFirstMessage(t *testing.T) {
	// The story's own thread is also called Frost, but began at another time.
	home := storyWith(t, sessionOf("ses_x", "Frost", user)+sessionOf("ses_y", "Frost (fork #1)", user)+sessionOf("ses_z", "Frost (fork #2)", user))
	for id, want := range map[string][]string{"ses_x": nil, "ses_y": {"ses_x"}, "ses_z": {"ses_x", "ses_y"}} {
		if got := read(t, home, id).Bases; !slices.Equal(got, want) {
			t.Errorf("bases of %s = %v, want %v", id, got, want)
		}
	}
}

func TestAnEarlyDatabaseHasOnlyTheProjectsFolder(t *testing.T) {
	home := storyWith(t, "ALTER TABLE session DROP COLUMN directory; CREATE TABLE project (id, worktree); INSERT INTO project VALUES ('p', '/srv/early');")
	if r := read(t, home, "ses_2b2b"); r.Events[0].Dir != "/srv/early" || len(r.Lines()) != 2 {
		t.Errorf("events = %+v", r.Events)
	}
}

func TestEveryStoreIsSearchedAndNoneHidesAnother(t *testing.T) {
	files := clienttest.Load(t, "testdata/story-storage.txtar")
	story := clienttest.Load(t, "testdata/story.txtar")[databaseScript]
	files[".local/share/opencode/opencode.db"] = strings.Repeat("junk", 1024)
	files[".local/share/opencode/opencode-dev.db.sql"] = story + "DELETE FROM session WHERE id = 'ses_2b2b';"
	files[".local/share/opencode/mine.db.sql"] = story + "DELETE FROM session;" + sessionOf("ses_x", "X")
	home := files.Home(t)
	home.Env.Vars = []string{"OPENCODE_DB=mine.db"}
	listing := opencode.New(home).Find(t.Context(), history.Scope{})
	var found []string
	for _, session := range listing.Sessions {
		found = append(found, filepath.Base(session.Path))
	}
	if !slices.Equal(found, []string{"opencode-dev.db", "ses_2b2b.json", "mine.db"}) || len(listing.Problems) != 1 {
		t.Errorf("listing = %+v", listing)
	}
}

func TestALogWithoutItsIndexIsNotCopied(t *testing.T) {
	home := storyWith(t, "")
	clienttest.Files{".local/share/opencode/opencode.db-wal": "rows"}.Write(t, home.Dir)
	listing := opencode.New(home).Find(t.Context(), history.Scope{})
	if len(listing.Sessions) > 0 || len(listing.Problems) != 1 || !strings.Contains(listing.Problems[0].Cause, "cannot be read in place") {
		t.Errorf("listing = %+v", listing)
	}
}

func TestASharedServerMayHoldASessionOfAnyFolder(t *testing.T) {
	for name, test := range map[string]struct {
		source  history.Source
		command string
		depth   int
		want    history.State
	}{
		"a server":                   {opencode.New(history.Home{}), "opencode serve", 0, history.RunsInFolder},
		"the server of the caller":   {opencode.New(history.Home{}), "opencode serve", 1, history.RunsInFolder},
		"the server of one client":   {opencode.New(history.Home{}), "opencode serve --stdio", 0, history.Gone},
		"a preview of version 2":     {opencode.New(history.Home{}), "opencode2 serve", 0, history.RunsInFolder},
		"the daemon of Kilo":         {opencode.NewKilo(history.Home{}), "kilo daemon", 0, history.RunsInFolder},
		"the other product's server": {opencode.NewKilo(history.Home{}), "opencode serve", 0, history.Gone},
	} {
		args := strings.Fields(test.command)
		machine := clienttest.Machine{Running: []history.Process{{PID: 7, Name: args[0], Args: args, Dir: "/", Depth: test.depth}}}
		if got := test.source.Presence(history.Session{Dir: clienttest.Dir}, machine); got.State != test.want {
			t.Errorf("%s: Presence = %+v", name, got)
		}
	}
}

func outputs(r clienttest.Reading) (printed []string) {
	for _, event := range r.Events {
		if event.Kind == history.Result {
			printed = append(printed, event.Printed())
		}
	}
	return printed
}

func TestASubagentsAnswerHasNoMarkup(t *testing.T) {
	for _, recorded := range []string{
		"<task id=\"ses_kid\" state=\"completed\">\n<task_result>\nDug.\n</task_result>\n</task>",
		"Dug.\n\n<task_metadata>\nsession_id: ses_kid\n</task_metadata>",
	} {
		call := tool("task", `{}`, fmt.Sprintf(`"status":"completed","output":%q`, recorded))
		if got := outputs(read(t, storyWith(t, sessionOf("ses_x", "X", request, call)), "ses_x")); !slices.Equal(got, []string{"Dug."}) {
			t.Errorf("%q gave %q", recorded, got)
		}
	}
}

func TestABackgroundSubagentAnswersLater(t *testing.T) {
	call := tool("task", `{"description":"Dig"}`, `"status":"completed","output":"Started.","metadata":{"background":true,"sessionId":"ses_kid"}`)
	report := `{"type":"text","synthetic":true,"text":"<task id=\"ses_kid\" state=\"completed\"><task_result>Dug.</task_result></task>"}`
	r := read(t, storyWith(t, sessionOf("ses_x", "X", request, call, user, report)), "ses_x")
	r.Want(t, "delegate: Dig", "background", "succeeded")
	if got := outputs(r); !slices.Equal(got, []string{"", "Dug."}) {
		t.Errorf("outputs = %q", got)
	}
}

func TestASlashCommandHasItsPromptForABody(t *testing.T) {
	r := read(t, storyWith(t, sessionOf("ses_x", "X", user, `{"type":"subtask","command":"review","prompt":"Look it over."}`)), "ses_x")
	if prompt := r.Events[1]; prompt.Body != "Look it over." {
		t.Errorf("prompt = %+v", prompt)
	}
}

func TestAHeadlessRunIsUnattended(t *testing.T) {
	source := opencode.New(storyWith(t, `ALTER TABLE session ADD permission;
		UPDATE session SET permission = '[{"permission":"question","pattern":"*","action":"deny"}]' WHERE id = 'ses_2b2b';
		UPDATE session SET permission = '[{"permission":"question","action":"allow"},{"permission":"edit","action":"deny"}]' WHERE id = 'ses_1a1a';`))
	if clienttest.Only(t, source, "ses_1a1a").Unattended || !clienttest.Only(t, source, "ses_2b2b").Unattended {
		t.Errorf("listing = %+v", source.Find(t.Context(), history.Scope{}))
	}
}

func TestADatabaseOfAnUnknownVersionIsNamed(t *testing.T) {
	listing := opencode.New(storyWith(t, "ALTER TABLE session RENAME TO session_v9;")).Find(t.Context(), history.Scope{})
	if len(listing.Problems) != 1 || !strings.HasSuffix(listing.Problems[0].Cause, "it has the tables of no known version") {
		t.Errorf("listing = %+v", listing)
	}
}

func TestACredentialReachesNoOutput(t *testing.T) {
	token := "sk-" + strings.Repeat("z9", 20)
	plant := fmt.Sprintf("INSERT INTO credential VALUES ('%s');", token)
	for _, home := range []history.Home{storyWith(t, plant), v2StoryWith(t, plant)} {
		r := read(t, home, "ses_1a1a")
		seen := fmt.Sprint(opencode.New(home).Find(t.Context(), history.Scope{}), r, outputs(r))
		if strings.Contains(seen, token) {
			t.Errorf("the token is in %s", seen)
		}
	}
}

func TestOnlyAGivenTitleCounts(t *testing.T) {
	source := opencode.New(storyWith(t, sessionOf("ses_x", "New session - 2025-03-01T08:00:00Z")))
	if named, unnamed := clienttest.Only(t, source, "ses_1a1a"), clienttest.Only(t, source, "ses_x"); named.Title != "Frost" || unnamed.Title != "" {
		t.Errorf("got %q and %q", named.Title, unnamed.Title)
	}
}

func TestSnapshotsStandOnBothSidesOfAStep(t *testing.T) {
	home := storyWith(t, sessionOf("ses_x", "X", request, `{"type":"step-start","snapshot":"before"}`,
		tool("bash", `{"command":"make"}`, `"status":"completed"`), `{"type":"step-finish","snapshot":"after"}`))
	source := opencode.New(home)
	var got []string
	source.Read(t.Context(), clienttest.Only(t, source, "ses_x"), func(event *history.Event) {
		if event.Kind == history.Result {
			got = append(got, "result")
		}
		if event.Kind == history.Snapshot {
			kept := event.Copies()[0]
			got = append(got, kept.Path+" "+filepath.Base(kept.Store)+" "+kept.Tree)
		}
	})
	if want := []string{"/srv/orchard p before", "result", "/srv/orchard p after"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
