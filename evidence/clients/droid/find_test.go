package droid_test

import (
	"strings"
	"testing"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/clients/droid"
	"mcp-recover/evidence/history"
)

func TestListing(t *testing.T) {
	source := droid.New(clienttest.Files{
		folder + "s1.jsonl":              header("s1", `"lastCwd":"/srv/quarry",`),
		folder + "s2.jsonl":              header("s2", "") + log(3, user("Dig.")) + "{" + outcome("completed") + "}\n",
		folder + "s2.settings.json":      `{"tags":[{"name":"exec"}]}`,
		folder + "s3.jsonl":              header("s3", `"parent":"s2",`),
		folder + "s3.settings.json":      `{"tags":[{"name":"btw-fork"}]}`,
		".factory/sessions/btw/s4.jsonl": header("s4", `"parent":"s2",`),
		folder + "s5.jsonl":              "{}\n",
	}.Home(t))
	listing := clienttest.WantIDs(t, source, history.Scope{Roots: []string{clienttest.Dir}}, "s1", "s2")
	if headless := listing.Sessions[1]; listing.Sessions[0].Unattended || !headless.Unattended || headless.Modified.Format("2006 15:04") != "2025 08:03" {
		t.Errorf("sessions = %+v", listing.Sessions)
	}
	if len(listing.Problems) != 1 || !strings.Contains(listing.Problems[0].Path, "s5.jsonl") {
		t.Errorf("problems = %v", listing.Problems)
	}
	if moved := clienttest.WantIDs(t, source, history.Scope{Roots: []string{clienttest.OtherDir}}, "s1").Sessions[0]; moved.Dir != clienttest.OtherDir {
		t.Errorf("Dir = %q", moved.Dir)
	}
}

func TestDaemonMayHostAnySession(t *testing.T) {
	daemon := history.Process{PID: 9, Name: "droid", Args: []string{"droid", "daemon"}, Dir: clienttest.OtherDir}
	got := droid.New(history.Home{}).Presence(history.Session{Dir: clienttest.Dir}, clienttest.Machine{Running: []history.Process{daemon}})
	if got.State != history.RunsInFolder {
		t.Errorf("Presence = %+v", got)
	}
}

func TestIdentify(t *testing.T) {
	for id, want := range map[string]string{"s1": "s1", "../s1": ""} {
		caller := history.Caller{Meta: map[string]string{"assemblySessionId": id}}
		if got := droid.New(history.Home{}).Identify(caller, clienttest.Machine{}); got != want {
			t.Errorf("Identify(%q) = %q", id, got)
		}
	}
}

func TestKeepsTokensOut(t *testing.T) {
	story := storyteller(t)
	clienttest.WantNoToken(t, story, clienttest.Files{
		".factory/settings.json":             `{"customModels":[{"apiKey":"TOKEN"}]}`,
		".factory/auth.json":                 `{"access_token":"TOKEN"}`,
		folder + story.ID + ".settings.json": `{"apiKey":"TOKEN"}`,
	})
}

func TestTitle(t *testing.T) {
	source := droid.New(clienttest.Files{folder + "s1.jsonl": header("s1", `"title":"Row nine",`)}.Home(t))
	if got := clienttest.Only(t, source, "s1").Title; got != "Row nine" {
		t.Errorf("Title = %q", got)
	}
}
