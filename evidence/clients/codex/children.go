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

// spawned answers a spawn_agent call. If the client refused it, the output is a sentence and not JSON.
func (s *stream) spawned(call pending, output jsonl.Value) {
	agent := output.Embedded()
	if !agent.IsObject() && !s.delegations.Knows(call.id) {
		s.Send(history.Event{Kind: history.Result, ID: call.id, Status: history.Refused, Output: outputOf(output)})
		return
	}
	s.addChild(agent.Get("agent_id").Text(), call.id, call.text)
	s.delegations.Add(call.id, agent.Get("task_name").Text())
	s.delegations.Report(&s.Stream, call.id, history.Background, "")
}

func (s *stream) addChild(thread, call, task string) {
	s.delegations.Add(call, thread)
	if thread != "" {
		s.Children.Add(kit.Child{ID: thread, Call: call, Task: task})
	}
}

// childStarted takes the client's own record of a new child. If a script started it, no call was recorded.
func (s *stream) childStarted(thread, call, task string) {
	isAnnounced := s.delegations.Knows(call) || s.calls.index(func(p pending) bool { return p.id == call }) >= 0
	s.addChild(thread, call, task)
	if !isAnnounced && call != "" {
		s.Send(history.Event{Kind: history.Call, ID: call, Tool: history.Delegate, Name: "spawn_agent", Text: task})
		s.delegations.Report(&s.Stream, call, history.Background, "")
	}
}

func (s *stream) childActivity(call string, activity jsonl.Value) {
	thread := activity.Get("agent_thread_id").Text()
	agentPath := activity.Get("agent_path").Text()
	switch string(activity.Get("kind").Word()) {
	case "started", "":
		s.childStarted(thread, call, path.Base(agentPath))
		s.delegations.Add(call, agentPath)
	case "completed":
		s.delegations.Report(&s.Stream, thread, history.Succeeded, "")
	}
}

func (s *stream) collaboration(item jsonl.Value) {
	if strings.HasPrefix(item.Get("tool").Text(), "spawn") {
		for thread := range item.Get("receiver_thread_ids").Items() {
			s.childStarted(thread.Text(), item.Get("id").Text(), item.Get("prompt").Ends(history.MaxOutput))
		}
	}
	s.childStatuses(item.Get("agents_states"))
}

// agentMessage reads what a child sent: a few header lines, "Payload:", and the text.
func (s *stream) agentMessage(item jsonl.Value) {
	author := item.Get("author").Text()
	text := history.TextOf(item.Get("content"))
	header, payload, hasHeader := strings.Cut(text, "Payload:\n")
	switch {
	case !s.delegations.Knows(author):
	case !hasHeader:
		s.delegations.Report(&s.Stream, author, history.Succeeded, text)
	case kit.LineAfter(header, "Message Type: ") == "FINAL_ANSWER":
		s.delegations.Report(&s.Stream, author, history.Succeeded, withoutCitations(payload))
	case strings.TrimSpace(payload) == "":
		s.Inaccessible("messages between agents (encrypted)")
	default:
		s.delegations.Report(&s.Stream, author, history.Background, payload)
	}
}

func (s *stream) notices(notices []kit.Block) {
	for _, notice := range notices {
		if notice.Tag == "subagent_notification" {
			news, _ := jsonl.Parse([]byte(notice.Inner))
			s.childStatus(history.SubjectOf(news, "agent_id", "agent_path"), news.Get("status"))
		}
	}
}

// childrenPolled reads the output of wait_agent and list_agents.
func (s *stream) childrenPolled(output jsonl.Value) {
	s.childStatuses(output.Get("status"))
	for agent := range output.Get("agents").Items() {
		s.childStatus(agent.Get("agent_name").Text(), agent.Get("agent_status"))
	}
}

// childClosed reads the output of close_agent, which gives the status that the child had until then.
func (s *stream) childClosed(name string, output jsonl.Value) {
	if !output.IsObject() {
		return
	}
	s.childStatus(name, output.Get("previous_status"))
	s.childStatus(name, output.Get("status"))
	s.delegations.Report(&s.Stream, name, history.CutOff, "") // unless it has ended
}

func (s *stream) childStatuses(byName jsonl.Value) {
	for name, status := range byName.Fields() {
		s.childStatus(name, status)
	}
}

// childStatus reads a word such as "running", or {"completed": report} or {"errored": message}.
func (s *stream) childStatus(name string, status jsonl.Value) {
	report := status.Get("completed")
	switch {
	case report.Raw() != nil: // null if the child ended without a word
		s.delegations.Report(&s.Stream, name, history.Succeeded, withoutCitations(report.Ends(history.MaxOutput)))
	case status.Get("errored").Exists():
		s.delegations.Report(&s.Stream, name, history.CutOff, status.Get("errored").Text())
	case status.Is("shutdown"):
		s.delegations.Report(&s.Stream, name, history.CutOff, "")
	}
}
