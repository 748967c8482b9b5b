package codex

import (
	"cmp"
	"path"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

// taskOf words a spawn_agent call. Newer releases encrypt the message, which is then one long word.
func taskOf(arguments jsonl.Value) string {
	message := cmp.Or(arguments.Get("message").Ends(history.MaxOutput), history.TextOf(arguments.Get("items")))
	isReadable := strings.ContainsFunc(message, func(char rune) bool { return char <= ' ' || char > '~' })
	if isReadable {
		return message
	}
	return cmp.Or(arguments.Get("task_name").Text(), message)
}

// spawnResult answers a spawn_agent call. If the client refused it, the output is a sentence and not JSON.
func (r *reader) spawnResult(call kit.OpenCall, output jsonl.Value) {
	agent := output.Embedded()
	if at := r.Children.IndexOfCall(call.ID); !agent.IsObject() && at >= 0 && r.Children[at].ID == "" {
		r.Result(call, history.Event{Status: history.Refused, Output: kit.OutputOf(output)})
		return
	}
	r.NameChild(call.ID, agent.Get("agent_id").Text(), agent.Get("task_name").Text())
	r.report(call.ID, history.Background, "")
}

func (r *reader) report(child string, status history.Status, text string) {
	r.LateResult(child, kit.WithText(status, withoutCitations(text)))
}

// childStarted takes the client's own record of a new child. If a script started it, no call was recorded.
func (r *reader) childStarted(thread, call, task string) {
	if !r.Knows(call) && call != "" {
		r.CallWithResult(history.Event{ID: call, Tool: history.Delegate, Name: "spawn_agent", Text: task}, kit.WithStatus(history.Background))
	}
	r.NameChild(call, thread)
}

func (r *reader) childActivity(call string, activity jsonl.Value) {
	thread := activity.Get("agent_thread_id").Text()
	agentPath := activity.Get("agent_path").Text()
	switch string(activity.Get("kind").Word()) {
	case "started", "":
		r.childStarted(thread, call, path.Base(agentPath))
		r.Alias(call, agentPath)
	case "completed":
		r.report(thread, history.Succeeded, "")
	}
}

func (r *reader) collaboration(item jsonl.Value) {
	if strings.HasPrefix(item.Get("tool").Text(), "spawn") {
		for thread := range item.Get("receiver_thread_ids").Items() {
			r.childStarted(thread.Text(), item.Get("id").Text(), item.Get("prompt").Ends(history.MaxOutput))
		}
	}
	r.childStatuses(item.Get("agents_states"))
}

// agentMessage reads what a child sent: a few header lines, "Payload:", and the text.
func (r *reader) agentMessage(item jsonl.Value) {
	author := item.Get("author").Text()
	text := history.TextOf(item.Get("content"))
	header, payload, hasHeader := strings.Cut(text, "Payload:\n")
	switch {
	case !r.Knows(author):
	case !hasHeader:
		r.report(author, history.Succeeded, text)
	case kit.LineAfter(header, "Message Type: ") == "FINAL_ANSWER":
		r.report(author, history.Succeeded, payload)
	case strings.TrimSpace(payload) == "":
		r.Inaccessible(history.EncryptedMessages)
	default:
		r.report(author, history.Background, payload)
	}
}

func (r *reader) notices(notices []kit.Block) {
	for _, notice := range notices {
		if notice.Tag == "subagent_notification" {
			news, _ := jsonl.Parse([]byte(notice.Inner))
			r.childStatus(history.SubjectOf(news, "agent_id", "agent_path"), news.Get("status"))
		}
	}
}

// childrenPolled reads the output of wait_agent and list_agents.
func (r *reader) childrenPolled(output jsonl.Value) {
	r.childStatuses(output.Get("status"))
	for agent := range output.Get("agents").Items() {
		r.childStatus(agent.Get("agent_name").Text(), agent.Get("agent_status"))
	}
}

// childClosed reads the output of close_agent, which gives the status that the child had until then.
func (r *reader) childClosed(name string, output jsonl.Value) {
	if !output.IsObject() {
		return
	}
	r.childStatus(name, kit.OneOf(output, "previous_status", "status"))
	r.report(name, history.CutOff, "") // unless it has ended
}

func (r *reader) childStatuses(byName jsonl.Value) {
	for name, status := range byName.Fields() {
		r.childStatus(name, status)
	}
}

// childStatus reads a word such as "running", or {"completed": report} or {"errored": message}.
func (r *reader) childStatus(name string, status jsonl.Value) {
	report := status.Get("completed")
	switch {
	case report.Exists(), report.IsNull(): // null if the child ended without a word
		r.report(name, history.Succeeded, report.Ends(history.MaxOutput))
	case status.Get("errored").Exists():
		r.report(name, history.CutOff, status.Get("errored").Text())
	case status.Is("shutdown"):
		r.report(name, history.CutOff, "")
	}
}
