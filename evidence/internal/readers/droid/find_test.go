package droid_test

import (
	"strings"
	"testing"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/history/sourcetest"
	"mcp-recover/evidence/internal/readers/droid"
	"mcp-recover/evidence/internal/readers/logtest"
)

func TestListing(t *testing.T) {
	source := droid.New(sourcetest.Files{
		folder + "s1.jsonl":              header("s1", `"lastCwd":"/srv/quarry",`),
		folder + "s2.jsonl":              header("s2", "") + log(3, user("Dig.")) + "{" + outcome("completed") + "}\n",
		folder + "s2.settings.json":      `{"tags":[{"name":"exec"}]}`,
		folder + "s3.jsonl":              header("s3", `"parent":"s2",`),
		folder + "s3.settings.json":      `{"tags":[{"name":"btw-fork"}]}`,
		".factory/sessions/btw/s4.jsonl": header("s4", `"parent":"s2",`),
		folder + "s5.jsonl":              "{}\n",
	}.Home(t))
	listing := logtest.WantIDs(t, source, history.Scope{Roots: []string{sourcetest.Dir}}, "s1", "s2")
	if headless := listing.Sessions[1]; listing.Sessions[0].Unattended || !headless.Unattended || headless.Modified.Format("2006 15:04") != "2025 08:03" {
		t.Errorf("sessions = %+v", listing.Sessions)
	}
	if len(listing.Problems) != 1 || !strings.Contains(listing.Problems[0], "s5.jsonl") {
		t.Errorf("problems = %q", listing.Problems)
	}
	if moved := logtest.WantIDs(t, source, history.Scope{Roots: []string{sourcetest.OtherDir}}, "s1").Sessions[0]; moved.Dir != sourcetest.OtherDir {
		t.Errorf("Dir = %q", moved.Dir)
	}
}

func TestDaemonMayHostAnySession(t *testing.T) {
	daemon := history.Process{PID: 9, Name: "droid", Args: []string{"droid", "daemon"}, Dir: sourcetest.OtherDir}
	got := droid.New(history.Home{}).Presence(history.Session{Dir: sourcetest.Dir}, sourcetest.Machine{Running: []history.Process{daemon}})
	if got.State != history.Untold {
		t.Errorf("Presence = %+v", got)
	}
}

func TestIdentify(t *testing.T) {
	for id, want := range map[string]string{"s1": "s1", "../s1": ""} {
		caller := history.Caller{Meta: map[string]string{"assemblySessionId": id}}
		if got := droid.New(history.Home{}).Identify(caller, sourcetest.Machine{}); got != want {
			t.Errorf("Identify(%q) = %q", id, got)
		}
	}
}

func TestKeepsTokensOut(t *testing.T) {
	story := storyteller(t)
	logtest.WantNoToken(t, story, sourcetest.Files{
		".factory/settings.json":             `{"customModels":[{"apiKey":"TOKEN"}]}`,
		".factory/auth.json":                 `{"access_token":"TOKEN"}`,
		folder + story.ID + ".settings.json": `{"apiKey":"TOKEN"}`,
	})
}
