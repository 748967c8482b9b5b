package opencode_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/clients/opencode"
	"mcp-recover/evidence/history"
)

func v2StoryWith(t testing.TB, script string) history.Home {
	files := clienttest.Load(t, "testdata/story-v2.txtar")
	files[databaseScript] += script
	return files.Home(t)
}

type v2Message struct{ kind, data string }

func messageOf(kind, fields string) v2Message {
	return v2Message{kind, `{"time":{"created":1000,"completed":1000},` + fields + `}`}
}

func promptOf(words string) v2Message { return messageOf("user", fmt.Sprintf(`"text":%q`, words)) }

func replyOf(fields string, content ...string) v2Message {
	return messageOf("assistant", fields+`,"content":[`+strings.Join(content, ",")+`]`)
}

func idleAfter(outcome string) v2Message { return messageOf("idle", `"outcome":"`+outcome+`"`) }

func v2Tool(name, input, state string) string {
	return fmt.Sprintf(`{"type":"tool","name":%q,"id":%q,"state":{"input":%s,%s}}`, name, name, input, state)
}

func completed(output, metadata string) string {
	return `"status":"completed","content":[` + text(output) + `],"metadata":` + metadata
}

func failedWith(kind, message string) string {
	return fmt.Sprintf(`"status":"error","error":{"type":%q,"message":%q}`, kind, message)
}

const (
	toolCallsFinish = `"finish":"tool-calls"`
	stopFinish      = `"finish":"stop"`
	quotaError      = `"error":{"type":"provider.quota","message":"Spent.","retryAfterMs":60000}`
	abortedError    = `"error":{"type":"aborted","message":"Step interrupted"}`
)

func v2SessionOf(id string, messages ...v2Message) string {
	var script strings.Builder
	fmt.Fprintf(&script, "INSERT INTO session_v2 VALUES ('%s', NULL, NULL, '/srv/orchard', '', 'X', NULL, 1, 1);", id)
	for i, message := range messages {
		fmt.Fprintf(&script, "INSERT INTO session_message VALUES ('%s_%d', '%[1]s', '%[3]s', %[2]d, 1000, 1000, '%[4]s');", id, i, message.kind, message.data)
	}
	return script.String()
}

func TestTranslationOfVersion2(t *testing.T) {
	const build = `{"command":"make"}`
	const queued = `INSERT INTO session_inbox VALUES ('q', 'ses_x', 'user', '{"text":"Use tabs"}', 1), ('r', 'ses_x', 'synthetic', '{"text":"No"}', 2);`
	goal := messageOf("synthetic", `"metadata":{"source":"goal","goalID":"g"},"text":"Go.<untrusted_objective>a &lt; b</untrusted_objective>"`)
	scheduled := messageOf("user", `"text":"Check the rows","metadata":{"schedule":{"id":"s"}}`)
	for name, test := range map[string]struct {
		messages []v2Message
		sql      string
		want     string
	}{
		"interrupt": {
			messages: []v2Message{replyOf(abortedError, v2Tool("shell", build, failedWith("aborted", "Tool execution interrupted"))), idleAfter("interrupted")},
			want:     "command: make|cut off|end: user_interrupt",
		},
		"a timeout": {
			messages: []v2Message{replyOf(toolCallsFinish, v2Tool("shell", build, completed("", `{"timeout":true}`)))},
			want:     "command: make|cut off",
		},
		"a refusal": {
			messages: []v2Message{replyOf(abortedError, v2Tool("shell", build, failedWith("aborted", "The user declined this tool call"))), idleAfter("interrupted")},
			want:     "command: make|refused|end: user_interrupt",
		},
		"a refusal with a reason": {
			messages: []v2Message{replyOf(toolCallsFinish, v2Tool("shell", build, failedWith("permission.rejected", "Use mage")))},
			want:     "command: make|refused|answered: Use mage",
		},
		"a refusal by a rule": {
			messages: []v2Message{replyOf(toolCallsFinish, v2Tool("shell", build, failedWith("permission.rejected", "Permission denied: shell")))},
			want:     "command: make|refused",
		},
		"killed while it waits to retry": {messages: []v2Message{replyOf(`"retry":{` + quotaError + `}`)}, want: "end: usage_limit"},
		"an error that the turn got over": {
			messages: []v2Message{replyOf(quotaError), replyOf(stopFinish, text("Done.")), idleAfter("succeeded")},
			want:     "message: Done.|end: none",
		},
		"a compaction after a limit does not finish the turn": {
			messages: []v2Message{
				replyOf(quotaError), messageOf("idle", `"outcome":"failed",`+quotaError),
				messageOf("compaction", `"status":"completed","summary":"So far"`), idleAfter("succeeded"),
			},
			want: "end: usage_limit|compaction: So far",
		},
		"an overflow that compaction could not cure": {
			messages: []v2Message{
				replyOf(`"error":{"type":"provider.invalid-request","message":"Over the context length."}`),
				messageOf("compaction", `"status":"failed"`), messageOf("idle", `"outcome":"failed","error":{"type":"compaction.failed"}`),
			},
			want: "end: context_overflow",
		},
		"the server gave up": {messages: []v2Message{promptOf("Goal"), messageOf("idle", `"outcome":"failed",`+abortedError)}, want: "prompt: Goal|end: abrupt"},
		"a session copied from version 1": {
			messages: []v2Message{
				promptOf("Goal"), replyOf(toolCallsFinish, v2Tool("write", `{"filePath":"a"}`, completed("", `{}`))),
				replyOf(stopFinish), messageOf("system", `"text":"Tools were renamed."`), promptOf("More"),
			},
			want: "prompt: Goal|edit: write a (→)|succeeded|end: none|prompt: More",
		},
		"typed between two steps": {
			messages: []v2Message{replyOf(toolCallsFinish, v2Tool("read", `{"path":"a"}`, completed("", `{}`))), promptOf("Use tabs")},
			want:     "other: a|succeeded|queued: Use tabs",
		},
		"still queued at a limit":        {messages: []v2Message{replyOf(quotaError)}, sql: queued, want: "queued: Use tabs|end: usage_limit"},
		"still queued after a good turn": {messages: []v2Message{replyOf(stopFinish)}, sql: queued, want: "end: none|queued: Use tabs"},
		"a goal and its reminders":       {messages: []v2Message{goal, goal}, want: "prompt: a < b"},
		"a schedule":                     {messages: []v2Message{scheduled, scheduled}, want: "prompt: Check the rows"},
		"a plan file": {
			messages: []v2Message{replyOf(toolCallsFinish, v2Tool("write", `{"path":"/home/a/.opencode/plan/x.md","content":"1. Dig"}`, completed("", `{}`)))},
			want:     "proposal: 1. Dig",
		},
		"changed files are relative to the root of the project": {
			messages: []v2Message{replyOf(`"snapshot":{"files":["rows/b.go"]}`, v2Tool("shell", `{"command":"tidy b.go"}`, completed("", `{"exit":0}`)))},
			sql:      "UPDATE session_v2 SET directory = '/srv/orchard/rows', path = 'rows'",
			want:     "command: tidy b.go|succeeded modify rows/b.go (→)",
		},
		"undo": {
			messages: []v2Message{promptOf("Goal"), promptOf("Oops")},
			sql:      `UPDATE session_v2 SET revert = '{"messageID":"ses_x_1"}'`,
			want:     "prompt: Goal|prompt: Oops|rewind: Oops",
		},
		"a child that no call names": {
			messages: []v2Message{promptOf("Goal")},
			sql:      v2SessionOf("ses_kid", promptOf("Brief"), replyOf(stopFinish)) + "UPDATE session_v2 SET parent_id = 'ses_x' WHERE id = 'ses_kid'",
			want:     "prompt: Goal|child spawn: X|child end: none",
		},
	} {
		t.Run(name, func(t *testing.T) {
			read(t, v2StoryWith(t, v2SessionOf("ses_x", test.messages...)+test.sql), "ses_x").Want(t, strings.Split(test.want, "|")...)
		})
	}
}

func TestABackgroundCommandEndsLater(t *testing.T) {
	started := completed("Moved.\nOutput is streaming to: /srv/sh_1.out", `{"status":"running","shellID":"sh_1"}`)
	r := read(t, v2StoryWith(t, v2SessionOf("ses_x",
		replyOf(toolCallsFinish, v2Tool("shell", `{"command":"make"}`, started)),
		messageOf("synthetic", `"metadata":{"source":"shell","shellID":"sh_users","state":"completed","exit":0},"text":"Theirs"`),
		messageOf("synthetic", `"metadata":{"source":"shell","shellID":"sh_1","state":"completed","exit":2},`+
			`"text":"<shell id=\"sh_1\" state=\"completed\" command=\"make\">\nNo rule\n</shell>"`),
	)), "ses_x")
	r.Want(t, "command: make", "background", "failed 2")
	if r.Events[2].Path != "/srv/sh_1.out" || r.Events[3].Printed() != "No rule" {
		t.Errorf("events = %+v, outputs = %q", r.Events, outputs(r))
	}
}

func TestVersion2GivesASubagentsAnswerAndTheReset(t *testing.T) {
	home := v2StoryWith(t, v2SessionOf("ses_x", replyOf(quotaError)))
	if got := outputs(read(t, home, "ses_1a1a")); !slices.Contains(got, "Written.") {
		t.Errorf("outputs = %q", got)
	}
	if end := read(t, home, "ses_x").Events[1]; !end.Limit.ResetsAt.Equal(time.Unix(61, 0)) {
		t.Errorf("end = %+v", end)
	}
}

func TestASessionThatMovedBeginsInItsFirstFolder(t *testing.T) {
	moved := messageOf("location-switched", `"location":{"directory":"/srv/orchard"},"previous":{"location":{"directory":"/srv/shed"}}`)
	var dirs []string
	dir := ""
	for _, event := range read(t, v2StoryWith(t, v2SessionOf("ses_x", promptOf("One"), moved, promptOf("Two"))), "ses_x").Events {
		if event.Kind == history.Place {
			dir = event.Dir
		} else {
			dirs = append(dirs, dir)
		}
	}
	if !slices.Equal(dirs, []string{"/srv/shed", "/srv/orchard"}) {
		t.Errorf("the prompts were typed in %q", dirs)
	}
}

func TestVersion2NamesDamageAndUnknownRecords(t *testing.T) {
	r := read(t, v2StoryWith(t, v2SessionOf("ses_x", v2Message{"user", `{"te`}, messageOf("novelty", `"a":1`), promptOf("Goal"))), "ses_x")
	r.Want(t, "prompt: Goal")
	if len(r.Problems) != 1 || !slices.Equal(r.Unrecognized, []string{"novelty"}) {
		t.Errorf("report = %+v", r.Report)
	}
}

func TestAForkOfVersion2NamesItsBases(t *testing.T) {
	home := v2StoryWith(t, v2SessionOf("ses_x")+v2SessionOf("ses_y")+`UPDATE session_v2 SET fork_session_id = 'ses_1a1a' WHERE id = 'ses_x';
		UPDATE session_v2 SET fork_session_id = 'ses_x' WHERE id = 'ses_y';`)
	if got := read(t, home, "ses_y").Bases; !slices.Equal(got, []string{"ses_x", "ses_1a1a"}) {
		t.Errorf("bases = %q", got)
	}
}

func TestAnUpgradedDatabaseGivesEachSessionOnceAndAtItsLatest(t *testing.T) {
	v2Tables := clienttest.Load(t, "testdata/story-v2.txtar")[databaseScript]
	home := storyWith(t, v2Tables+
		sessionOf("ses_old", "X", user, text("Never copied"))+
		sessionOf("ses_same", "X", user, text("The original"))+v2SessionOf("ses_same", promptOf("The copy"))+
		sessionOf("ses_on", "X", user, text("The original"))+v2SessionOf("ses_on", promptOf("Worked on"))+
		"UPDATE session_message SET time_updated = 2000 WHERE session_id = 'ses_on';"+
		v2SessionOf("ses_new", promptOf("Begun since")))
	for id, want := range map[string]string{"ses_old": "Never copied", "ses_same": "The original", "ses_on": "Worked on", "ses_new": "Begun since"} {
		read(t, home, id).Want(t, "prompt: "+want)
	}
}

func TestTheCallerIsTheThreadOfTheSessionThatVersion2Names(t *testing.T) {
	home := v2StoryWith(t, "")
	for sent, want := range map[string]string{"ses_2b2b": "ses_2b2b", "ses_3c3c": "ses_1a1a", "not an id": ""} {
		caller := history.Caller{Meta: map[string]string{"ai.opencode/sessionID": sent}}
		if got := opencode.New(home).Identify(caller, clienttest.Machine{}); got != want {
			t.Errorf("Identify(%q) = %q, want %q", sent, got, want)
		}
	}
}
