package cline

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

// sessionStream translates one messages file: the session's own, or a child's.
type sessionStream struct {
	*reader
	kit.Stream
	calls      map[string]sdkCall // those without a result, by id
	inTurn     bool
	aborted    bool      // the last call was aborted, and the agent has said nothing since
	lastResult time.Time // zero unless the last message held results
}

func (r *reader) newSessionStream(child string) *sessionStream {
	return &sessionStream{reader: r, Stream: r.Stream(child), calls: map[string]sdkCall{}}
}

func (r *reader) readSession(session history.Session) {
	own := manifestBeside(session.Path, session.ID)
	if own.forkedFrom != "" {
		r.Report.Bases = []string{own.forkedFrom}
	}
	s := r.newSessionStream("")
	s.Place(session.Dir, history.GitPlace{Branch: own.branch})
	if err := s.readOwn(session, own); err != nil {
		r.Problem(session.Path, err)
	}
	for _, path := range session.Parts {
		if err := r.readSubagent(path); err != nil {
			r.Problem(path, err)
		}
	}
}

func (s *sessionStream) readOwn(session history.Session, own manifest) error {
	folder := filepath.Dir(session.Path)
	messages, err := s.openSettled(s.ctx, folder, session.Path, "messages")
	if err != nil {
		return err
	}
	defer messages.close()
	summary, summarised := s.readCompaction(folder, session.ID)
	count := 0
	for message := range messages.All {
		s.message(message)
		count++
		if count == summarised {
			s.compaction(summary)
		}
	}
	if err := messages.Err(); err != nil {
		return err
	}
	if count < summarised {
		s.compaction(summary)
	}
	// Leaving the client after a finished turn also counts as "cancelled".
	s.aborted = s.aborted || own.status == statusCancelled && s.inTurn
	s.closeTurn()
	return nil
}

// readCompaction returns the latest summary, and how many messages came before it: 0 if there is none.
func (r *reader) readCompaction(folder, id string) (summary string, summarised int) {
	path := filepath.Join(folder, id+compactionSuffix)
	compacted, err := openDocument(r.ctx, folder, path, "messages")
	if err != nil {
		if !errors.Is(err, fs.ErrNotExist) {
			r.Problem(path, err)
		}
		return "", 0
	}
	defer compacted.close()
	first, _ := compacted.Next()
	return first.Get("metadata", "summary").Ends(history.MaxOutput), compacted.Head.Get("source_message_count").Int()
}

func (r *reader) readSubagent(path string) error {
	if err := r.ctx.Err(); err != nil {
		return err
	}
	messages, err := r.openSettled(r.ctx, filepath.Dir(path), path, "messages")
	if err != nil {
		return err
	}
	defer messages.close()
	brief, _ := messages.Next()
	id := strings.TrimSuffix(filepath.Base(path), messagesSuffix)
	s := r.newSessionStream(id)
	s.AdvanceMillis(brief.Get("ts"))
	s.Spawn(r.Children.Claim(id, "", kit.BriefOf(history.TextOf(brief.Get("content")))))
	for message := range messages.All {
		s.message(message)
	}
	if messages.Err() == nil {
		s.closeTurn()
	}
	return messages.Err()
}

// closeTurn ends the turn if the agent had the last word or was stopped. Nothing else marks an ending.
func (s *sessionStream) closeTurn() {
	switch {
	case s.Spoke:
		s.endTurn(schemas.CauseNone, "")
	case s.aborted:
		s.endTurn(schemas.CauseUserInterrupt, "")
	}
}

func (s *sessionStream) endTurn(cause schemas.Cause, text string) {
	s.inTurn = false
	s.aborted = false
	s.EndTurn(cause, text)
}

func (s *sessionStream) compaction(summary string) {
	s.closeTurn()
	s.Send(history.Event{Kind: history.Compaction, Text: summary})
}

func (s *sessionStream) message(message jsonl.Value) {
	metadata := message.Get("metadata")
	switch shownAs := metadata.Get("displayRole"); {
	case metadata.Get("kind").Is("compaction_summary"): // a fork begins with its base's
		s.compaction(metadata.Get("summary").Ends(history.MaxOutput))
	case shownAs.Is("error"):
		s.AdvanceMillis(message.Get("ts"))
		text := history.TextOf(message.Get("content"))
		s.endTurn(causeOfError(0, text), text)
	case shownAs.Is("system") || shownAs.Is("status"): // a hook's output, or a notice
	case message.Get("role").Is("user"):
		s.user(message)
	case message.Get("role").Is("assistant"):
		s.assistant(message)
	default:
		s.Unrecognized(message.Get("role"))
	}
}

var attachments = []string{"image", "file", "media"}

func (s *sessionStream) assistant(message jsonl.Value) {
	s.AdvanceMillis(message.Get("ts"))
	s.inTurn = true
	s.aborted = false
	s.lastResult = time.Time{}
	content := message.Get("content")
	spoke := s.Say(content.Ends(history.MaxOutput))
	called := false
	for block := range content.Items() {
		switch kind := block.Get("type"); string(kind.Word()) {
		case "text":
			spoke = s.Say(block.Get("text").Ends(history.MaxOutput)) || spoke
		case "tool_use":
			called = true
			s.call(block)
		case "thinking", "redacted_thinking":
			s.Inaccessible(kit.Reasoning)
		default:
			if !slices.ContainsFunc(attachments, kind.Is) {
				s.Unrecognized(kind)
			}
		}
	}
	s.Spoke = spoke && !called
	s.Usage(message.Get("metrics", "inputTokens").Int(), 0)
}

func (s *sessionStream) user(message jsonl.Value) {
	at := kit.Millis(message.Get("ts"))
	for block := range message.Get("content").Items() {
		if block.Get("type").Is("tool_result") {
			s.AdvanceMillis(message.Get("ts"))
			s.lastResult = at
			s.result(block)
		}
	}
	prompt, isUsers := promptIn(message)
	if !isUsers || s.Child != "" {
		return
	}
	// What was typed during a call is handed to the model as soon as that returns.
	atOnce := !s.lastResult.IsZero() && at.Sub(s.lastResult) < time.Second
	if atOnce && prompt.Via == history.Typed && !s.aborted && !s.Spoke {
		prompt.Via = history.Queued
	}
	s.closeTurn()
	s.inTurn = true
	s.AdvanceMillis(message.Get("ts"))
	s.Send(prompt)
}
