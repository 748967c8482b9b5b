package cline

import (
	"cmp"
	"path/filepath"
	"strings"
	"time"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

const knownVersion = 1

// sessionStream translates one messages file: the session's own, or a child's.
type sessionStream struct {
	kit.Stream
	isCancelled bool
	lastResult  time.Time // zero unless the last message held results
}

func (r reader) readSession(thread *kit.Thread) {
	session := thread.Session
	manifest := manifestOf(session.Path, session.ID)
	thread.Base(manifest.Get("metadata", "fork", "forkedFromSessionId").Text())
	compaction := r.open(filepath.Join(filepath.Dir(session.Path), session.ID+".compaction.json"), "messages") // only the latest is kept
	first, _ := compaction.Next()
	summary := first.Get("metadata", "summary").Ends(history.MaxOutput)
	closeList(thread, compaction, true)

	s := &sessionStream{Stream: thread.Stream(""), isCancelled: manifest.Get("status").Is("cancelled")}
	s.Place(session.Dir, history.GitPlace{Branch: manifest.Get("metadata", "git", "branch").Text()})
	s.read(r.open(session.Path, "messages"), compaction.Head.Get("source_message_count").Int(), summary)
	for child := range thread.Subagents(r.ctx) {
		(&sessionStream{Stream: thread.ChildStream(child)}).read(r.open(child.Path, "messages"), 0, "")
	}
}

// read sends a summary after so many messages, unless that is 0.
func (s *sessionStream) read(messages *kit.List, summarised int, summary string) {
	defer closeList(s.Thread, messages, false)
	s.NoteVersion(messages.Path, messages.Head.Get("version"), knownVersion)
	count := 0
	for message := range messages.All {
		if count == summarised && count > 0 {
			s.Compact(summary)
		}
		s.message(message)
		count++
	}
	if !messages.ReachedEnd() {
		return
	}
	if s.isCancelled && count > 0 && s.Held() == "" { // leaving the client after a finished turn also counts as cancelling
		s.Hold(schemas.CauseUserInterrupt, "")
	}
	s.Finish()
	if summarised >= max(count, 1) {
		s.Compact(summary)
	}
}

func (s *sessionStream) message(message jsonl.Value) {
	metadata := message.Get("metadata")
	switch shownAs := metadata.Get("displayRole"); {
	case metadata.Get("kind").Is("compaction_summary"): // a fork begins with its base's
		s.Compact(metadata.Get("summary").Ends(history.MaxOutput))
	case shownAs.Is("error"):
		s.AdvanceMillis(message.Get("ts"))
		text := history.TextOf(message.Get("content"))
		s.Hold(causeOfError(0, text), text)
	case shownAs.Is("system") || shownAs.Is("status"): // a hook's output, or a notice
	case message.Get("role").Is("user"):
		s.user(message)
	case message.Get("role").Is("assistant"):
		s.assistant(message)
	default:
		s.Unrecognized(message.Get("role"))
	}
}

func (s *sessionStream) assistant(message jsonl.Value) {
	s.AdvanceMillis(message.Get("ts"))
	s.lastResult = time.Time{}
	content := message.Get("content")
	s.Reply(content.Ends(history.MaxOutput))
	for block := range content.Items() {
		switch kind := block.Get("type"); string(kind.Word()) {
		case "text":
			s.Reply(block.Get("text").Ends(history.MaxOutput))
		case "tool_use":
			s.call(block)
		case "thinking", "redacted_thinking":
			s.Inaccessible(history.Reasoning)
		default:
			s.Unrecognized(kind, "image", "file", "media")
		}
	}
	s.Usage(message.Get("metrics", "inputTokens").Int(), 0)
}

func (s *sessionStream) user(message jsonl.Value) {
	at := kit.Millis(message.Get("ts"))
	for block := range message.Get("content").Items() {
		if block.Get("type").Is("tool_result") {
			s.AdvanceTo(at)
			s.lastResult = at
			s.result(block)
		}
	}
	prompt := promptIn(message)
	if prompt.Text == "" && len(prompt.Images) == 0 {
		return
	}
	// What was typed during a call is handed to the model as soon as that returns.
	atOnce := !s.lastResult.IsZero() && at.Sub(s.lastResult) < time.Second
	if atOnce && prompt.Via == history.Typed && s.Held() == "" {
		prompt.Via = history.Queued
	}
	s.AdvanceTo(at)
	s.Prompt(prompt)
}

// injectedOpenings begin what the client sends in the user's name.
var injectedOpenings = []string{"[SYSTEM]", "[TASK RESUMPTION]", "<environment_details>", "<file_content "}

const actModeApproval = "The user approved switching to act mode. Continue with the approved plan now."

// promptIn returns the user's own words in a message of the role "user".
func promptIn(message jsonl.Value) history.Event {
	prompt := history.Event{ID: message.Get("id").Text()}
	text, wrapped := unwrapInput(history.TextOf(message.Get("content")))
	runs := message.Get("metadata", "userRunSpan")
	isReminder := runs.Exists() && runs.Int() == 0
	switch {
	case text == actModeApproval:
		prompt.Via = history.Accepted
		prompt.Text = kit.PlanAccepted
	case !wrapped && isReminder, kit.HasAnyPrefix(text, injectedOpenings):
	default:
		typed := kit.SortUserText(text, kit.Unmarked)
		prompt.Text, prompt.Body = collapseCommand(typed.Words)
		prompt.Body = cmp.Or(prompt.Body, typed.Preamble)
		if wrapped {
			prompt.Images = kit.ImagesIn(message.Get("content"))
		}
	}
	return prompt
}

// unwrapInput returns what stands in <user_input mode="act">, without the notice of a change of mode.
func unwrapInput(text string) (inner string, wrapped bool) {
	inner = text
	if _, rest, opened := strings.Cut(text, "<user_input"); opened {
		if rest, _, closed := kit.CutLast(rest, "</user_input>"); closed {
			_, inner, wrapped = strings.Cut(rest, ">")
		}
	}
	notice := "<mode_notice>" + kit.Between(inner, "<mode_notice>", "</mode_notice>") + "</mode_notice>"
	return strings.TrimSpace(strings.Replace(inner, notice, "", 1)), wrapped
}

// collapseCommand turns `<user_command slash="x">BODY</user_command> more` back into "/x more".
func collapseCommand(text string) (typed, body string) {
	before, rest, _ := strings.Cut(text, `<user_command slash="`)
	name, rest, _ := strings.Cut(rest, `">`)
	body, after, closed := strings.Cut(rest, "</user_command>")
	if !closed {
		return text, ""
	}
	return before + "/" + name + after, strings.TrimSpace(body)
}
