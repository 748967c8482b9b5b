package claudecode

import (
	"context"
	"hash/maphash"
	"path/filepath"
	"slices"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/internal/jsonl"
	"mcp-recover/evidence/internal/sourcekit"
)

// reader holds what all the files of one thread share.
type reader struct {
	*sourcekit.Thread
	root       string
	session    history.Session
	sidechains sidechains
}

// stream translates one conversation: the thread's own, or a child's.
type stream struct {
	*reader
	sourcekit.Stream
	record  jsonl.Value
	tokens  int
	failed  bool // the last record was an API error
	prompts promptState
	calls   callState
}

func (s source) Read(ctx context.Context, session history.Session, emit func(*history.Event)) history.Report {
	if session.Expired {
		return promptLog.Read(ctx, session, emit)
	}
	r := &reader{Thread: sourcekit.NewThread(emit), root: s.root, session: session}
	own := r.newStream("")
	isCopy := copyDetector(len(session.Parts) > 0)
	for _, path := range append([]string{session.Path}, session.Parts...) {
		clear(own.prompts.byParent)
		r.Scan(ctx, path, func(record jsonl.Value) {
			if isCopy(record) {
				return
			}
			if record.Get("isSidechain").Bool() && own.Dir != "" {
				r.sidechainOf(record).translate(record)
			} else {
				own.translate(record)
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

// copyDetector recognises a record that an earlier file of the session already had.
func copyDetector(severalFiles bool) func(jsonl.Value) bool {
	seed, seen := maphash.MakeSeed(), map[uint64]bool{}
	return func(record jsonl.Value) bool {
		if !severalFiles || !record.Get("uuid").IsString() {
			return false
		}
		key := maphash.Bytes(seed, record.Get("uuid").Word())
		was := seen[key]
		seen[key] = true
		return was
	}
}

func (r *reader) newStream(child string) *stream {
	return &stream{
		reader: r, Stream: r.Stream(child),
		prompts: promptState{byParent: map[string]string{}},
		calls:   callState{open: map[string]openCall{}, background: map[string]string{}, tasks: map[string]bool{}},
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

var bookkeeping = []string{
	"agent-name", "ai-title", "api-request", "api-request-blob", "api-request-route", "api-request-shape", "atis-latch",
	"cost-state", "custom-title", "declined-call", "file-history-delta", "file-history-snapshot", "last-prompt", "mode",
	"permission-mode", "progress", "summary", "tools-used",
}

func (s *stream) translate(record jsonl.Value) {
	kind := record.Get("type")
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
	case "call-started":
		s.calls.announced = slices.Clone(record.Raw())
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
	case "compact_boundary":
		s.closeCompaction("")
		s.prompts.compacted = true
		if tokens := s.record.Get("compactMetadata", "postTokens").Int(); tokens > 0 {
			s.usage(tokens)
		}
	}
}

// closeCompaction reports a boundary once its summary, which comes later, is known.
func (s *stream) closeCompaction(summary string) {
	if s.prompts.compacted || summary != "" {
		s.prompts.compacted = false
		s.Send(history.Event{Kind: history.Compaction, Text: summary})
	}
}

func (s *stream) finish() {
	s.closeCompaction("")
	s.CloseTurn()
	if announced, err := jsonl.Parse(s.calls.announced); err == nil {
		s.call(announced.Get("toolUseId").Text(), announced)
	}
	for len(s.prompts.queue) > 0 {
		s.deliver(s.dequeue())
	}
}
