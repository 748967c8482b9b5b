package geminicli

import (
	"context"
	"encoding/json"
	"errors"
	"hash/maphash"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/internal/jsonl"
	"mcp-recover/evidence/internal/textfile"
)

// reader holds what all the files of one thread share.
type reader struct {
	emit        func(*history.Event)
	event       history.Event // reused, to spare an allocation per event
	report      history.Report
	seed        maphash.Seed
	delegations []delegation
}

// stream translates one conversation: the thread's own, or a child's. The
// client writes a message again at each change, so the stream remembers, by a
// hash of the id, which of its pieces have been sent.
type stream struct {
	*reader
	child    string
	at       time.Time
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
	r := &reader{emit: emit, seed: maphash.MakeSeed()}
	own := r.newStream("")
	own.send(history.Event{Kind: history.Place, Dir: session.Dir})
	if session.Expired {
		own.readExpired(session)
		return r.report
	}
	paths := append([]string{session.Path}, session.Parts...)
	slices.SortStableFunc(paths, func(a, b string) int { return strings.Compare(filepath.Base(a), filepath.Base(b)) })
	for _, path := range paths {
		r.scan(ctx, path, own.translate)
	}
	own.finish()
	r.readChildren(ctx, session)
	return r.report
}

func (r *reader) newStream(child string) *stream {
	return &stream{
		reader: r, child: child, messages: map[uint64]progress{}, calls: map[uint64]callProgress{},
		prompts: promptState{byText: map[uint64]uint32{}},
	}
}

func (r *reader) key(id jsonl.Value) uint64 { return maphash.Bytes(r.seed, id.Word()) }

func (r *reader) scan(ctx context.Context, path string, visit func(jsonl.Value)) {
	if head, _ := readHeader(path); head.isWhole {
		if err := scanWhole(ctx, path, visit); err != nil {
			r.report.Problems = append(r.report.Problems, path+": only its start could be read: "+textfile.Reason(err))
		}
		return
	}
	r.report.Problems = append(r.report.Problems, jsonl.ScanFile(ctx, path, func(record jsonl.Record) bool {
		visit(record.Value)
		return true
	})...)
}

var errDamaged = errors.New("the rest is damaged or over the size limit")

// scanWhole streams the messages of the older layout, one in memory at a time.
func scanWhole(ctx context.Context, path string, visit func(jsonl.Value)) error {
	const maxMessage = 64 << 20
	file, _, err := textfile.OpenRegular(path)
	if err != nil {
		return err
	}
	defer file.Close()
	input := &io.LimitedReader{R: file, N: maxMessage}
	decoder := json.NewDecoder(input)
	for token := json.Token(nil); token != json.Delim('['); {
		if token, err = decoder.Token(); err != nil {
			return errDamaged
		}
	}
	for raw := json.RawMessage(nil); ctx.Err() == nil; input.N = maxMessage {
		if !decoder.More() {
			if _, err := decoder.Token(); err != nil {
				return errDamaged
			}
			return nil
		}
		if decoder.Decode(&raw) != nil {
			return errDamaged
		}
		message, _ := jsonl.Parse(raw)
		visit(message)
	}
	return ctx.Err()
}

func (s *stream) send(event history.Event) {
	s.event = event
	s.event.At, s.event.Child = s.at, s.child
	s.emit(&s.event)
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
		history.AddOnce(&s.report.Unrecognized, "a record without a type")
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
		done, seen = progress{}, false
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
		history.AddOnce(&s.report.Unrecognized, kind.Ends(80))
	}
	s.messages[key] = done
}

// advance moves the clock to a record's time. It never goes back, as a rewritten message's would.
func (s *stream) advance(record jsonl.Value) {
	if at := record.Get("timestamp").Time(); at.After(s.at) {
		s.at = at
	}
}

func (s *stream) finish() {
	s.release()
	s.closeTurn()
}
