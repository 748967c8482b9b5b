package codex_test

import (
	"fmt"
	"testing"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/history"
)

const editorContext = "# Context from my IDE setup:\n\n## Open tabs:\n- a.go\n\n"

func TestWhoseWords(t *testing.T) {
	const delegation = "<codex_delegation><source_thread_id>x</source_thread_id><input>Prune</input></codex_delegation>"
	translations{
		"what the model was given": {[]string{started, message("user", "# AGENTS.md instructions"), message("user", "Prune"), typed("Prune")}, "prompt: Prune"},
		"typed during a turn":      {[]string{ask("Prune"), item("UserMessage", `"content":[{"text":"Gently"}]`)}, "prompt: Prune|queued: Gently"},
		"an editor's context":      {[]string{ask(editorContext + "## My request for Codex:\nPrune"), ask(editorContext + "## My request:\nGraft")}, "prompt: Prune|prompt: Graft"},
		"a heading that is quoted": {[]string{ask("What is this?\n## My request:\nPrune")}, "prompt: What is this? ## My request: Prune"},
		"only review comments":     {[]string{ask(editorContext + "# Diff comments:\nToo low\n## My request:\n")}, "prompt: # Diff comments: Too low"},
		"only an image": {
			[]string{started, event("user_message", `"message":"","local_images":["a.png"]`), started, item("UserMessage", `"content":[{"type":"local_image"}]`)},
			"prompt: (an image)|prompt: (an image)",
		},
		"a heartbeat":               {[]string{ask("Prune"), ask("<heartbeat>\n<automation_id>a</automation_id>\n</heartbeat>"), ask("/compact")}, "prompt: Prune"},
		"another thread's messages": {[]string{ask(delegation), ask(delegation)}, "prompt: Prune"},
		"a price is no skill":       {[]string{ask("Charge $5"), done("Done.")}, "prompt: Charge $5|message: Done.|end: none"},
		"rolled back":               {[]string{ask("Prune"), ask("Oops"), typed("More"), event("thread_rolled_back", `"num_turns":1`)}, "prompt: Prune|prompt: Oops|queued: More|rewind: Oops"},
		"answers": {
			[]string{tool("request_user_input", `{"questions":[{"id":"u","question":"Unit?"}]}`, `{"answers":{"u":{"answers":["C","user_note: rounded"]}}}`)},
			"question: Unit?|succeeded|answered: Unit? → C; rounded",
		},
	}.run(t)
}

func TestBodies(t *testing.T) {
	for want, records := range map[string][]string{
		"Cut low.": {ask("$prune"), message("developer", "x"), message("user", "<skill>\n<name>prune</name>\n<path>/s.md</path>\nCut low.\n</skill>")},
		"# Files mentioned by the user:\n## a.png: /a.png": {ask(editorContext + "# Files mentioned by the user:\n## a.png: /a.png\n## My request:\n$prune")},
		"<house_rules>\nBe brief.\n</house_rules>":         {meta("abcd", `"originator":"a_host"`), ask("<house_rules>\nBe brief.\n</house_rules>\n$prune")},
	} {
		if prompt := clienttest.Last(t, read(t, records...), history.Prompt); prompt.Text != "$prune" || prompt.Body != want {
			t.Errorf("got %q with the body %q, want %q", prompt.Text, prompt.Body, want)
		}
	}
}

func TestGoals(t *testing.T) {
	set := func(objective string, createdAt int) string {
		return event("thread_goal_updated", fmt.Sprintf(`"goal":{"objective":%q,"createdAt":%d}`, objective, createdAt))
	}
	turn := started + "\n" + message("user", `<codex_internal_context source="goal">Go on.<objective>Keep a &lt; b</objective></codex_internal_context>`)
	const (
		objective = "Keep a < b"
		once      = "prompt: " + objective
		replied   = "|message: Done.|end: none"
	)
	translations{
		"once for all its turns":  {[]string{set(objective, 1), turn, done("Done."), set(objective, 1), turn}, once + replied},
		"without an event":        {[]string{turn, turn}, once},
		"changed":                 {[]string{set(objective, 1), set("Graft", 1)}, once + "|prompt: Graft"},
		"set anew":                {[]string{set(objective, 1), turn, done("Done."), set(objective, 2)}, once + replied + "|" + once},
		"steered":                 {[]string{turn, typed("Gently")}, once + "|queued: Gently"},
		"with a message after it": {[]string{set(objective, 1), ask(objective)}, once},
		"after a message":         {[]string{ask("/goal " + objective), set(objective, 1)}, "prompt: /goal " + objective},
		"the agent's own":         {[]string{call("create_goal", `{"objective":"`+objective+`"}`), set(objective, 1), turn}, "other: " + objective},
	}.run(t)
}

func TestReviews(t *testing.T) {
	const (
		findings = `"review_output":{"overall_explanation":"One fault.","findings":[{"title":"Leak","body":"Close it.",` +
			`"code_location":{"absolute_file_path":"/a.go","line_range":{"start":4}}}]}`
		request = "prompt: /review current changes|"
	)
	entered := started + "\n" + item("EnteredReviewMode", `"user_facing_hint":"current changes"`)
	action := message("user", "<user_action><results>A leak.</results></user_action>")
	exited := item("ExitedReviewMode", `"id":"i"`)
	complete := event("task_complete", `"last_agent_message":null`)
	translations{
		"repeated as a message": {[]string{entered, typed("Review it all."), action, exited, message("assistant", "A leak."), complete}, request + "message: A leak.|end: none"},
		"only for the model":    {[]string{entered, action, exited, complete}, request + "message: A leak.|end: none"},
		"only as an event": {
			[]string{event("entered_review_mode", `"target":{"instructions":"the rows"}`), event("exited_review_mode", findings), ask("Fix it")},
			"prompt: /review the rows|message: One fault. - Leak (/a.go:4): Close it.|prompt: Fix it",
		},
		"interrupted": {[]string{entered, event("turn_aborted", `"reason":"interrupted"`), ask("Prune")}, request + "end: user_interrupt|prompt: Prune"},
	}.run(t)
}

func TestMessagesAreFreeOfMarkup(t *testing.T) {
	for text, want := range map[string]string{
		"Done.\n<oai-mem-citation>\nMEMORY.md:1\n</oai-mem-citation>":             "Done.",
		"Done.\ue200cite\ue202turn0\ue201":                                        "Done.",
		"Done.\n\n::git-stage{cwd=\"/a\"}\n::archive-thread{}":                    "Done.",
		`::code-comment{title="A \"leak\"" body="See x=1." file="/a.go" start=4}`: `::code-comment{title="A \"leak\"" body="See x=1." file="/a.go" start=4}`,
		"```css\n::selection{color: red}\n```":                                    "```css\n::selection{color: red}\n```",
		"Use `<proposed_plan>` tags.":                                             "Use `<proposed_plan>` tags.",
		"::std::swap{a}":                                                          "::std::swap{a}",
	} {
		if got := clienttest.Last(t, read(t, message("assistant", text)), history.Message).Text; got != want {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}

func TestPlanMode(t *testing.T) {
	proposed := item("Plan", `"text":"1. Dig"`) + "\n" + message("assistant", "Here.<proposed_plan>\n1. Dig\n</proposed_plan> Agreed?")
	const before = "proposal: 1. Dig|message: Here. Agreed?|"
	translations{
		"accepted":                {[]string{started, proposed, ask("Implement the plan.")}, before + "accepted: Implement the plan."},
		"accepted in the app":     {[]string{started, proposed, ask("PLEASE IMPLEMENT THIS PLAN:\n1. Dig")}, before + "accepted: PLEASE IMPLEMENT THIS PLAN:"},
		"changed before it is on": {[]string{started, proposed, ask("PLEASE IMPLEMENT THIS PLAN:\n1. Hoe")}, before + "prompt: PLEASE IMPLEMENT THIS PLAN: 1. Hoe"},
	}.run(t)
}

func TestEndings(t *testing.T) {
	failed := func(code, text string) []string {
		return []string{event("task_complete", fmt.Sprintf(`"error":{"message":%q,"codex_error_info":%s}`, text, code))}
	}
	aborted := func(reason string) []string { return []string{event("turn_aborted", `"reason":`+quote(reason))} }
	silent := event("task_complete", `"last_agent_message":null`)
	atLimit := event("token_count", `"rate_limits":{"primary":{"used_percent":100,"resets_at":1740830400}}`)
	translations{
		"a usage limit":      {failed(`"usage_limit_exceeded"`, ""), "end: usage_limit"},
		"a spend limit":      {failed(`"organization_spend_limit_exceeded"`, ""), "end: usage_limit"},
		"a budget":           {failed(`{"session_budget_exceeded":{}}`, ""), "end: usage_limit"},
		"only in words":      {failed(`"other"`, "Quota exceeded."), "end: usage_limit"},
		"too long":           {failed(`"context_window_exceeded"`, ""), "end: context_overflow"},
		"throttled":          {failed(`"rate_limit_exceeded"`, "Rate limit reached."), "end: api_error"},
		"no connection":      {failed(`{"http_connection_failed":{}}`, ""), "end: api_error"},
		"interrupted":        {aborted("interrupted"), "end: user_interrupt"},
		"aborted on budget":  {aborted("budget_limited"), "end: usage_limit"},
		"aborted otherwise":  {aborted("novelty"), "end: unknown"},
		"an unstored error":  {[]string{started, silent}, "end: unknown"},
		"an unstored limit":  {[]string{started, atLimit, silent}, "end: usage_limit"},
		"a compaction alone": {[]string{started, `"type":"compacted","payload":{"message":"Another language model began.\nRows done."}`, silent}, "compaction: Rows done."},
		"without markers":    {[]string{typed("Prune"), message("assistant", "Done."), typed("Graft"), atLimit}, "prompt: Prune|message: Done.|end: none|prompt: Graft|end: usage_limit"},
	}.run(t)
	if end := clienttest.Last(t, read(t, started, atLimit, silent), history.TurnEnd); end.Limit.ResetsAt.Unix() != 1740830400 {
		t.Errorf("limit = %+v", end.Limit)
	}
}
