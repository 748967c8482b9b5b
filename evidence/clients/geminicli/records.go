package geminicli

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

// reader translates one conversation: the thread's own, or a child's. The
// client writes a message again at each change, so the reader remembers, by a
// hash of the id, which of its pieces have been sent.
type reader struct {
	kit.Stream
	messages map[uint64]progress
	calls    map[uint64]bool
	byText   map[uint64]int // the prompts that have been sent, to know a copy by

	held      []heldMessage
	heldBytes int
	command   string // the slash command that the next message is the expansion of, where no record says so
	restarted bool   // the client began a new chat in this file, as it does to compact

	opener  int  // the prompt that began the turn
	settled bool // the turn ended in a way after which the client keeps its prompt
	// hidesCall is set if the last reply is in the older layout and was billed for more than its text.
	hidesCall bool
	isWhole   bool
}

type progress struct {
	promptsBefore int
	said, counted bool
}

// maxRemembered bounds each of a reader's maps.
const maxRemembered = 200_000

func read(ctx context.Context, stream kit.Stream, transcript string) {
	r := reader{Stream: stream}
	paths := []string{transcript}
	if r.Child == "" {
		r.Place(r.Session.Dir, history.GitPlace{})
		paths = append(paths, r.Session.Parts...)
		slices.SortStableFunc(paths, func(a, b string) int { return strings.Compare(filepath.Base(a), filepath.Base(b)) })
	}
	for _, path := range paths {
		head, _ := jsonl.Start(path, 1024)
		if _, r.isWhole = headerFields(head); r.isWhole {
			r.ScanList(ctx, path, "messages", r.translate)
		} else {
			r.Scan(ctx, path, r.translate)
		}
	}
	r.release()
	if r.hidesCall && r.Held() == schemas.CauseNone {
		r.Hold(schemas.CauseUnknown, "the last reply seems to have made a call, which this release records only once it has ended")
	}
	r.Finish()
}

// translate never applies a removal: the client removes whatever it has
// summarised, and the goal, the plan and the edits are among it.
func (r *reader) translate(record jsonl.Value) {
	switch {
	case record.Get("type").Exists():
		r.message(record)
	case record.Get("$set").Exists():
		r.set(record.Get("$set"))
	case record.Get("$patch", "removeIds").Len() > 0:
		r.dropCopies()
	case record.Get("$rewindTo").Exists():
		r.rewind(record.Get("$rewindTo"))
	case !kit.OneOf(record, "$patch", "sessionId").Exists():
		history.AddOnce(&r.Report.Unrecognized, "a record without a type")
	}
}

func (r *reader) set(fields jsonl.Value) {
	if fields.Get("sessionId").Exists() {
		r.release()
		r.restarted = true
	}
	if list := fields.Get("messages"); list.Exists() {
		r.release()
		for message := range list.Items() {
			r.message(message)
		}
		r.dropCopies()
	}
}

func (r *reader) message(record jsonl.Value) {
	key := kit.Key(record.Get("id"))
	if !record.Get("id").IsString() {
		delete(r.messages, key)
	}
	done, seen := r.messages[key]
	kind := record.Get("type")
	if seen && !kind.Is("gemini") {
		return
	}
	if kind.Is("gemini") && !isSynthetic(record) {
		r.release()
	}
	if !seen {
		done.promptsBefore = r.Standing
	}
	switch string(kind.Word()) {
	case "gemini":
		r.reply(record, key, &done)
	case "user":
		r.user(record, key)
	case "info", "warning", "error":
		r.notice(record)
	default:
		r.Unrecognized(kind)
	}
	kit.Remember(&r.messages, key, done, maxRemembered)
}

// stockReplies are written by the client in the model's name.
var stockReplies = []string{
	"",
	"Got it. Thanks for the additional context!",
	"Got it. Thanks for the context!",
	"[The previous response was interrupted before it completed.]",
}

// isSynthetic is true of what the client wrote from its history and not from a response.
func isSynthetic(reply jsonl.Value) bool {
	return !reply.Get("content").IsString() && !reply.Get("tokens").Exists() && !reply.Get("toolCalls").Exists()
}

func (r *reader) reply(record jsonl.Value, key uint64, done *progress) {
	text := ""
	if content := record.Get("content"); !done.said {
		text = cmp.Or(strings.TrimSpace(content.Ends(history.MaxOutput)), wordsOf(content))
	}
	speaks := !slices.Contains(stockReplies, text)
	done.said = done.said || speaks
	if isSynthetic(record) {
		if speaks {
			r.hold(heldMessage{history.Event{Kind: history.Message, At: record.Get("timestamp").Time(), Text: text}, key})
		}
		return
	}
	r.AdvanceTo(record.Get("timestamp").Time())
	if record.Get("thoughts").Len() > 0 {
		r.Inaccessible(history.Reasoning)
	}
	if tokens := record.Get("tokens", "input").Int(); tokens > 0 && !done.counted {
		done.counted = true
		r.Usage(tokens, windowOf(record.Get("model")))
	}
	if speaks {
		const bytesPerToken, slack = 3, 5 // generous for any script
		r.Reply(text)
		r.hidesCall = r.isWhole && record.Get("toolCalls").Len() == 0 && record.Get("tokens", "output").Int() > len(text)/bytesPerToken+slack
	}
	r.toolCalls(record.Get("toolCalls"))
}

// windowOf gives the window that the client assumes, since it stores none.
func windowOf(model jsonl.Value) int {
	if strings.HasPrefix(model.Text(), "gemini-") {
		return 1 << 20
	}
	return 0
}

// notice reads what the client showed the user. Most errors there are not the model's.
func (r *reader) notice(record jsonl.Value) {
	r.release()
	shown := strings.TrimSpace(history.TextOf(record.Get("content")))
	var cause schemas.Cause
	switch {
	case strings.HasPrefix(shown, "Empty GEMINI.md created"):
		r.command = "/init"
		return
	case record.Get("type").Is("error") && strings.Contains(shown, "API Error"):
		cause = history.CauseOfError(0, shown)
	case r.Held() != "" && r.Held() != schemas.CauseNone: // it only echoes what stopped the turn
		return
	case strings.HasPrefix(shown, "Request cancelled"), strings.HasPrefix(shown, "User cancelled the request"):
		cause = schemas.CauseUserInterrupt
	case strings.HasPrefix(shown, "Sending this message") && strings.Contains(shown, "context window"):
		cause = schemas.CauseContextOverflow
	default:
		return
	}
	r.AdvanceTo(record.Get("timestamp").Time())
	r.Hold(cause, shown)
}

// closeFinishedTurn leaves any other ending held: the client may yet say more of it.
func (r *reader) closeFinishedTurn() {
	if r.Held() == schemas.CauseNone {
		r.settled = true
		r.CloseTurn()
	}
}
