package claudecode_test

import (
	"testing"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/history"
)

const image = `{"type":"image","source":{}}`

func agentsCommand(name, arguments string) string {
	return user("<command-message>x</command-message>\n<command-name>" + name + "</command-name>\n<command-args>" + arguments + "</command-args>")
}

func clientsCommand(name, arguments string) string {
	return user("<command-name>"+name+"</command-name>\n<command-args>"+arguments+"</command-args>") + "\n" +
		user("<local-command-stdout>Done</local-command-stdout>")
}

func TestWhoseWords(t *testing.T) {
	const notification = "<task-notification>\n<task-id>b1</task-id>\n</task-notification>"
	translations{
		"an editor's context shares the record": {
			[]string{userBlocks(textBlock("<ide_opened_file>a.go</ide_opened_file>") + "," + textBlock("Prune"))}, "prompt: Prune",
		},
		"a host's block": {[]string{user("<system_instruction>\nBe brief.\n</system_instruction>\n\nPrune", `"entrypoint":"sdk-ts"`)}, "prompt: Prune"},
		"other authors": {
			[]string{
				user("Prune"), user("Go on", isMeta), user("Go on", `"origin":{"kind":"auto-continuation"}`), user("Go on", `"promptSource":"system"`),
				user("Stop hook feedback:\nKeep going"), user("<bash-input>ls</bash-input>"), userBlocks(textBlock("Tool loaded.")),
				user(`<cross-session-message from="local:7">Fell the oak.</cross-session-message>`),
			},
			"prompt: Prune",
		},
		"a notice that the user pasted": {[]string{user(notification+" why?", byHuman)}, "prompt: <task-notification> <task-id>b1</task-id> </task-notification> why?"},
		"pasted JSON":                   {[]string{user(`{"task_id":7}`)}, `prompt: {"task_id":7}`},
		"only an image":                 {[]string{userBlocks(image), user("[Image: source: a.png]", isMeta)}, "prompt: (an image)"},
		"words with an image":           {[]string{userBlocks(image + "," + textBlock("This tree"))}, "prompt: This tree"},
		"an approved plan in a fresh context": {
			[]string{user("Implement the following plan:\n\n1. Dig\n\nIf you need specific details from before exiting plan mode, see a.jsonl\n\nUser feedback on this plan: gently")},
			"prompt: Implement the following plan: 1. Dig User feedback on this plan: gently",
		},
		"a scheduled task": {
			[]string{user("<scheduled-task name=\"water\">\nThis is an automated run of a scheduled task.\n\nWater the trees.\n</scheduled-task>")},
			"prompt: Water the trees.",
		},
		"a rewind": {
			[]string{user("Prune"), reply("Done."), user("Oops"), reply("Hm."), user("Graft", `"parentUuid":"abcd-2"`)},
			"prompt: Prune|message: Done.|end: none|prompt: Oops|message: Hm.|end: none|rewind: Oops|prompt: Graft",
		},
		"a parent that was never written": {
			[]string{user("Prune"), user("Graft", `"parentUuid":"lost"`)}, "prompt: Prune|prompt: Graft",
		},
	}.run(t)
}

func TestSlashCommands(t *testing.T) {
	translations{
		"the client's own": {
			[]string{clientsCommand("/model", "opus"), clientsCommand("/stats", ""), user("Go on", isMeta), user("/compact"), user("/compact keep the rows"), user("Prune")},
			"prompt: Prune",
		},
		"a route is no command":          {[]string{user("/status returns an error")}, "prompt: /status returns an error"},
		"without recorded instructions":  {[]string{agentsCommand("/prune", "row 4"), reply("Done.")}, "prompt: /prune row 4|message: Done.|end: none"},
		"as the last record":             {[]string{agentsCommand("/prune", "")}, "prompt: /prune"},
		"one that passes its words on":   {[]string{clientsCommand("/goal", "all rows pruned"), clientsCommand("/goal", "clear")}, "prompt: /goal all rows pruned"},
		"a skill that the agent invoked": {[]string{user("Prune"), tool("Skill", `{"skill":"shears"}`, "", "{}"), user("Cut low.", isMeta)}, "prompt: Prune|other: shears|succeeded"},
	}.run(t)
}

func TestACommandCarriesItsInstructions(t *testing.T) {
	r := read(t, agentsCommand("/prune", "row 4"), user("<system-reminder>Note</system-reminder>", isMeta), userBlocks(textBlock("Cut row 4 low."), isMeta))
	if r.Want(t, "prompt: /prune row 4"); clienttest.Last(t, r, history.Prompt).Body != "Cut row 4 low." {
		t.Errorf("prompt = %+v", clienttest.Last(t, r, history.Prompt))
	}
}

func TestTheQueue(t *testing.T) {
	given := func(text string) string { return attachment("queued_command", `"prompt":`+quote(text)+","+byHuman) }
	goal := user("Prune")
	translations{
		"an older release": {
			[]string{goal, queued("enqueue", "Gently"), queued("remove", ""), reply("Yes.")}, "prompt: Prune|queued: Gently|message: Yes.|end: none",
		},
		"two texts, each recorded twice": {
			[]string{goal, queued("enqueue", "A"), queued("enqueue", "B"), queued("remove", "A"), queued("remove", "B"), given("A"), given("B")},
			"prompt: Prune|queued: A|queued: B",
		},
		"the attachment comes first": {[]string{goal, queued("enqueue", "A"), given("A"), queued("remove", "A")}, "prompt: Prune|queued: A"},
		"the same words twice": {
			[]string{goal, queued("enqueue", "More"), given("More"), queued("enqueue", "More"), given("More")}, "prompt: Prune|queued: More|queued: More",
		},
		"it opens the next turn":      {[]string{goal, queued("enqueue", "A"), queued("dequeue", ""), user("A")}, "prompt: Prune|prompt: A"},
		"two open the next turn":      {[]string{goal, queued("enqueue", "A"), queued("enqueue", "B"), user("A\nB")}, "prompt: Prune|prompt: A B"},
		"given, then a user record":   {[]string{goal, queued("enqueue", "A"), queued("remove", ""), user("A")}, "prompt: Prune|queued: A"},
		"typed again after a limit":   {[]string{goal, given("A"), apiError("Limit reached"), user("A")}, "prompt: Prune|queued: A|end: usage_limit|prompt: A"},
		"never delivered":             {[]string{goal, queued("enqueue", "A"), queued("enqueue", "B"), queued("dequeue", "")}, "prompt: Prune|queued: A|queued: B"},
		"taken back":                  {[]string{goal, queued("enqueue", "A"), queued("popAll", "A")}, "prompt: Prune"},
		"a command opens a turn":      {[]string{goal, queued("enqueue", "/graft 2"), agentsCommand("/graft", "2")}, "prompt: Prune|prompt: /graft 2"},
		"the client's own":            {[]string{goal, queued("enqueue", `{"task_id":"b1","task_type":"local_bash"}`), queued("enqueue", "/model opus")}, "prompt: Prune"},
		"only an image":               {[]string{goal, attachment("queued_command", `"prompt":[`+image+`]`)}, "prompt: Prune|queued: (an image)"},
		"another author, named later": {[]string{goal, queued("enqueue", "Hi"), queued("remove", "Hi"), attachment("queued_command", `"prompt":"Hi","origin":{"kind":"peer"}`)}, "prompt: Prune"},
	}.run(t)
}

func TestAnswers(t *testing.T) {
	const (
		form    = `{"questions":[{"question":"Unit?","options":[{"label":"C"},{"label":"F"}]}]}`
		asked   = "question: Unit? (C / F)|"
		refusal = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"
	)
	translations{
		"with a note": {
			[]string{tool("AskUserQuestion", form, "", `{"answers":{"Unit?":"C","Rows?":["1","2"]},"annotations":{"Unit?":{"notes":"whole degrees"}}}`)},
			asked + "succeeded|answered: Unit? → C; whole degrees Rows? → 1; 2",
		},
		"only as text": {
			[]string{tool("AskUserQuestion", form, `User has answered your questions: "Unit?"="C", "Round?"="No". You can now continue.`, "{}")},
			asked + "succeeded|answered: Unit? → C Round? → No",
		},
		"the user was away": {[]string{tool("AskUserQuestion", form, "No response after 60s: go on.", `{"answers":{}}`)}, asked + "succeeded"},
		"the user wants to talk": {
			[]string{failing("AskUserQuestion", form, refusal+"The user wants to clarify.\n Questions asked:\n- \"Unit?\"\n  Answer: C\n- \"Round?\"\n  (No answer provided)")},
			asked + "refused|answered: Unit? → C",
		},
		"a reason for refusing": {
			[]string{failing("Bash", `{"command":"make"}`, refusal+"Not yet\n\nNote: The user's next message may contain a correction.")},
			"command: make|refused|answered: Not yet",
		},
	}.run(t)
}
