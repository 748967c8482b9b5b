package claudecode

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

// reader holds what all the files of one thread share.
type reader struct {
	*kit.Thread
	root       string
	session    history.Session
	sidechains sidechains
	spawned    map[string]bool // the children whose records were found
}

// stream translates one conversation: the thread's own, or a child's.
type stream struct {
	*reader
	kit.Stream
	record       jsonl.Value // the conversation record in hand
	tokens       int
	failed       bool // the last reply was an API error
	needsSummary bool // a compaction waits for its summary
	prompts      promptState
	queue        queue
	calls        callState
	plans        planState
	delegations  kit.Delegations
}

func (s source) Read(ctx context.Context, session history.Session, emit func(*history.Event)) history.Report {
	if session.Expired {
		return promptLog.Read(ctx, session, emit)
	}
	r := &reader{Thread: kit.NewThread(emit), root: s.root, session: session, spawned: map[string]bool{}}
	own := r.newStream("")
	var seen uuidSet
	for _, path := range r.files(ctx) {
		clear(own.prompts.byParent)
		r.Scan(ctx, path, func(record jsonl.Value) {
			switch kind := record.Get("type"); {
			case kind.Is("progress"): // there are many, and they give no events
			case seen.isReplay(record):
			case record.Get("isSidechain").Bool() && own.Dir != "":
				r.sidechainOf(record).translate(kind, record)
			default:
				own.translate(kind, record)
			}
		})
	}
	own.finish()
	for _, child := range r.sidechains.streams {
		child.finish()
	}
	r.readChildren(ctx)
	return r.Report
}

func (r *reader) newStream(child string) *stream {
	return &stream{
		reader:  r,
		Stream:  r.Stream(child),
		prompts: promptState{byParent: map[string]string{}},
		calls:   callState{open: map[string]openCall{}, background: map[string]string{}},
		plans:   planState{items: map[string]bool{}},
	}
}

func (r *reader) addBase(id string) {
	if history.ValidID(id) {
		history.AddOnce(&r.Report.Bases, id)
	}
}

// folders lists where the session and its bases keep children and saved output.
func (r *reader) folders() []string {
	folders := []string{strings.TrimSuffix(r.session.Path, ".jsonl")}
	for _, base := range r.Report.Bases {
		folders = append(folders, filepath.Join(filepath.Dir(r.session.Path), base))
	}
	return folders
}

// bookkeeping are the types of records that say nothing of the work, the most frequent first.
var bookkeeping = strings.Fields(`progress last-prompt mode permission-mode ai-title
	api-request api-request-blob api-request-route api-request-shape agent-color agent-name agent-setting atis-latch
	continued-in cost-state custom-title declined-call pr-link relocated summary tag tools-used worktree-state`)

func (s *stream) translate(kind, record jsonl.Value) {
	switch string(kind.Word()) {
	case "assistant":
		s.enter(record)
		s.assistant()
	case "user":
		s.enter(record)
		s.user()
	case "system":
		s.enter(record)
		s.system()
	case "attachment":
		s.enter(record)
		s.attachment(record.Get("attachment"))
	case "queue-operation":
		s.queueOperation(record)
	case "file-history-snapshot", "file-history-delta":
		if s.Dir != "" {
			s.Send(history.Event{Kind: history.Snapshot, Copies: func() []history.Copy { return backupsIn(record, s.root, s.session.ID) }})
		}
	case "call-started":
		s.calls.announced = append(s.calls.announced[:0], record.Raw()...)
	default:
		if !slices.ContainsFunc(bookkeeping, kind.Is) {
			s.Unrecognized(kind)
		}
	}
}

// enter notes the time and place of a conversation record.
func (s *stream) enter(record jsonl.Value) {
	s.record = record
	s.Advance(record.Get("timestamp"))
	s.Follow(record.Get("cwd"), record.Get("gitBranch"))
}

func (s *stream) system() {
	switch string(s.record.Get("subtype").Word()) {
	case "turn_duration", "stop_hook_summary":
		s.CloseTurn()
	case "local_command":
		if text := s.record.Get("content").Text(); isCommand(text) {
			s.startCommand(text)
		}
	case "compact_boundary":
		s.settleCommand()
		s.closeCompaction("")
		s.needsSummary = true
		s.usage(s.record.Get("compactMetadata", "postTokens").Int())
	}
}

func (s *stream) attachment(attachment jsonl.Value) {
	switch string(attachment.Get("type").Word()) {
	case "queued_command":
		s.queuedCommand(attachment)
	case "teammate_mailbox":
		for message := range attachment.Get("messages").Items() {
			s.agentMessage(message.Get("from").Text(), message.Get("text").Ends(history.MaxOutput))
		}
	case "plan_file_reference":
		s.recallPlan(attachment.Get("planContent").Text(), attachment.Get("planFilePath").Text())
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
func (s *stream) closeCompaction(summary string) {
	if s.needsSummary || summary != "" {
		s.needsSummary = false
		s.Send(history.Event{Kind: history.Compaction, Text: kit.WithoutLines(summary, summaryRemarks)})
	}
}

func (s *stream) finish() {
	s.settleCommand()
	s.closeCompaction("")
	s.CloseTurn()
	if announced, err := jsonl.Parse(s.calls.announced); err == nil {
		s.call(announced.Get("toolUseId").Text(), announced)
	}
	s.drainQueue()
}
