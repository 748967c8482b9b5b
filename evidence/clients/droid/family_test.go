package droid_test

import (
	"slices"
	"testing"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/clients/droid"
	"mcp-recover/evidence/history"
)

func TestThreadInSeveralFiles(t *testing.T) {
	compacted := log(2, compaction("llm_summary"), user("Plant."))
	reading := readHome(t, clienttest.Files{
		".factory/sessions/first.jsonl": header("first", "") + log(1, user("Dig."), outcome("completed")) + log(5, user("Resumed apart.")),
		folder + "compacted.jsonl":      header("compacted", `"parent":"first",`) + compacted + log(3, user("Taken back.")),
		folder + "s1.jsonl":             header("s1", `"parent":"compacted","forkedAtMessageId":"m1",`) + compacted + log(4, user("Water.")),
	})
	reading.Want(t, "prompt: Dig.", "end: none", "compaction: So far.", "prompt: Plant.", "prompt: Water.")
	if !slices.Equal(reading.Bases, []string{"compacted", "first"}) {
		t.Errorf("bases = %q", reading.Bases)
	}
}

func TestOddParents(t *testing.T) {
	copied := log(1, user("Dig."))
	readHome(t, clienttest.Files{
		folder + "s0.jsonl": header("s0", `"parent":"s1",`) + copied,
		folder + "s1.jsonl": header("s1", `"parent":"s0",`) + copied,
	}).Want(t, "prompt: Dig.")

	readHome(t, clienttest.Files{
		"s0.jsonl":          header("s0", "") + log(0, user("Outside.")),
		folder + "s1.jsonl": header("s1", `"parent":"../../../s0",`) + copied,
	}).Want(t, "prompt: Dig.")

	gone := readHome(t, clienttest.Files{folder + "s1.jsonl": header("s1", `"parent":"s0",`) + copied})
	if len(gone.Inaccessible) != 1 {
		t.Errorf("report = %+v", gone.Report)
	}
}

func TestChildren(t *testing.T) {
	source := droid.New(clienttest.Files{
		folder + "s1.jsonl":             header("s1", `"parent":"s0","forkedAtMessageId":"m0",`) + log(1, call("Task", `{"description":"Dig"}`)),
		folder + "s0.jsonl":             header("s0", ""),
		folder + "k1.jsonl":             header("k1", `"callingSessionId":"s0","callingToolUseId":"c",`) + log(1, reply("Dug.")),
		folder + "k2.jsonl":             header("k2", `"callingSessionId":"s0","callingToolUseId":"later",`) + log(2, reply("Not ours.")),
		".factory/sessions/-x/k3.jsonl": header("k3", `"callingSessionId":"s1","title":"Plant",`) + log(7, user("Plant.")),
	}.Home(t))
	session := clienttest.WantIDs(t, source, history.Scope{}, "s0", "s1").Sessions[1]
	clienttest.Read(t, source, session).Want(t, "delegate: Dig", "child spawn: Plant.", "child spawn: Dig", "child message: Dug.", "child end: none")
	if session.Modified.Minute() != 7 {
		t.Errorf("Modified = %v, before its child's last record", session.Modified)
	}
}
