package kit_test

import (
	"strings"
	"testing"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/schemas"
)

func told(tell func(*kit.Stream)) clienttest.Reading {
	var r clienttest.Reading
	s := kit.NewThread(into(&r)).Stream("")
	tell(&s)
	s.Finish()
	return r
}

func TestTurnEnds(t *testing.T) {
	next := history.Event{Text: "Next"}
	queued := history.Event{Text: "Also", Via: history.Queued}
	for want, tell := range map[string]func(*kit.Stream){
		"message: Done.|end: none": func(s *kit.Stream) { s.Reply("Done.") },
		"message: First.|other:": func(s *kit.Stream) {
			s.Reply("First.")
			s.Call(history.Event{})
		},
		"other:|message: Meanwhile.": func(s *kit.Stream) {
			s.Call(history.Event{})
			s.Reply("Meanwhile.")
		},
		"message: Retried.|end: none": func(s *kit.Stream) {
			s.HoldError(429, "")
			s.Reply("Retried.")
		},
		"end: none|prompt: Next|message: Unmarked.|end: unknown": func(s *kit.Stream) {
			s.Hold(schemas.CauseNone, "")
			s.Prompt(next)
			s.Reply("Unmarked.")
		},
		"queued: Also|end: usage_limit": func(s *kit.Stream) {
			s.HoldError(429, "")
			s.Prompt(queued)
		},
		"message: Working.|queued: Also": func(s *kit.Stream) {
			s.Reply("Working.")
			s.Prompt(queued)
		},
		"compaction: So far.": func(s *kit.Stream) {
			s.Hold(schemas.CauseContextOverflow, "")
			s.Compact("So far.")
		},
	} {
		told(tell).Want(t, strings.Split(want, "|")...)
	}
}

func TestAReportIsPassedOnOnce(t *testing.T) {
	told(func(s *kit.Stream) {
		s.CallWithResult(history.Event{ID: "c", Tool: history.Delegate, Text: "Dig"}, kit.WithStatus(history.Background))
		s.Alias("c", "digger")
		for _, name := range []string{"stranger", "digger", "c"} {
			s.LateResult(name, kit.WithText(history.Succeeded, "Dug."))
		}
	}).Want(t, "delegate: Dig", "background", "succeeded")
}

func TestToolsWithoutARow(t *testing.T) {
	tools := kit.Tools{kit.AnyOther: {Text: "path|question"}}
	for _, test := range []struct{ name, arguments, printed, want string }{
		{"mcp__box__run", `{"command":"make"}`, "FAIL", "command: make|ended"},
		{"mcp__box__run", `{"cmd":"make"}`, "no\n[exit code: 2]", "command: make|failed 2"},
		{"mcp__box__run", `{"cmd":"make"}`, "a\nexit code 2\nb", "command: make|ended"},
		{"mcp__box__job", `{"command":"go test"}`, `{"exitCode":0,"stdout":"ok"}`, "command: go test|succeeded"},
		{"mcp__box__job", `{"command":"go","args":["test","a b"]}`, "Exit code: 1", "command: go test 'a b'|failed 1"},
		{"mcp__box__exec", `{"argv":["bash","-lc","make"]}`, "", "command: make|ended"},
		{"mcp__ssh__exec", `{"command":"make"}`, "", "other: make|succeeded"},
		{"mcp__box__exec", `{"command":"make","container":"db"}`, "", "other: make|succeeded"},
		{"memory", `{"command":"view","path":"/notes"}`, "", "other: /notes|succeeded"},
		{"SlashCommand", `{"command":"/review all"}`, "", "other:|succeeded"},
		{"mcp__ide__Edit", `{"file_path":"/a","old_string":"1","new_string":"2"}`, "", "edit: modify /a (1→2)|succeeded"},
		{"mcp__fs__write_file", `{"path":"C:\\a","content":"x"}`, "", `edit: write C:\a (→x)|succeeded`},
		{"mcp__fs__edit_file", `{"path":"/a","edits":[{"oldText":"1"}],"dryRun":true}`, "", "other: /a|succeeded"},
		{"mcp__vault__write", `{"path":"a.md","content":"x"}`, "", "other: a.md|succeeded"},
		{"poll", `{"question":"Which?","choices":["A"]}`, "B", "question: Which? (A)|succeeded|answered: Which? (A) → B"},
		{"mcp__wiki__ask", `{"question":"What is it?"}`, "A tree.", "other: What is it?|succeeded"},
		{"spawn", `{"agent":"scout","task":"Dig"}`, "", "delegate: Dig|succeeded"},
		{"set_list", `{"todos":[{"title":"Dig","status":"pending"}]}`, "", "plan: Dig [pending]"},
	} {
		told(func(s *kit.Stream) {
			s.CallWithResult(tools.Call("", test.name, parse(t, test.arguments)), kit.WithText(history.Succeeded, test.printed))
		}).Want(t, strings.Split(test.want, "|")...)
	}
}
