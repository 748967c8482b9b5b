package codex

import (
	"context"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

// reader holds what all the files of one thread share.
type reader struct {
	*kit.Thread
	files   func() []rollout
	visited map[string]bool
}

// stream translates one conversation: the thread's own, or a child's.
type stream struct {
	*reader
	kit.Stream
	paginated   bool   // commands and edits have items of their own
	shell       string // the one that commands run in, unless they name another
	proposed    string // the text of the last Proposal
	prompts     promptState
	goal        goalState
	review      reviewState
	turn        turnState
	calls       callState
	delegations kit.Delegations
}

func (s source) Read(ctx context.Context, session history.Session, emit func(*history.Event)) history.Report {
	if session.Expired {
		return promptLog.Read(ctx, session, emit)
	}
	r := &reader{Thread: kit.NewThread(emit), visited: map[string]bool{}}
	r.files = sync.OnceValue(func() []rollout { return s.holding(session.Path).rollouts(&history.Listing{}) })
	r.readStream(ctx, r.newStream(""), session.Path)
	for child := range r.Children.All() {
		if path, ok := r.newest(func(file rollout) bool { return file.thread == child.ID }); ok {
			own := r.newStream(child.ID)
			own.Spawn(child)
			r.readStream(ctx, own, path)
		}
	}
	return r.Report
}

// holding returns the source whose folder a rollout lies in, which for a file named by hand need not be s.
func (s source) holding(path string) source {
	for _, folder := range []string{"sessions", "archived_sessions"} {
		if at := strings.LastIndex(filepath.ToSlash(path), "/"+folder+"/"); at >= 0 {
			return source{path[:at]}
		}
	}
	return s
}

func (r *reader) newest(matches func(rollout) bool) (string, bool) {
	for _, file := range slices.Backward(r.files()) {
		if matches(file) {
			return file.path, true
		}
	}
	return "", false
}

func (r *reader) newStream(child string) *stream { return &stream{reader: r, Stream: r.Stream(child)} }

func (r *reader) readStream(ctx context.Context, s *stream, path string) {
	s.readFile(ctx, path, heir{cut: math.MaxInt})
	s.releasePrompt()
	s.sayFindings()
	s.closeUnmarkedTurn()
}

// heir is a rollout that builds on another.
type heir struct {
	thread string
	cut    int // the first ordinal that it does not inherit
}

// readFile reads a rollout after its base. If its heir is the same thread, the records
// past the cut were rewound: they are read for their edits and then withdrawn.
func (s *stream) readFile(ctx context.Context, path string, next heir) {
	if s.visited[path] {
		return
	}
	s.visited[path] = true
	meta, _ := readMeta(ctx, path)
	if !meta.isChild {
		s.readBase(ctx, path, meta)
	}
	s.paginated = meta.paginated
	needsOrdinals := next.cut != math.MaxInt || meta.ownStart > 0
	kept := math.MaxInt
	problems := jsonl.ScanFile(ctx, path, func(record jsonl.Record) bool {
		if needsOrdinals {
			switch ordinal := record.Get("ordinal").Int(); {
			case ordinal >= next.cut && next.thread != meta.id:
				return false
			case ordinal >= next.cut:
				kept = min(kept, len(s.prompts.openers))
			case ordinal < meta.ownStart && record.Offset > 0:
				return true
			}
		}
		s.translate(record.Value, meta.id)
		return true
	})
	s.Report.Problems = append(s.Report.Problems, problems...)
	s.rewindTo(kept)
}

func (s *stream) readBase(ctx context.Context, path string, meta meta) {
	if meta.forkedFrom != "" {
		history.AddOnce(&s.Report.Bases, meta.forkedFrom)
	}
	if meta.base == "" {
		return
	}
	if base, found := s.newest(func(file rollout) bool { return file.own == meta.base }); found {
		s.readFile(ctx, base, heir{thread: meta.id, cut: meta.baseEnd})
	} else {
		s.Report.Problems = append(s.Report.Problems, path+": the rollout that holds its earlier turns is missing")
	}
}

func (s *stream) translate(record jsonl.Value, thread string) {
	if s.prompts.held != nil && !isContext(record) {
		s.releasePrompt()
	}
	payload := record.Get("payload")
	s.Advance(record.Get("timestamp"))
	switch string(record.Get("type").Word()) {
	case "response_item":
		s.responseItem(payload)
	case "event_msg":
		s.eventMessage(payload)
	case "session_meta":
		if id := payload.Get("id").Text(); id == thread {
			s.prompts.entry = entryOf(payload.Get("originator").Text())
			s.place(payload.Get("cwd").Text(), payload.Get("git"))
		} else if s.Child == "" {
			history.AddOnce(&s.Report.Bases, id)
		}
	case "turn_context":
		s.place(payload.Get("cwd").Text(), jsonl.Value{})
	case "token_usage_record":
		s.usage(history.Event{Tokens: payload.Get("usage", "input_tokens").Int()})
	case "compacted":
		s.compacted(payload.Get("message").Ends(history.MaxOutput))
	case "world_state", "inter_agent_communication_metadata":
	default:
		s.bareRecord(record)
	}
}

// bareRecord reads release 0.29, whose lines have no envelope and no time of their own.
func (s *stream) bareRecord(record jsonl.Value) {
	switch {
	case isBareHeader(record):
		s.place("", record.Get("git"))
		s.At = time.Time{}
	case record.Get("payload").Exists():
		s.Unrecognized(record.Get("type"))
	case record.Get("role").Is("user"):
		text := strings.TrimSpace(history.TextOf(record.Get("content")))
		if strings.HasPrefix(text, "<environment_context>") {
			s.place(history.Tagged(text, "cwd"), jsonl.Value{})
		} else if !strings.HasPrefix(text, "# AGENTS.md instructions") {
			s.userMessage(text, hasImage(record.Get("content")))
		}
	case record.Get("type").Exists():
		s.responseItem(record)
	}
}

func (s *stream) place(dir string, git jsonl.Value) {
	if dir != s.Dir || git.Exists() {
		s.Place(dir, history.GitPlace{
			Branch: git.Get("branch").Text(),
			Commit: git.Get("commit_hash").Text(),
			Remote: git.Get("repository_url").Text(),
		})
	}
}
