package pi

import (
	"context"
	"strconv"
	"strings"
	"time"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

// reader translates one session file, with all its branches: an abandoned one's edits are still on disk.
type reader struct {
	kit.Stream
	home    history.Home
	header  header
	waiting []string // the calls of subagents in the background

	position    int
	isAbandoned bool      // the entry in hand is off the conversation's path
	withdrawn   string    // the first prompt of the abandoned entries in hand
	resultAt    time.Time // the time of the last message, if that is a tool's result
}

func (s source) read(ctx context.Context, stream kit.Stream, path string) {
	r := reader{Stream: stream, home: s.home}
	var abandoned map[int]int
	resumesAt := 0
	if r.Child == "" {
		r.Place(r.Session.Dir, history.GitPlace{})
		abandoned = abandonedIn(ctx, r.Thread)
	}
	r.Scan(ctx, path, func(entry jsonl.Value) {
		// An abandoned branch's prompts are withdrawn where the conversation goes on without them.
		resumesAt = max(resumesAt, abandoned[r.position])
		r.isAbandoned = r.position < resumesAt
		if !r.isAbandoned && r.withdrawn != "" {
			r.Rewind(r.withdrawn)
			r.withdrawn = ""
			r.resultAt = time.Time{}
		}
		r.entry(entry)
		r.position++
	})
	r.Finish()
}

// bookkeeping includes branch_summary, which retells entries that have just been read.
var bookkeeping = []string{
	"branch_summary", "context_edit", "label", "model_change", "session_info", "thinking_level_change", "title", "usage",
}

func (r *reader) entry(entry jsonl.Value) {
	kind := entry.Get("type")
	if kind.Is("session") {
		const newestVersion = 3
		r.header = headerOf(entry)
		r.NoteVersion(r.Session.Path, entry.Get("version"), newestVersion)
		if r.Child != "" {
			r.Place(r.header.dir, history.GitPlace{})
		}
		return
	}
	r.Advance(entry.Get("timestamp"))
	// A session that an extension starts afresh names a base too, but holds no entry that was copied from it.
	if r.header.base != "" && !r.At.IsZero() && r.At.Before(r.header.started) {
		if r.Child != "" {
			return // the parent's own, which have been read
		}
		r.Base(r.header.base)
	}
	switch extension := entry.Get("customType"); {
	case kind.Is("message"):
		r.message(entry.Get("message"))
	case kind.Is("compaction"):
		r.Compact(entry.Get("summary").Ends(history.MaxOutput))
	case extension.Is("subagent-notify"):
		r.subagentNews(history.TextOf(entry.Get("content")))
	case extension.Is("plan-mode"):
		// The list is emptied when the plan is done or the mode is switched, which takes back no step.
		if steps := stepsOf(entry.Get("data", "todos"), "completed"); len(steps) > 0 {
			r.Plan(steps)
		}
	case !kind.Is("custom") && !kind.Is("custom_message"):
		r.Unrecognized(kind, bookkeeping...)
	}
}

func (r *reader) message(message jsonl.Value) {
	switch role := message.Get("role"); string(role.Word()) {
	case "user":
		r.prompt(message)
	case "assistant":
		r.reply(message)
	case "toolResult":
		r.result(message)
	case "bashExecution":
		r.userCommand(message)
	default:
		r.Unrecognized(role, "system", "custom", "hookMessage") // what pi and its extensions tell the model
	}
}

// entryID names the entry in hand. Its own id will not do: version 1 has none.
func (r *reader) entryID() string { return "entry" + strconv.Itoa(r.position) }

func (r *reader) prompt(message jsonl.Value) {
	prompt := promptOf(message.Get("content"))
	prompt.ID = r.entryID()
	// What is typed during a call is recorded after its result, with the earlier time inside.
	if typedAt := kit.Millis(message.Get("timestamp")); !typedAt.IsZero() && typedAt.Before(r.resultAt) {
		prompt.Via = history.Queued
	}
	if r.Child != "" {
		prompt.Text = strings.TrimPrefix(prompt.Text, briefLabel)
	}
	if r.Prompt(prompt) && r.isAbandoned && r.withdrawn == "" {
		r.withdrawn = prompt.ID
	}
}

// typedPrefixes maps the tag of an expansion to what the user typed before its name.
var typedPrefixes = map[string]string{"skill": "/skill:", "file": "@"}

// promptOf gives back what was typed, where pi expanded /skill:name or @file. The expansion is the Body.
func promptOf(content jsonl.Value) history.Event {
	sorted := kit.SortUserText(history.TextOf(content), kit.Unmarked)
	var typed []string
	body := []string{sorted.Preamble}
	for words := sorted.Words; ; {
		block, rest, _ := kit.CutBlock(words)
		prefix := typedPrefixes[block.Tag]
		if prefix == "" || block.Attribute("name") == "" {
			said := strings.TrimSpace(strings.Join(append(typed, words), " "))
			return history.Event{Text: said, Body: kit.JoinLines(body...), Images: kit.ImagesIn(content)}
		}
		typed = append(typed, prefix+block.Attribute("name"))
		body = append(body, block.Inner)
		words = rest
	}
}

// userCommand reads "!command". With "!!" the user chose to keep it from models, and so do we.
func (r *reader) userCommand(message jsonl.Value) {
	if message.Get("excludeFromContext").Bool() {
		return
	}
	result := kit.WithCode(kit.Scalar(message.Get("exitCode")), history.CutOff)
	if message.Get("cancelled").Bool() {
		result = kit.WithStatus(history.CutOff)
	}
	result.Output = kit.OutputOf(message.Get("output"))
	r.UserCommand(r.entryID(), message.Get("command").Ends(history.MaxOutput), result)
}

func (r *reader) reply(message jsonl.Value) {
	r.resultAt = time.Time{}
	r.GoOn()
	stop := message.Get("stopReason")
	isComplete := !stop.Is("error") && !stop.Is("aborted")
	for block := range message.Get("content").Items() {
		switch string(block.Get("type").Word()) {
		case "text":
			r.Say(block.Get("text").Ends(history.MaxOutput))
		case "thinking":
			r.Inaccessible(history.Reasoning)
		case "toolCall":
			if isComplete { // pi runs no call of a broken reply
				r.call(callOf(block.Get("id").Text(), block.Get("name").Text(), block.Get("arguments")))
			}
		}
	}
	r.Usage(kit.Sum(message.Get("usage"), "input", "cacheRead", "cacheWrite"), 0)
	switch string(stop.Word()) {
	case "stop", "aborted", "error":
		r.HoldReason(stop.Text(), message.Get("errorMessage").Ends(maxError))
	case "length":
		r.Hold(schemas.CauseAPIError, "the reply was cut off at the model's output limit")
	}
}

const maxError = 4096
