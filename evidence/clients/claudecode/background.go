package claudecode

import (
	"bytes"
	"cmp"
	"strconv"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

// taskEnd is news of a command or a subagent that ran in the background.
type taskEnd struct {
	task, call string // either may be ""
	status     string
	exit       int
	file       string // where its output went
	output     string
}

func (r *reader) notices(notices []kit.Block) {
	for _, notice := range notices {
		switch notice.Tag {
		case "task-notification", "agent-notification":
			r.endTask(notifiedEnd(notice.Inner))
		case "teammate-message", "agent-message":
			r.agentMessage(cmp.Or(notice.Attribute("teammate_id"), notice.Attribute("from")), notice.Inner)
		}
	}
}

// notifiedEnd reads a notification. Its result may hold any tag, so the other fields are sought before it.
func notifiedEnd(notification string) taskEnd {
	fields, result, _ := strings.Cut(notification, "<result>")
	result, _, _ = kit.CutLast(result, "</result>")
	end := taskEnd{
		task:   cmp.Or(history.Tagged(fields, "task-id"), history.Tagged(fields, "agent-id")),
		call:   history.Tagged(fields, "tool-use-id"),
		status: history.Tagged(fields, "status"),
		file:   history.Tagged(fields, "output-file"),
		output: kit.Unescaped(result),
	}
	_, code, _ := kit.CutLast(history.Tagged(fields, "summary"), "exit code ") // `… completed (exit code 0)`
	end.exit, _ = strconv.Atoi(strings.TrimRight(code, ")."))
	if end.status == "" && strings.HasPrefix(history.Tagged(fields, "event"), "[Monitor ") { // the client's word that it gave up
		end.status = "stopped"
	}
	return end
}

// polledEnd reads the result of TaskOutput, or of the older BashOutput.
func polledEnd(details jsonl.Value, printed string) taskEnd {
	if task := details.Get("task"); task.Get("status").IsString() {
		return taskEnd{
			task:   task.Get("task_id").Text(),
			status: task.Get("status").Text(),
			exit:   task.Get("exitCode").Int(),
			output: cmp.Or(task.Get("result").Ends(history.MaxOutput), task.Get("output").Ends(history.MaxOutput)),
		}
	}
	end := taskEnd{
		task:   cmp.Or(history.Tagged(printed, "task_id"), details.Get("shellId").Text()),
		status: history.Tagged(printed, "status"),
		output: cmp.Or(history.Tagged(printed, "output"), history.Tagged(printed, "stdout")+"\n"+history.Tagged(printed, "stderr")),
	}
	end.exit, _ = strconv.Atoi(history.Tagged(printed, "exit_code"))
	return end
}

// endTask goes by the task's id where it can: a subagent that was resumed names the call that resumed it.
func (r *reader) endTask(end taskEnd) {
	result := kit.WithExit(end.exit)
	switch end.status {
	case "", "running", "pending":
		return
	case "completed":
	case "failed":
		result = kit.WithExit(cmp.Or(end.exit, 1))
	default:
		result = kit.WithStatus(history.CutOff)
	}
	if !r.Knows(end.task) {
		end.task = end.call
	}
	if !r.IsSubagent(end.task) {
		result.Path = end.file
	}
	r.LateResult(end.task, kit.Printing(result, end.output))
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
	agent := details.Get("agentId").Text()
	r.Alias(call.ID, agent, details.Get("agent_id").Text(), details.Get("name").Text())
	if agent != "" {
		r.Children.Add(kit.Child{ID: agent, Call: call.ID})
	}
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
