package grok

import (
	"cmp"
	"context"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
)

// reader translates one conversation: the thread's own, or a child's.
type reader struct {
	kit.Stream
	folder  string        // the session's
	chunks  history.Event // a Prompt or a Message that the next record may add to
	refusal bool          // the last call was refused, so what the user says next is the reason
	failure string        // why the last request to the model failed
	command string        // one that the user ran in shell mode, until its turn ends
}

const (
	maxName    = 80
	maxMessage = 4096
)

func read(ctx context.Context, stream kit.Stream, log string) {
	r := reader{Stream: stream, folder: filepath.Dir(log)}
	summary := summaryOf(log)
	if r.Child == "" {
		r.Base(summary.Get("parent_session_id").Text())
		r.Place(r.Session.Dir, history.GitPlace{
			Branch: summary.Get("head_branch").Text(),
			Commit: summary.Get("head_commit").Text(),
			Remote: kit.First(summary.Get("git_remotes")).Text(),
		})
	} else {
		r.Place(cmp.Or(summary.Get("info", "cwd").Text(), r.Session.Dir), history.GitPlace{})
	}
	r.Scan(ctx, log, r.record)
	r.Report.Logs = nil // they hold messages in pieces
	r.flush()
	if last := len(r.Open) - 1; last >= 0 && r.Open[last].Name == exitPlanMode {
		plan, _ := files.Read(r.folder, "plan.md")
		r.Propose(plan.Text)
	}
	if r.Child == "" && !r.At.IsZero() {
		r.Snapshot(func() []history.Copy { return r.copies(ctx) })
	}
	r.Finish()
}

// timeOf prefers the agent's own time, which a fork keeps.
func timeOf(record jsonl.Value) time.Time {
	if at := kit.Millis(record.Get("params", "_meta", "agentTimestampMs")); !at.IsZero() || !record.Get("timestamp").Exists() {
		return at
	}
	return time.Unix(int64(record.Get("timestamp").Int()), 0)
}

// bookkeeping begins the names of the updates that hold no more of the conversation than is read below.
var bookkeeping = strings.Fields(`auto_ available_commands background_tasks config_option current_mode diff_review feedback goal hook image last_turn memory
	model monitor plan plugin relay scheduled_task session_ subagent_progress subagent_spawned tool_call_delta usage workflow`)

func isBookkeeping(kind jsonl.Value) bool { return kit.HasAnyPrefix(string(kind.Word()), bookkeeping) }

func (r *reader) record(record jsonl.Value) {
	update := record.Get("params", "update")
	kind := update.Get("sessionUpdate")
	if isBookkeeping(kind) {
		return
	}
	switch string(kind.Word()) {
	case "user_message_chunk":
		r.userChunk(update)
	case "agent_message_chunk":
		r.addChunk(history.Event{Kind: history.Message, Text: update.Get("content", "text").Ends(history.MaxOutput)})
	default:
		r.flush()
	}
	r.AdvanceTo(timeOf(record))
	switch string(kind.Word()) {
	case "tool_call":
		r.Usage(record.Get("params", "_meta", "totalTokens").Int(), 0)
		r.call(update)
	case "tool_call_update":
		r.result(update)
	case "agent_thought_chunk":
		r.Inaccessible(history.Reasoning)
	case "retry_state": // it may be written before the records that came earlier
		r.failure = cmp.Or(update.Get("reason").Ends(maxMessage), update.Get("message").Ends(maxMessage))
	case "turn_completed":
		r.turnCompleted(update, record.Get("params", "_meta", "cancelTrigger"))
	case "compaction_checkpoint":
		r.Compact(r.summaryIn(update.Get("checkpoint_file").Text()))
	case "rewind_marker":
		r.Rewind(strconv.Itoa(update.Get("target_prompt_index").Int()))
	case "task_backgrounded":
		r.taskStarted(update)
	case "task_completed":
		task := update.Get("task_snapshot")
		r.LateResult(task.Get("task_id").Text(), kit.Printing(endingOf(task), task.Get("output").Ends(history.MaxOutput)))
	case "subagent_finished": // no effect for one in the foreground, whose id becomes known with its call's result
		report := cmp.Or(update.Get("output").Ends(history.MaxOutput), update.Get("error").Ends(maxMessage))
		r.EndTask(kit.TaskEnd{Task: update.Get("subagent_id").Text(), Status: update.Get("status").Text(), Output: report})
	default:
		r.Unrecognized(kind, "user_message_chunk", "agent_message_chunk")
	}
}

func (r *reader) userChunk(update jsonl.Value) {
	content := update.Get("content")
	if update.Get("_meta", "hideFromScrollback").Bool() || content.Get("_meta", "bash_command").Exists() {
		return
	}
	prompt := history.Event{Kind: history.Prompt, Text: content.Get("text").Ends(history.MaxOutput)}
	prompt = kit.AsTyped(prompt, content.Get("_meta", "displayText").Ends(history.MaxOutput))
	if content.Get("type").Is("image") {
		prompt.Images = []string{""}
	}
	switch index := update.Get("_meta", "promptIndex"); {
	case index.Exists():
		prompt.ID = strconv.Itoa(index.Int())
	case r.refusal:
		prompt.Via = history.Answered
	case !r.At.IsZero() && r.Held() == "":
		prompt.Via = history.Queued
	}
	if r.chunks.Kind != history.Prompt || prompt.Text != r.chunks.Text || prompt.ID != r.chunks.ID { // a reason is written twice
		r.addChunk(prompt)
	}
}

func (r *reader) addChunk(chunk history.Event) {
	if chunk.Kind != r.chunks.Kind || chunk.ID != r.chunks.ID || len(r.chunks.Text) > history.MaxOutput/2 {
		r.flush()
		r.chunks = chunk
		return
	}
	if chunk.Kind == history.Prompt {
		chunk.Text = "\n" + chunk.Text
	}
	r.chunks.Text += chunk.Text
	r.chunks.Images = append(r.chunks.Images, chunk.Images...)
}

func (r *reader) flush() {
	switch whole := r.chunks; {
	case whole.Kind == history.Message:
		r.Reply(whole.Text)
	case whole.Kind != history.Prompt:
		return
	case whole.Via == history.Answered:
		r.Answer(whole.Text)
	default:
		whole.Text = kit.SortUserText(whole.Text, kit.Keyboard).Words
		r.Prompt(whole)
	}
	r.chunks = history.Event{}
	r.refusal = false
}

func (r *reader) turnCompleted(update, trigger jsonl.Value) {
	r.CloseCalls(history.CutOff)
	if r.command == "" && !trigger.Is("send_now") { // else the model was not asked, or the user's next prompt could not wait
		r.HoldReason(update.Get("stop_reason").Ends(maxName), cmp.Or(update.Get("agent_result").Ends(maxMessage), r.failure))
	}
	r.command = ""
	r.failure = ""
	r.refusal = false
}

func (r *reader) summaryIn(checkpoint string) (summary string) {
	for message := range kit.ReadJSON(r.folder, checkpoint).Get("compacted_history").Items() {
		if message.Get("synthetic_reason").Is("compaction_meta") {
			_, after, _ := strings.Cut(history.TextOf(message.Get("content")), "\nSummary:\n")
			summary = cmp.Or(strings.TrimSpace(after), summary)
		}
	}
	return summary
}

// copies returns the files as each turn found them and left them.
func (r *reader) copies(ctx context.Context) (kept []history.Copy) {
	path, err := files.Confine(r.folder, "rewind_points.jsonl")
	if err != nil {
		return nil
	}
	_, _ = jsonl.ScanFile(ctx, path, func(point jsonl.Record) bool {
		for _, seen := range point.Get("file_snapshots").Fields() {
			before := copyOf(seen)
			before.Before = true
			before.At = before.At.Add(-time.Millisecond) // the edit's own time is cut to milliseconds
			kept = append(kept, before)
		}
		for _, seen := range point.Get("after_snapshots").Fields() {
			if after := copyOf(seen); !after.Missing { // it may only have been unreadable
				kept = append(kept, after)
			}
		}
		return true
	})
	return kept
}

func copyOf(seen jsonl.Value) history.Copy {
	kept := history.Copy{Path: seen.Get("path").Text(), At: seen.Get("captured_at").Time(), Missing: !seen.Get("content").Exists()}
	if content := seen.Get("content").Text(); !kept.Missing {
		kept.Text = func() string { return content }
	}
	return kept
}
