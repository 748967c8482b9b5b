package claudecode

import (
	"bytes"
	"cmp"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

func (r *reader) notices(notices []kit.Block) {
	for _, notice := range notices {
		switch notice.Tag {
		case "task-notification", "agent-notification":
			end := kit.NotifiedEnd(notice.Inner)
			if end.Status == "" && strings.HasPrefix(history.Tagged(notice.Inner, "event"), "[Monitor ") { // the client's word that it gave up
				end.Status = "stopped"
			}
			r.EndTask(end)
		case "teammate-message", "agent-message":
			r.agentMessage(cmp.Or(notice.Attribute("teammate_id"), notice.Attribute("from")), notice.Inner)
		}
	}
}

// polledEnd reads the result of TaskOutput, or of the older BashOutput.
func polledEnd(details jsonl.Value, printed string) kit.TaskEnd {
	task := details.Get("task")
	field := func(name, tag string) string { return cmp.Or(kit.Scalar(task.Get(name)), history.Tagged(printed, tag)) }
	return kit.TaskEnd{
		Task:   cmp.Or(field("task_id", "task_id"), details.Get("shellId").Text()),
		Status: field("status", "status"),
		Code:   field("exitCode", "exit_code"),
		Output: cmp.Or(task.Get("result").Text(), field("output", "output"), history.Tagged(printed, "stdout")+"\n"+history.Tagged(printed, "stderr")),
	}
}

// agentMessage takes a teammate's or a subagent's message as its report. What other sessions send is left out.
func (r *reader) agentMessage(sender, text string) {
	signal, _ := jsonl.Parse([]byte(text))
	switch kind := signal.Get("type"); {
	case !kind.IsString():
		r.LateResult(sender, kit.WithText(history.Succeeded, text))
	case !kind.Is("idle_notification"): // the team's own protocol, such as a request to shut down
	case signal.Get("idleReason").Is("failed"), signal.Get("idleReason").Is("interrupted"):
		r.LateResult(sender, kit.WithText(history.CutOff, ""))
	default:
		r.LateResult(sender, kit.WithText(history.Succeeded, signal.Get("result").Text()))
	}
}

// delegated answers the call that started a subagent: with its report, or with word that it goes on working.
func (r *reader) delegated(call kit.OpenCall, details jsonl.Value, printed string) {
	r.NameChild(call.ID, details.Get("agentId").Text(), details.Get("agent_id").Text(), details.Get("name").Text())
	// A child's own transcript has no details.
	if isLaunched(details) || kit.HasAnyPrefix(printed, []string{"Async agent launched", "Spawned successfully"}) {
		r.Detach(call, "", kit.WordAfter(printed, "agentId: "))
		return
	}
	r.GoOn()
	r.LateResult(call.ID, kit.WithText(history.Succeeded, withoutTrailer(printed)))
}

func isLaunched(details jsonl.Value) bool {
	status := details.Get("status").Word()
	return bytes.HasSuffix(status, []byte("_launched")) || bytes.HasSuffix(status, []byte("_spawned"))
}

// backgroundTask returns the id under which a command, a monitor or a workflow goes on after its call has returned.
func backgroundTask(call kit.OpenCall, details, content jsonl.Value) (id string, goesOn bool) {
	id = history.SubjectOf(details, "backgroundTaskId", "taskId")
	switch {
	case call.Tool != history.Command:
		return id, isLaunched(details)
	case details.Exists():
		return id, id != ""
	}
	// A child's own transcript has no details.
	for _, label := range []string{"Command running in background with ID: ", "Monitor started (task "} {
		if bytes.HasPrefix(content.Word(), []byte(label)) {
			return strings.TrimRight(kit.WordAfter(content.Text(), label), ".,)"), true
		}
	}
	return "", false
}

// withoutTrailer takes off the id and the usage figures that the client appends to a report.
func withoutTrailer(report string) string {
	report = "\n" + strings.TrimSpace(report)
	if at := strings.LastIndex(report, "\n<usage>"); at >= 0 && strings.HasSuffix(report, "</usage>") {
		report = report[:at]
	}
	const longestTrailer = 600 // a worktree's path and branch may follow the id
	if at := strings.LastIndex(report, "\nagentId: "); at >= 0 && len(report)-at < longestTrailer && !strings.Contains(report[at:], "\n\n") {
		report = report[:at]
	}
	return report
}

// outputFileIn finds where a background command writes. The path may hold spaces.
func outputFileIn(printed string) string {
	const extension = ".output"
	if stem, _, found := strings.Cut(kit.LineAfter(printed, "written to: "), extension); found {
		return stem + extension
	}
	return ""
}
