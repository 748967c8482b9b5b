package claudecode

import (
	"context"
	"net/http"
	"path/filepath"
	"strconv"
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
	root   string
	record jsonl.Value // the conversation record in hand
	tokens int

	// Every Result has the same two functions, which read the content of the one in hand.
	content jsonl.Value
	output  func() string
	copies  func() []history.Copy

	failed       bool // the last reply was an API error
	needsSummary bool // a compaction waits for its summary
	needsBrief   bool // it is a child's, before the first message
	// These say whether the replies that make a call have a stop_reason.
	hasStopReasons, lacksStopReasons bool

	announced []byte            // a call-started record whose assistant record has not come
	byParent  map[string]string // a prompt's parent → its own uuid
	command   *command          // a slash command whose instructions may follow
	queue     queue
	plans     planState
}

func newReader(stream kit.Stream, root string) *reader {
	r := &reader{Stream: stream, root: root, needsBrief: stream.Child != ""}
	r.plans.items = map[string]bool{}
	r.output = func() string { return r.withSavedOutput(history.TextOf(r.content)) }
	r.copies = func() []history.Copy { return copiesIn(r.record.Get("toolUseResult")) }
	return r
}

func (s source) translate(ctx context.Context, thread *kit.Thread) {
	root := s.root
	if folder := desktopFolder(thread.Session.Path); folder != "" {
		root = filepath.Join(folder, ".claude")
		leaveDesktop(thread)
	}
	thread.Preview = preview
	own := newReader(thread.Stream(""), root)
	inline := sidechains{byTip: map[string]*reader{}}
	var seen kit.Seen // a compaction or a resume can write earlier records again
	for _, path := range own.transcripts(ctx) {
		clear(own.byParent)
		thread.ScanWhile(ctx, path, func(record jsonl.Record) bool {
			switch {
			case record.Get("type").Is("progress"): // there are many, and they give no events
			case seen.Repeats(record.Get("uuid")):
			case record.Get("isSidechain").Bool() && own.Dir != "":
				inline.readerOf(own, record.Value).translate(record)
			default:
				own.translate(record)
			}
			return true
		})
	}
	if own.hasStopReasons && !own.lacksStopReasons {
		own.MarksEnds()
	}
	own.finish()
	for _, r := range inline.readers {
		r.finish()
	}
	for child := range thread.Subagents(ctx) {
		r := newReader(thread.ChildStream(child), root)
		thread.ScanWhile(ctx, child.Path, r.translate)
		if kit.ReadBeside(child.Path, ".meta.json").Get("finished").Bool() && !r.failed {
			r.Hold(schemas.CauseNone, "")
		}
		r.finish()
	}
}

// sidechains are the children that release 1.0 wrote into the parent's file.
type sidechains struct {
	readers []*reader
	byTip   map[string]*reader // a child's latest uuid → the child
}

func (c *sidechains) readerOf(own *reader, record jsonl.Value) *reader {
	parent := record.Get("parentUuid").Text()
	child := c.byTip[parent]
	switch {
	case child != nil:
		delete(c.byTip, parent)
	case parent == "" || len(c.readers) == 0:
		child = newReader(own.ChildStream(kit.Child{ID: "sidechain" + strconv.Itoa(len(c.readers)+1)}), own.root)
		c.readers = append(c.readers, child)
	default:
		child = c.readers[len(c.readers)-1]
	}
	c.byTip[record.Get("uuid").Text()] = child
	return child
}

// bookkeeping are the types of records that say nothing of the work, the most frequent first.
var bookkeeping = strings.Fields(`progress last-prompt mode permission-mode ai-title
	api-request api-request-blob api-request-route api-request-shape agent-color agent-name agent-setting atis-latch
	bridge-session continued-in cost-state custom-title declined-call pr-link relocated summary tag tools-used worktree-state`)

func (r *reader) translate(line jsonl.Record) bool {
	record := line.Value
	switch kind := record.Get("type"); string(kind.Word()) {
	case "assistant":
		r.enter(record)
		r.assistant()
	case "user":
		r.enter(record)
		r.user()
	case "system":
		r.enter(record)
		r.system()
	case "attachment":
		r.enter(record)
		r.attachment(record.Get("attachment"))
	case "queue-operation":
		r.queueOperation(record)
	case "file-history-snapshot", "file-history-delta":
		if r.Dir != "" {
			r.Snapshot(func() []history.Copy { return backupsIn(record, r.root, r.Session.ID) })
		}
	case "call-started":
		r.announced = append(r.announced[:0], line.Raw()...)
	default:
		r.Unrecognized(kind, bookkeeping...)
	}
	return true
}

// enter notes the time and place of a conversation record.
func (r *reader) enter(record jsonl.Value) {
	r.record = record
	r.Advance(record.Get("timestamp"))
	r.Follow(record.Get("cwd"), record.Get("gitBranch"))
}

func (r *reader) system() {
	switch string(r.record.Get("subtype").Word()) {
	case "turn_duration", "stop_hook_summary":
		r.MarksEnds()
		r.CloseTurn()
	case "local_command":
		if text := r.record.Get("content").Text(); isCommand(text) {
			r.startCommand(text)
		}
	case "compact_boundary":
		r.settleCommand()
		r.closeCompaction("")
		r.needsSummary = true
		r.usage(r.record.Get("compactMetadata", "postTokens").Int())
	}
}

func (r *reader) attachment(attachment jsonl.Value) {
	switch string(attachment.Get("type").Word()) {
	case "queued_command":
		r.queuedCommand(attachment)
	case "teammate_mailbox":
		for message := range attachment.Get("messages").Items() {
			r.agentMessage(message.Get("from").Text(), message.Get("text").Ends(history.MaxOutput))
		}
	case "edited_text_file":
		r.Snapshot(func() []history.Copy { return excerptsIn(attachment) })
	case "plan_file_reference": // a copy that the client attaches after a compaction
		if r.plans.proposed == "" {
			r.submitPlan(attachment.Get("planContent").Text(), attachment.Get("planFilePath").Text())
		}
	}
}

// summaryRemarks begin the lines that the client puts around a compaction's summary.
var summaryRemarks = []string{
	"This session is being continued from a previous conversation",
	"If you need specific details from before compaction",
	"Please continue the conversation from where we left",
	"Continue the conversation from where it left off",
}

// closeCompaction reports a boundary once its summary, which comes later, is known.
func (r *reader) closeCompaction(summary string) {
	if r.needsSummary || summary != "" {
		r.needsSummary = false
		r.Compact(kit.WithoutLines(summary, summaryRemarks))
	}
}

func (r *reader) finish() {
	r.settleCommand()
	r.closeCompaction("")
	if announced, err := jsonl.Parse(r.announced); err == nil {
		r.call(announced.Get("toolUseId").Text(), announced)
	}
	r.Finish()
	r.drainQueue()
}

func (r *reader) assistant() {
	message := r.record.Get("message")
	r.settleCommand()
	r.deliverRemoved()
	r.queue.dequeued = nil
	if r.record.Get("isApiErrorMessage").Bool() {
		r.apiError(history.TextOf(message.Get("content")))
		return
	}
	if message.Get("model").Is("<synthetic>") {
		return
	}
	r.closeCompaction("")
	r.failed = false
	if base := r.record.Get("requestSessionId"); base.IsString() && !base.Is(r.Session.ID) {
		r.Base(base.Text()) // a fork copied this record
	}
	r.usage(kit.Sum(message.Get("usage"), "input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"))
	content := message.Get("content")
	stop := message.Get("stop_reason")
	r.say(content, stop)
	for block := range content.Items() {
		switch string(block.Get("type").Word()) {
		case "text":
			r.say(block.Get("text"), stop)
		case "tool_use":
			r.announced = r.announced[:0]
			r.hasStopReasons = r.hasStopReasons || stop.Exists()
			r.lacksStopReasons = r.lacksStopReasons || !stop.Exists()
			r.call(block.Get("id").Text(), block)
		case "thinking", "redacted_thinking":
			r.GoOn()
			r.Inaccessible(history.Reasoning)
		}
	}
}

// say takes the agent's text for the end of its turn, unless more follows.
// stop_reason alone cannot tell: many releases leave it null.
func (r *reader) say(said, stop jsonl.Value) {
	switch {
	case !r.Reply(said.Ends(history.MaxOutput)):
	case stop.Is("tool_use"):
		r.GoOn()
	case stop.Is("end_turn"):
		r.Hold(schemas.CauseNone, "")
	}
}

func (r *reader) usage(tokens int) {
	if tokens > 0 && tokens != r.tokens {
		r.tokens = tokens
		r.Usage(tokens, 0)
	}
}

func (r *reader) apiError(text string) {
	end := history.Event{Cause: causeOf(r.record, text), Text: text}
	if seconds := r.record.Get("quotaLimits", "resetsAt").Int(); seconds > 0 && end.Cause == schemas.CauseUsageLimit {
		end.Limit = history.Limit{Percent: 100, ResetsAt: time.Unix(int64(seconds), 0)}
	}
	r.failed = true
	r.queue.delivered = nil
	r.EndTurnWith(end)
}

func causeOf(record jsonl.Value, text string) schemas.Cause {
	switch string(record.Get("apiError").Word()) {
	case "prompt_too_long":
		return schemas.CauseContextOverflow
	case "usage_limit_reached":
		return schemas.CauseUsageLimit
	}
	switch string(record.Get("error").Word()) {
	case "rate_limit":
		return history.CauseOfError(http.StatusTooManyRequests, text)
	case "billing_error":
		return schemas.CauseUsageLimit
	}
	cause := history.CauseOfError(0, text)
	// These words serve releases that record no error code.
	if cause == schemas.CauseAPIError && kit.HasAny(strings.ToLower(text), "limit reached", "hit your", "out of extra usage") {
		return schemas.CauseUsageLimit
	}
	return cause
}
