package opencode_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/clients/opencode"
	"mcp-recover/evidence/history"
	"mcp-recover/schemas"
)

// kiloStory is OpenCode's story in Kilo's folder, after more SQL has run on its database.
func kiloStory(t testing.TB, file, script string) clienttest.Files {
	return clienttest.Files{".local/share/kilo/" + file + ".sql": clienttest.Load(t, "testdata/story.txtar")[databaseScript] + script}
}

func TestSuiteOnKilo(t *testing.T) {
	client := storyteller(t, "story")
	client.New = opencode.NewKilo
	client.Story = kiloStory(t, "kilo.db", "")
	client.Program = "kilo"
	clienttest.Run(t, client)
}

func TestKiloHasItsOwnDatabases(t *testing.T) {
	for _, file := range []string{"kilo-dev.db", "opencode-dev.db", "mine.db"} {
		home := kiloStory(t, file, "").Home(t)
		home.Env.Vars = []string{"KILO_DB=mine.db"}
		if found := clienttest.Only(t, opencode.NewKilo(home), "ses_1a1a"); strings.Join(found.Resume, " ") != "kilo --session ses_1a1a" {
			t.Errorf("%s: session = %+v", file, found)
		}
		if opencode.New(home).Find(t.Context(), history.Scope{}).Installed {
			t.Errorf("%s passed for OpenCode's", file)
		}
	}
}

func TestAFileIsRecognizedByTheProductThatWroteIt(t *testing.T) {
	database := func(file, script string) string {
		return filepath.Join(kiloStory(t, file, script).Home(t).Dir, ".local", "share", "kilo", file)
	}
	for path, want := range map[string]schemas.Client{
		database("copy.db", "CREATE TABLE kilo_board (objective);"):             "kilo",
		database("copy.db", "ALTER TABLE session ADD version DEFAULT '7.7.9';"): "kilo",
		database("kilo.db", ""): "kilo",
		database("copy.db", "ALTER TABLE session ADD version DEFAULT '1.19.5';"):  "opencode",
		fileOf(t, "export.json", strings.Replace(v1Export, "1.19.5", "7.7.9", 1)): "kilo",
	} {
		var got []schemas.Client
		for _, source := range []history.Source{opencode.New(history.Home{}), opencode.NewKilo(history.Home{})} {
			if found := source.Recognize(t.Context(), path); len(found) > 0 {
				got = append(got, found[0].Client)
			}
		}
		if !slices.Equal(got, []schemas.Client{want}) {
			t.Errorf("%s is accepted by %v, want %s", path, got, want)
		}
	}
}

func TestTranslationOfKilo(t *testing.T) {
	const done = `"status":"completed"`
	planned := []string{request, tool("write", `{"filePath":"/srv/orchard/.kilo/plans/x.md","content":"1. Dig"}`, done), tool("plan_exit", `{}`, done)}
	const asked = "proposal: 1. Dig|question: Approve the proposed plan?|ended|end: awaiting_user"
	const handover = "Plan file: x.md\nRead this file first and treat it as the source of truth for implementation."
	for name, test := range map[string]struct {
		records []string
		want    string
	}{
		"a plan that is not approved yet": {planned, asked},
		"an approved plan":                {slices.Concat(planned, []string{user, text("Implement the plan above.")}), asked + "|accepted: (approved the plan)"},
		"a plan handed to a new session": {
			[]string{user, text(handover)},
			"proposal: " + strings.ReplaceAll(handover, "\n", " ") + "|accepted: (approved the plan)",
		},
		"a goal": {
			[]string{user, `{"type":"text","text":"/goal Dig it all","ignored":true}`, user, `{"type":"text","text":"Wake up.","synthetic":true}`},
			"prompt: /goal Dig it all",
		},
		"a progress line": {[]string{finished, text("Dug."), `{"type":"text","text":"Initializing snapshot","synthetic":true}`}, "message: Dug.|end: none"},
		"the limit of its own service": {
			[]string{failure(`{"name":"APIError","data":{"statusCode":401,"responseBody":"PROMOTION_MODEL_LIMIT_REACHED"}}`)},
			"end: usage_limit",
		},
		"no login": {[]string{failure(`{"name":"APIError","data":{"statusCode":401,"responseBody":"PAID_MODEL_AUTH_REQUIRED"}}`)}, "end: api_error"},
		"a background process": {
			[]string{request, tool("background_process", `{"action":"start","command":"make"}`, done+`,"metadata":{"status":"ready"}`)},
			"command: make|background",
		},
	} {
		t.Run(name, func(t *testing.T) {
			home := kiloStory(t, "kilo.db", sessionOf("ses_x", "X", test.records...)).Home(t)
			readFrom(t, opencode.NewKilo(home), "ses_x").Want(t, strings.Split(test.want, "|")...)
		})
	}
}
