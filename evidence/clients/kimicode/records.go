package kimicode

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

// reader translates one conversation: the thread's own, or a child's.
type reader struct {
	kit.Stream
	folder    string              // the agent's, with its tasks' outputs and its copies of files
	approvals map[string]approval // by call; each comes before its call
	steered   []history.Event     // typed during a turn, and not yet passed to the model
	opensTurn bool                // the next message is the one that the turn began with
	turn      int
	goal      string
	command   string // one that the user is running in shell mode
}

const (
	maxName    = 80
	maxMessage = 4096
)

func read(ctx context.Context, stream kit.Stream, log string) {
	if stream.Child != "" && stream.Children.Index(stream.Child) < 0 {
		return // it answers a side question, from a copy of the thread
	}
	r := reader{Stream: stream, folder: filepath.Dir(log), approvals: map[string]approval{}}
	r.Place(r.Session.Dir, history.GitPlace{})
	r.Base(stateOf(log).Get("forkedFrom").Text())
	r.Scan(ctx, log, r.record)
	r.Report.Logs = nil // the outputs of tasks are elsewhere
	for _, prompt := range r.steered {
		r.Prompt(prompt)
	}
	r.Finish()
}

// familyOf returns the "turn" of "turn.ended".
func familyOf(kind jsonl.Value) string {
	family, _, _ := strings.Cut(kind.Ends(maxName), ".")
	return family
}

// bookkeeping are the families of records that hold no more of the conversation than is read below.
var bookkeeping = strings.Fields(`agent auto_review changeNotifier config cron environment file_history forked full_compaction goal
	interruptionReminder llm mcp micro_compaction permission plan plan_mode plugin profile prompt subagent swarm_mode task tool_select tools tower_mode turn`)

func (r *reader) record(record jsonl.Value) {
	r.AdvanceMillis(record.Get("time"))
	switch kind := record.Get("type"); string(kind.Word()) {
	case "context.append_loop_event":
		r.loopEvent(record.Get("event"))
	case "usage.record":
		if usage := record.Get("usage"); record.Get("usageScope").Is("turn") {
			r.Usage(kit.Sum(usage, "inputOther", "inputCacheRead", "inputCacheCreation"), 0)
		}
	case "context.append_message":
		r.message(record.Get("message"))
	case "metadata":
		if record.Get("min_protocol_version").Exists() {
			r.MarksEnds()
		}
	case "turn.prompt":
		r.opensTurn = true
		r.turn = record.Get("turnId").Int()
	case "prompt.steered":
		r.steer(record)
	case "turn.ended":
		r.turnEnded(record)
	case "goal.create":
		r.goal = record.Get("objective").Ends(history.MaxOutput)
	case "context.apply_compaction":
		summary := record.Get("summary").Ends(history.MaxOutput)
		r.Compact(cmp.Or(history.Tagged(summary, "summary"), summary))
	case "context.undo":
		r.RewindTo(r.Standing - record.Get("count").Int())
	case "file_history.tracked":
		r.tracked(record.Get("path").Text(), record.Get("entry"))
	case "file_history.checkpoint":
		r.checkpoint(record)
	case "interaction.request":
		r.request(record.Get("toolCallId").Text(), record.Get("request"))
	case "interaction.resolved":
		if r.Held() == schemas.CauseAwaitingUser {
			r.GoOn()
		}
	case "permission.record_approval_result":
		answer := record.Get("result")
		r.approvals[record.Get("toolCallId").Text()] = approval{answer.Get("decision").Is("approved"), answer.Get("feedback").Ends(history.MaxOutput)}
	case "subagent.spawned":
		r.Children.Add(kit.Child{ID: record.Get("subagentId").Text(), Call: record.Get("parentToolCallId").Text(), Task: record.Get("description").Ends(maxMessage)})
	case "task.started":
		r.taskStarted(record.Get("info"))
	case "task.terminated":
		r.taskEnded(record.Get("info"))
	default:
		if !slices.Contains(bookkeeping, familyOf(kind)) {
			r.Unrecognized(kind, "context.undone", "context.clear")
		}
	}
}

func (r *reader) loopEvent(event jsonl.Value) {
	switch kind := event.Get("type"); string(kind.Word()) {
	case "tool.call":
		r.call(event.Get("toolCallId").Text(), event.Get("name").Text(), event)
	case "tool.result":
		r.result(event.Get("toolCallId").Text(), event.Get("result"))
	case "content.part":
		if part := event.Get("part"); part.Get("type").Is("think") {
			r.Inaccessible(history.Reasoning)
		} else {
			r.Reply(part.Get("text").Ends(history.MaxOutput))
		}
	default:
		r.Unrecognized(kind, "step.begin", "step.end")
	}
}

func (r *reader) message(message jsonl.Value) {
	content := message.Get("content")
	origin := message.Get("origin")
	switch kind := origin.Get("kind"); {
	case message.Get("role").Is("assistant"): // in a session that was imported
		r.Reply(history.TextOf(content))
	case !message.Get("role").Is("user"), kind.Is("injection"):
	case kind.Is("shell_command"):
		r.userCommand(history.TextOf(content), origin)
	case !kind.Exists(), kind.Is("user"), origin.Get("trigger").Is("user-slash"), r.Child != "":
		r.prompt(message.Get("id").Text(), content, origin)
	default:
		r.opensTurn = false // a notice, a hook or a schedule did
	}
}

func (r *reader) prompt(id string, content, origin jsonl.Value) {
	r.steered = slices.DeleteFunc(r.steered, func(prompt history.Event) bool { return prompt.ID == id })
	prompt := promptOf(id, content)
	if name := cmp.Or(origin.Get("skillName").Text(), origin.Get("commandName").Text()); name != "" {
		prompt = kit.AsTyped(prompt, strings.TrimSpace("/"+name+" "+kit.OneOf(origin, "skillArgs", "commandArgs").Text()))
	}
	if !r.opensTurn && r.Standing > 0 && r.Held() == "" {
		prompt.Via = history.Queued
	}
	prompt.IsGoal = r.goal != "" && prompt.Text == r.goal
	r.opensTurn = false
	r.Number(prompt)
}

// promptOf keeps the parts that the client added, which say where they are from, out of the user's words.
func promptOf(id string, content jsonl.Value) history.Event {
	prompt := history.Event{ID: id}
	for part := range content.Items() {
		switch said := part.Get("text").Ends(history.MaxOutput); {
		case part.Get("type").Is("image_url"):
			prompt.Images = append(prompt.Images, "")
		case part.Get("meta", "source").Is("skill activation"):
			prompt.Body = kit.JoinLines(prompt.Body, said)
		default:
			prompt.Text = kit.JoinLines(prompt.Text, kit.SortUserText(said, kit.Keyboard).Words)
		}
	}
	return prompt
}

func (r *reader) steer(record jsonl.Value) {
	const maxSteered = 64
	prompt := promptOf(record.Get("messageId").Text(), record.Get("content"))
	// Notices come this way too, each in a tag.
	if prompt.ID != "" && !strings.HasPrefix(prompt.Text, "<") && len(r.steered) < maxSteered {
		prompt.Via = history.Queued
		r.steered = append(r.steered, prompt)
	}
}

func (r *reader) userCommand(said string, origin jsonl.Value) {
	if origin.Get("phase").Is("input") {
		r.command = kit.Unescaped(history.Tagged(said, "bash-input"))
		return
	}
	status := history.Ended
	if origin.Get("isError").Bool() {
		status = history.Failed
	}
	printed := kit.JoinLines(history.Tagged(said, "bash-stdout"), history.Tagged(said, "bash-stderr"))
	r.UserCommand("", r.command, kit.WithText(status, kit.Unescaped(printed)))
}

func (r *reader) turnEnded(record jsonl.Value) {
	code := record.Get("error", "code").Ends(maxName)
	message := record.Get("error", "message").Ends(maxMessage)
	switch {
	case record.Get("stopReason").Is("prompt_only"): // a notice was filed, and the model was not asked
	case code == "context.overflow":
		r.Hold(schemas.CauseContextOverflow, message)
	case strings.HasPrefix(code, "provider."), strings.HasPrefix(code, "auth."):
		r.HoldError(record.Get("error", "details", "statusCode").Int(), message)
	default:
		r.HoldReason(record.Get("reason").Ends(maxName), message)
	}
}

// tracked takes a file as it was before a turn's first edit of it, unless it was too large to keep.
func (r *reader) tracked(path string, entry jsonl.Value) {
	// A subagent's edit is noted here too, and its own log may give it the same millisecond.
	before := history.Copy{Path: path, Before: true, At: r.At.Add(-time.Millisecond), Store: r.folder, File: entry.Get("key").Text()}
	before.Missing = entry.Get("key").IsNull() && !entry.Get("oversize").Bool()
	if before.File != "" || before.Missing {
		r.Snapshot(func() []history.Copy { return []history.Copy{before} })
	}
}

// checkpoint takes the files as a turn left them, unless the next may have changed them before they were copied.
func (r *reader) checkpoint(record jsonl.Value) {
	if !record.Get("phase").Is("end") || record.Get("turnId").Int() != r.turn {
		return
	}
	var kept []history.Copy
	for path, entry := range record.Get("entries").Fields() {
		if key := entry.Get("key"); key.Exists() {
			kept = append(kept, history.Copy{Path: path, Store: r.folder, File: key.Text()})
		}
	}
	r.Snapshot(func() []history.Copy { return kept })
}
