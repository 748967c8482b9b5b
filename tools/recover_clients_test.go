package tools

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"mcp-recover/internal/fixture"
	"mcp-recover/schemas"
)

func saidByUser(result *schemas.Recovery) string {
	texts := []string{result.Past.Goal.Text}
	for _, direction := range result.Past.UserDirections {
		texts = append(texts, direction.Text)
	}
	return strings.Join(texts, "|")
}

func TestOnlyTheUsersWordsArePromptsInClaudeCode(t *testing.T) {
	queue := func(c *fixture.Claude, operation, content string) {
		c.Raw(fmt.Sprintf(`{"type":"queue-operation","operation":%q,"content":%q}`, operation, content))
	}
	for want, add := range map[string]func(*fixture.Claude){
		"Chart the tides": func(c *fixture.Claude) {
			queue(c, "enqueue", "taken back")
			queue(c, "popAll", "")
			c.Prompt("<command-name>/exit</command-name>")
			c.Prompt("<local-command-stdout>Bye</local-command-stdout>")
			c.Record("user", `"isMeta":true,"message":{"content":"injected"}`)
		},
		"Chart the tides|in feet": func(c *fixture.Claude) {
			queue(c, "enqueue", "in feet")
			queue(c, "remove", "")
			c.Record("attachment", `"attachment":{"type":"queued_command","prompt":"in feet"}`)
		},
		"Chart the tides|never delivered": func(c *fixture.Claude) { queue(c, "enqueue", "never delivered") },
		"Chart the tides|use a table": func(c *fixture.Claude) {
			c.Answer(c.Start("plot"), "The user doesn't want to proceed. To tell you how to proceed, the user said:\nuse a table", true, "{}")
		},
		"/review 12": func(c *fixture.Claude) {
			c.Prompt("<command-message>review</command-message><command-name>/review</command-name><command-args>12</command-args>")
			c.Record("user", `"isMeta":true,"message":{"content":"You are a reviewer."}`)
		},
		"Chart the tides|Rename this": func(c *fixture.Claude) { c.Prompt("<ide_selection>func Height</ide_selection>\nRename this") },
		"Chart the tides|Keep it in Go": func(c *fixture.Claude) {
			fork := c.Parent
			c.Prompt("Port it to Rust")
			c.Say("That is a large job.")
			c.Parent = fork
			c.Prompt("Keep it in Go")
		},
	} {
		w := fixture.New(t)
		session := w.Claude("s1", w.Project)
		session.Prompt("Chart the tides")
		session.Say("Here is a first chart.")
		add(session)
		session.Save()
		wantSame(t, "what the user said", saidByUser(recoverIn(w, schemas.RecoverArgs{})), want)
	}
}

func TestABackgroundCheckHasNoResultUntilItsNotification(t *testing.T) {
	w := fixture.New(t)
	session := w.Claude("s1", w.Project)
	session.Prompt(fixture.Goal)
	call := session.Start(fixture.Check)
	session.Answer(call, "started", false, `{"backgroundTaskId":"b1"}`)
	session.Save()
	wantSame(t, "outcome at first", lastCheck(recoverIn(w, schemas.RecoverArgs{})).Outcome, schemas.OutcomeNoResult)
	session.Prompt("<task-notification><tool-use-id>" + call + "</tool-use-id><status>failed</status><summary>It ended (exit code 1)</summary></task-notification>")
	session.Save()
	wantSame(t, "outcome", lastCheck(recoverIn(w, schemas.RecoverArgs{})).Outcome, schemas.OutcomeFailed)
}

func TestACodexRewindKeepsEditsAndAForkDoesNot(t *testing.T) {
	for heir, files := range map[string]string{"base": "moon.go:uncommitted sun.go:uncommitted", "fork": "moon.go:uncommitted"} {
		w := fixture.New(t)
		base := moonThread(w, "base")
		base.Finish("Added.")
		cut := base.Ordinal
		base.Prompt("Now add the sun as well")
		base.Create("sun.go", "package almanac\n")
		base.Save()
		later := w.Codex(heir, w.Project, fmt.Sprintf(`,"history_base":{"thread_id":"base","end_ordinal_exclusive":%d}`, cut))
		if heir == "base" {
			later.File = strings.Replace(later.File, "base.jsonl", "base_second.jsonl", 1)
		}
		later.Prompt("Sort the phases")
		later.Save()
		result := recoverIn(w, schemas.RecoverArgs{SessionID: heir})
		wantSame(t, "what the user said", saidByUser(result), "Add moon phases to the table|Sort the phases")
		wantSame(t, "files", fileStates(result), files)
	}
}

func TestAKilledScriptStillShowsItsPlanAndCommand(t *testing.T) {
	w := fixture.New(t)
	thread := moonThread(w, "t1")
	thread.Script("const plan = [{step: 'Test it', status: 'in_progress'}]; await tools.update_plan({plan});\nawait tools.exec_command({cmd: `cargo test`})")
	thread.Save()
	result := recoverIn(w, schemas.RecoverArgs{})
	wantSame(t, "next step", result.Future.FirstUnperformed.PlanStep, "Test it")
	wantSame(t, "in progress", result.Present.InProgress.Text, "$ cargo test → no result")
	wantSame(t, "outcome", lastCheck(result).Outcome, schemas.OutcomeNoResult)
}

func TestTheOldestCodexLayoutIsRead(t *testing.T) {
	w := fixture.New(t)
	w.Write(filepath.Join(w.Home, ".codex/sessions/2025/09/01/rollout-2025-09-01T10-00-00-old.jsonl"), `{"id":"old","timestamp":"2025-09-01T10:00:00Z","instructions":null}
{"record_type":"state"}
{"type":"message","role":"user","content":[{"text":`+fixture.Quote("<environment_context><cwd>"+w.Project+"</cwd></environment_context>")+`}]}
{"type":"message","role":"user","content":[{"text":"Chart the tides"}]}
{"type":"function_call","name":"shell","call_id":"c1","arguments":"{\"command\":[\"bash\",\"-lc\",\"make test\"]}"}
{"type":"function_call_output","call_id":"c1","output":"{\"output\":\"boom\",\"metadata\":{\"exit_code\":2}}"}
`)
	result := recoverIn(w, schemas.RecoverArgs{})
	wantSame(t, "goal", result.Past.Goal.Text, "Chart the tides")
	wantSame(t, "outcome", lastCheck(result).Outcome, schemas.OutcomeFailed)
}
