package droid

import (
	"cmp"
	"context"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

// reader translates one conversation: the thread's own, or a child's.
type reader struct {
	kit.Stream
	steps       []history.Step // the last todo list that was sent
	notice      string         // the client's last notice since the agent's last reply
	isCompacted bool           // no reply has followed the last compaction
}

const maxNotice = 4096

// read places all of a moved session's work in its last folder: the time of the move is not recorded.
func (s source) read(ctx context.Context, stream kit.Stream, path string) {
	r := reader{Stream: stream}
	for _, part := range s.partsOf(ctx, stream, path) {
		r.Place(cmp.Or(part.MovedTo, part.Dir, r.Session.Dir), history.GitPlace{})
		r.ScanWhile(ctx, part.Path, func(record jsonl.Record) bool {
			belongs := part.until.IsZero() || record.Get("timestamp").Time().Before(part.until)
			if belongs {
				r.record(record.Value)
			}
			return belongs
		})
	}
	r.Finish()
	if r.Child == "" && !r.isCompacted && ctx.Err() == nil { // right after a compaction the figure is that of the request for the summary
		usage := kit.ReadBeside(path, ".settings.json").Get("lastCallTokenUsage")
		r.Usage(kit.Sum(usage, "inputTokens", "cacheReadTokens", "cacheCreationTokens"), 0)
	}
}

func (r *reader) record(record jsonl.Value) {
	r.Advance(record.Get("timestamp"))
	switch kind := record.Get("type"); string(kind.Word()) {
	case "message":
		r.message(record)
	case "agent_turn_outcome":
		r.outcome(record.Get("reason").Ends(maxNotice))
	case "compaction_state":
		r.compaction(record)
	case "todo_state":
		if todos := record.Get("todos"); todos.Exists() {
			r.plan(stepsOf(todos))
		}
	default:
		r.Unrecognized(kind, "session_start", "session_end")
	}
}

func (r *reader) message(record jsonl.Value) {
	id := record.Get("id").Text()
	message := record.Get("message")
	isHook := message.Get("hookEventName").Exists() || record.Get("hookEventName").Exists()
	if isHook || strings.HasPrefix(id, "session-launch:") { // the setting up of a worktree
		return
	}
	content := message.Get("content")
	visibility := message.Get("visibility")
	isInConversation := !visibility.Exists() || visibility.Is("both")
	isAgents := message.Get("role").Is("assistant")
	said := history.TextOf(content)
	if isAgents && isInConversation {
		r.GoOn()
		r.notice = ""
		r.isCompacted = false
		r.Reply(said) // older releases record no outcome
	}
	for block := range content.Items() { // a script's calls are hidden from the model, but they happened
		switch string(block.Get("type").Word()) {
		case "tool_use":
			r.call(block)
		case "tool_result":
			r.result(block)
		case "thinking", "redacted_thinking":
			r.Inaccessible(history.Reasoning)
		}
	}
	switch said = strings.TrimSpace(said); {
	case isAgents && isInConversation:
	case isAgents, isInterruption(said):
		r.noteNotice(said)
	case r.taskReport(said), strings.HasPrefix(id, "task-completion:"):
	case visibility.Is("user_only"):
		r.noteNotice(said)
	case !isInConversation:
	case strings.HasPrefix(said, `{"type":"bash_result"`):
		r.userCommand(id, said)
	default:
		r.prompt(id, content, said)
	}
}

func (r *reader) prompt(id string, content jsonl.Value, said string) {
	said, _ = cutBlocks(said, "system-reminder")         // older releases put them into the prompt's own message
	said, body := cutBlocks(said, "system-notification") // what a slash command stood for
	sorted := kit.SortUserText(said, kit.Unmarked)
	prompt := history.Event{ID: id, Text: sorted.Words, Body: cmp.Or(body, sorted.Preamble), Images: kit.ImagesIn(content)}
	if prompt.Text == "" && body != "" {
		// Only a notice, "/review is running", may have recorded the command.
		if prompt.Text, _, _ = strings.Cut(r.notice, " "); !strings.HasPrefix(prompt.Text, "/") {
			prompt.Text = "(a slash command)"
		}
	}
	if kit.HasBlock(content, "tool_result") {
		prompt.Via = history.Queued
	}
	if r.Prompt(prompt) {
		r.notice = ""
	}
}

// cutBlocks takes out the closed blocks of one tag that begin a line. One that is quoted within a sentence stays.
func cutBlocks(said, tag string) (rest, inner string) {
	var kept, cut []string
	for {
		before := ""
		after, opens := strings.CutPrefix(said, "<"+tag+">")
		if !opens {
			before, after, opens = strings.Cut(said, "\n<"+tag+">")
		}
		content, after, closes := strings.Cut(after, "</"+tag+">")
		if !opens || !closes {
			return kit.JoinLines(append(kept, said)...), strings.Join(cut, "\n")
		}
		kept = append(kept, strings.TrimSpace(before))
		cut = append(cut, strings.TrimSpace(content))
		said = strings.TrimSpace(after)
	}
}

// userCommand reads a command that the user ran in shell mode, which is recorded as JSON in a prompt's place.
func (r *reader) userCommand(id, said string) {
	run, err := jsonl.Parse([]byte(said))
	if err != nil {
		r.Inaccessible(history.UsersCommand)
		return
	}
	result := kit.WithCode(kit.Scalar(run.Get("exitCode")), history.Ended)
	r.UserCommand(id, run.Get("command").Text(), kit.Printing(result, kit.JoinLines(run.Get("stdout").Text(), run.Get("stderr").Text())))
}

func (r *reader) compaction(record jsonl.Value) {
	if record.Get("summaryKind").Is("provider_switch_serialization") {
		return // a change of model, for which the history was rewritten as text
	}
	r.isCompacted = true
	r.Compact(record.Get("summaryText").Ends(history.MaxOutput))
	// The client runs git for a summary, and one output begins "## main...origin/main [ahead 1]".
	for command := range record.Get("systemInfo", "gitInfo").Items() {
		status, isStatus := strings.CutPrefix(command.Get("out").Ends(maxNotice), "## ")
		line, _, _ := strings.Cut(status, "\n")
		if branch, _, _ := strings.Cut(line, "..."); isStatus && !strings.Contains(branch, " ") { // not "HEAD (no branch)"
			r.Place(r.Dir, history.GitPlace{Branch: branch})
		}
	}
}

// causes are the outcomes whose reason alone tells the cause.
var causes = map[string]schemas.Cause{
	"cancelled":                   schemas.CauseUserInterrupt,
	"permission_rejected":         schemas.CauseAwaitingUser,
	"no_approver_available":       schemas.CauseAwaitingUser,
	"process_exit":                schemas.CauseAbrupt,
	"model_usage_exhausted":       schemas.CauseUsageLimit,
	"model_authentication_failed": schemas.CauseAPIError,
	"model_provider_unreachable":  schemas.CauseAPIError,
	"model_provider_unavailable":  schemas.CauseAPIError,
}

// outcome ends a turn. The provider's words, if any, are in the notice before it.
func (r *reader) outcome(reason string) {
	words := cmp.Or(r.notice, strings.ReplaceAll(reason, "_", " "))
	r.notice = ""
	switch {
	case causes[reason] != "":
		r.Hold(causes[reason], words)
	case reason == "spec_handoff":
		r.Hold(schemas.CauseNone, "")
	case strings.HasPrefix(reason, "model_") && reason != "model_rate_limited":
		r.HoldError(0, words)
	default:
		r.HoldReason(strings.TrimPrefix(reason, "model_"), words)
	}
}

func isInterruption(said string) bool {
	said = strings.Trim(said, "[]. \n")
	return said == "Request cancelled by user" || said == "Request interrupted by user"
}

// noteNotice keeps what the client told the user. An error is an ending by itself, in case no outcome follows.
func (r *reader) noteNotice(notice string) {
	r.notice = cmp.Or(notice, r.notice)
	switch status := kit.StatusIn(notice); {
	case r.Held() == schemas.CauseNone: // it came between turns
	case isInterruption(notice):
		r.Hold(schemas.CauseUserInterrupt, notice)
	case status != 0 && strings.Contains(notice, "Error: "):
		r.HoldError(status, notice)
	}
}
