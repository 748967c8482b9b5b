package claudecode_test

import (
	"testing"

	"mcp-recover/evidence/clients/clienttest"
)

func TestTodoItems(t *testing.T) {
	const dig = `{"subject":"Dig"}`
	created := tool("TaskCreate", dig, "", `{"task":{"id":"1"}}`)
	update := func(input string) string { return tool("TaskUpdate", input, "", `{"success":true}`) }
	const pending = "item 1: Dig [pending]"
	translations{
		"the id is in the details": {[]string{created}, pending},
		"the id is in the text":    {[]string{tool("TaskCreate", dig, "Task #12 created successfully: Dig", "null")}, "item 12: Dig [pending]"},
		"begun and done": {
			[]string{created, update(`{"taskId":"1","status":"in_progress"}`), update(`{"taskId":1,"status":"completed"}`)},
			pending + "|item 1: [in_progress]|item 1: [done]",
		},
		"renamed":             {[]string{created, update(`{"taskId":"1","subject":"Dig deep"}`)}, pending + "|item 1: Dig deep []"},
		"deleted":             {[]string{created, update(`{"taskId":"1","status":"deleted"}`)}, pending + "|item 1: [removed]"},
		"a refused update":    {[]string{created, failing("TaskUpdate", `{"taskId":"1","status":"completed"}`, "No.")}, pending},
		"no such item":        {[]string{created, tool("TaskUpdate", `{"taskId":"9","status":"completed"}`, "Task not found", `{"success":false}`)}, pending},
		"an unanswered call":  {[]string{created, call("TaskCreate", dig)}, pending},
		"the whole list anew": {[]string{call("TodoWrite", `{"todos":[{"content":"Dig","status":"completed"}]}`)}, "plan: Dig [done]"},
	}.run(t)
}

func TestAnItemFromALostPastIsNamedByItsFile(t *testing.T) {
	readFiles(t, clienttest.Files{
		ownFile:                     transcript("abcd", tool("TaskUpdate", `{"taskId":"4","status":"in_progress"}`, "", "{}")),
		".claude/tasks/abcd/4.json": `{"subject":"Graft"}`,
	}).Want(t, "item 4: Graft [in_progress]")
}

func TestPlanMode(t *testing.T) {
	const (
		edit     = `{"file_path":"` + planFile + `","old_string":"Dig","new_string":"Dig deep"}`
		submit   = `{"planFilePath":"` + planFile + `"}`
		question = "question: Approve the proposed plan?"
	)
	written := tool("Write", `{"file_path":"`+planFile+`","content":"1. Dig"}`, "", "{}")
	for name, test := range map[string]struct {
		records []string
		onDisk  string
		want    []string
	}{
		"the file was given to another session": {
			[]string{written, tool("Edit", edit, "", "{}"), call("ExitPlanMode", submit)}, "1. Bake",
			[]string{"proposal: 1. Dig", "proposal: 1. Dig deep", question},
		},
		"a refused edit":                {[]string{written, failing("Edit", edit, "No.")}, "", []string{"proposal: 1. Dig"}},
		"an earlier session's plan":     {[]string{tool("Edit", edit, "", "{}")}, "1. Dig deep", []string{"proposal: 1. Dig deep"}},
		"that plan, since overwritten":  {[]string{tool("Edit", edit, "", "{}")}, "1. Bake", nil},
		"only a file that is far newer": {[]string{call("ExitPlanMode", submit)}, "1. Bake", []string{question}},
		"recalled after a compaction":   {[]string{attachment("plan_file_reference", `"planContent":"1. Dig"`)}, "", []string{"proposal: 1. Dig"}},
		"changed by the user": {
			[]string{tool("ExitPlanMode", `{"plan":"1. Dig"}`, "Approved.", `{"plan":"1. Dig twice"}`)}, "",
			[]string{"proposal: 1. Dig", question, "succeeded", "proposal: 1. Dig twice", "accepted: (approved the plan)"},
		},
		"a project's own plans folder": {
			[]string{call("Write", `{"file_path":"/srv/orchard/.claude/plans/a.md","content":"x"}`)}, "", []string{"edit: write .claude/plans/a.md (→x)"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			files := clienttest.Files{ownFile: transcript("abcd", test.records...), ".claude/plans/frost.md": test.onDisk}
			readFiles(t, files).Want(t, test.want...)
		})
	}
}
