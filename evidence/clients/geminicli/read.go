package geminicli

import (
	"context"
	"hash/maphash"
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
	seed maphash.Seed
}

// stream translates one conversation: the thread's own, or a child's. The
// client writes a message again at each change, so the stream remembers, by a
// hash of the id, which of its pieces have been sent.
type stream struct {
	*reader
	kit.Stream
	messages map[uint64]progress
	calls    map[uint64]callProgress
	prompts  promptState
	turn     turnState
	draft    history.Draft
}

type progress struct {
	promptsBefore uint32
	said, counted bool
}

func (source) Read(ctx context.Context, session history.Session, emit func(*history.Event)) history.Report {
	if session.Expired {
		return promptLog.Read(ctx, session, emit)
	}
	r := &reader{Thread: kit.NewThread(emit), seed: maphash.MakeSeed()}
	own := r.newStream("")
	own.Place(session.Dir, history.GitPlace{})
	paths := append([]string{session.Path}, session.Parts...)
	slices.SortStableFunc(paths, func(a, b string) int { return strings.Compare(filepath.Base(a), filepath.Base(b)) })
	for _, path := range paths {
		r.scan(ctx, path, own.translate)
	}
	own.finish()
	r.readChildren(ctx, session)
	return r.Report
}

func (r *reader) newStream(child string) *stream {
	return &stream{
		reader:   r,
		Stream:   r.Stream(child),
		messages: map[uint64]progress{},
		calls:    map[uint64]callProgress{},
		prompts:  promptState{byText: map[uint64]uint32{}},
	}
}

func (r *reader) key(id jsonl.Value) uint64 { return maphash.Bytes(r.seed, id.Word()) }

func (r *reader) scan(ctx context.Context, path string, visit func(jsonl.Value)) {
	if head, _ := readHeader(path); head.isWhole {
		r.ScanList(ctx, path, "messages", visit)
	} else {
		r.Scan(ctx, path, visit)
	}
}

// translate never applies a removal: the client removes whatever it has
// summarised, and the goal, the plan and the edits are among it.
func (s *stream) translate(record jsonl.Value) {
	if record.Get("type").Exists() {
		s.message(record)
	} else if set := record.Get("$set"); set.Exists() {
		s.set(set)
	} else if patch := record.Get("$patch"); patch.Exists() {
		if len(patch.Get("removeIds").Raw()) > len("[]") {
			s.dropCopies()
		}
	} else if target := record.Get("$rewindTo"); target.Exists() {
		s.rewind(target)
	} else if !record.Get("sessionId").Exists() {
		history.AddOnce(&s.Report.Unrecognized, "a record without a type")
	}
}

func (s *stream) set(fields jsonl.Value) {
	if fields.Get("sessionId").Exists() {
		s.release()
		s.prompts.restarted = true
	}
	if list := fields.Get("messages"); list.Exists() {
		s.release()
		for message := range list.Items() {
			s.message(message)
		}
		s.dropCopies()
	}
}

func (s *stream) message(record jsonl.Value) {
	key := s.key(record.Get("id"))
	done, seen := s.messages[key]
	if !record.Get("id").IsString() {
		done = progress{}
		seen = false
	}
	kind := record.Get("type")
	if seen && !kind.Is("gemini") {
		return
	}
	if kind.Is("gemini") && !isSynthetic(record) {
		s.release()
	}
	if !seen {
		done.promptsBefore = s.prompts.count
	}
	switch string(kind.Word()) {
	case "gemini":
		s.reply(record, key, &done)
	case "user":
		s.user(record, key)
	case "info", "warning", "error":
		s.notice(record)
	default:
		s.Unrecognized(kind)
	}
	s.messages[key] = done
}

// advance moves the clock to a record's time. It never goes back, as a rewritten message's would.
func (s *stream) advance(record jsonl.Value) {
	if at := record.Get("timestamp").Time(); at.After(s.At) {
		s.At = at
	}
}

func (s *stream) finish() {
	s.release()
	s.closeTurn()
}
