package claudecode

import (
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

func (s *stream) notices(notices []kit.Block) {
	for _, notice := range notices {
		switch notice.Tag {
		case "task-notification", "agent-notification":
			s.endTask(notifiedEnd(notice.Inner))
		case "teammate-message", "agent-message":
			s.agentMessage(cmp.Or(notice.Attribute("teammate_id"), notice.Attribute("from")), notice.Inner)
		}
	}
}

// notifiedEnd reads a notification. Its result may hold any tag, so the other fields are sought before it.
func notifiedEnd(notification string) taskEnd {
	fields, result, _ := strings.Cut(notification, "<result>")
	if end := strings.LastIndex(result, "</result>"); end >= 0 {
		result = result[:end]
	}
	return taskEnd{
		task:   cmp.Or(history.Tagged(fields, "task-id"), history.Tagged(fields, "agent-id")),
		call:   history.Tagged(fields, "tool-use-id"),
		status: history.Tagged(fields, "status"),
		exit:   exitIn(history.Tagged(fields, "summary")),
		file:   history.Tagged(fields, "output-file"),
		output: kit.Unescaped(result),
	}
}

// exitIn reads the end of `Background command "…" completed (exit code 0)`.
func exitIn(summary string) int {
	const label = "exit code "
	at := strings.LastIndex(summary, label)
	if at < 0 {
		return 0
	}
	exit, _ := strconv.Atoi(strings.TrimRight(summary[at+len(label):], ")."))
	return exit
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
func (s *stream) endTask(end taskEnd) {
	status := history.Succeeded
	switch {
	case end.status == "", end.status == "running", end.status == "pending":
		return
	case end.status != "completed" && end.status != "failed":
		status = history.CutOff
	case end.status == "failed", end.exit != 0:
		status = history.Failed
	}
	for _, name := range [...]string{end.task, end.call} {
		if s.delegations.Knows(name) {
			s.delegations.Report(&s.Stream, name, status, end.output)
			return
		}
	}
	call := cmp.Or(s.calls.background[end.task], s.calls.background[end.call])
	if call == "" {
		return
	}
	result := history.Event{Kind: history.Result, ID: call, Status: status, Exit: end.exit, Path: end.file}
	if strings.TrimSpace(end.output) != "" {
		result.Output = func() string { return end.output }
	}
	s.Send(result)
}

// agentMessage takes a teammate's or a subagent's message as its report. What other sessions send is left out.
func (s *stream) agentMessage(sender, text string) {
	signal, _ := jsonl.Parse([]byte(text))
	switch kind := signal.Get("type"); {
	case !kind.IsString():
		s.delegations.Report(&s.Stream, sender, history.Succeeded, text)
	case !kind.Is("idle_notification"): // the team's own protocol, such as a request to shut down
	case signal.Get("idleReason").Is("failed"), signal.Get("idleReason").Is("interrupted"):
		s.delegations.Report(&s.Stream, sender, history.CutOff, "")
	default:
		s.delegations.Report(&s.Stream, sender, history.Succeeded, signal.Get("result").Text())
	}
}

// delegated answers the call that started a subagent: with its report, or with word that it goes on working.
func (s *stream) delegated(call string, details jsonl.Value, printed string) {
	s.delegations.Add(call, details.Get("agentId").Text(), details.Get("agent_id").Text(), details.Get("name").Text())
	if at := s.Children.IndexOfCall(call); at >= 0 && details.Get("agentId").IsString() {
		s.Children[at].ID = details.Get("agentId").Text()
	}
	status := details.Get("status").Text()
	goesOn := strings.HasSuffix(status, "_launched") || strings.HasSuffix(status, "_spawned")
	if goesOn || kit.HasAnyPrefix(printed, launchWords) {
		s.delegations.Add(call, wordAfter(printed, "agentId: "))
		s.Send(history.Event{Kind: history.Result, ID: call, Status: history.Background})
		return
	}
	s.delegations.Report(&s.Stream, call, history.Succeeded, withoutTrailer(printed))
}

// launchWords serve a child's own transcript, whose results have no details.
var launchWords = []string{"Async agent launched", "Spawned successfully"}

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

func wordAfter(text, label string) string {
	_, rest, _ := strings.Cut(text, label)
	if end := strings.IndexAny(rest, " \n"); end >= 0 {
		return rest[:end]
	}
	return rest
}

// outputFileIn finds where a background command writes. The path may hold spaces.
func outputFileIn(printed string) string {
	const extension = ".output"
	_, rest, _ := strings.Cut(printed, "written to: ")
	line, _, _ := strings.Cut(rest, "\n")
	if stem, _, found := strings.Cut(line, extension); found {
		return stem + extension
	}
	return ""
}
