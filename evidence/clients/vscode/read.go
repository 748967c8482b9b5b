package vscode

import (
	"context"
	"fmt"
	"strings"
	"time"

	"mcp-recover/evidence/clients/editor"
	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

const knownVersion = 3

// reader is one call of Read. A subagent's calls lie among its parent's, so one stream serves both.
type reader struct {
	*kit.Thread
	out     kit.Stream
	session history.Session
	saved   time.Time // when the chat's file was last written
	window  int       // the model's context window
	second  secondLog

	isLast      bool // the request in hand is the chat's last
	lastPrompt  string
	lastMessage string
	unanswered  []history.Event // the last request's calls that have no result
	calls       int             // counts them, to name those that have no id
}

func (s source) Read(ctx context.Context, session history.Session, emit func(*history.Event)) history.Report {
	workspace := editor.ReadWorkspace(storageOf(session.Path), s.home)
	r := &reader{Thread: kit.NewThread(workspace.OnHost(emit)), session: session}
	r.out = r.Stream("")
	r.out.Place(session.Dir, history.GitPlace{})
	if files := workspace.Unreachable(); files != "" {
		r.Inaccessible(files)
	}
	if err := r.read(ctx); err != nil {
		r.Problem(session.Path, err)
	}
	return r.Report
}

func (r *reader) read(ctx context.Context) error {
	chat, file, err := openChat(ctx, r.session.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil {
		r.saved = info.ModTime()
	}
	if chat.damaged > 0 {
		r.Problem(r.session.Path, fmt.Errorf("%d damaged line(s) skipped", chat.damaged))
	}
	state := value{chat, &chat.root}
	if version := state.load("version").Int(); version > knownVersion {
		r.Problem(r.session.Path, fmt.Errorf("its format, version %d, is newer than the known one; parts may be missing", version))
	}
	r.window = state.load("inputState", "selectedModel", "metadata", "maxInputTokens").Int()

	var end ending
	requests := state.get("requests").items()
	for i, request := range requests {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		r.endTurn(end)
		r.isLast = i == len(requests)-1
		if r.isLast {
			r.second = r.readSecondLog(ctx, kit.Millis(request.load("timestamp")))
		}
		end = r.request(request)
		request.discard()
	}
	r.finish(ctx, end, state.get("pendingRequests"))
	return chat.err
}

// finish sends what follows the last request: work that was not yet saved, and prompts that still wait.
func (r *reader) finish(ctx context.Context, end ending, pending value) {
	wentOn := r.sendUnsaved(ctx, &end)
	for _, entry := range pending.items() {
		text := promptOf(entry.get("request"))
		wasDelivered := wentOn && text == r.lastPrompt
		if text != "" && !wasDelivered {
			r.send("", history.Event{Kind: history.Prompt, Via: history.Queued, Text: text})
		}
	}
	r.endTurn(end)
}

// request sends a prompt and all that followed it, but for its ending.
func (r *reader) request(request value) ending {
	r.advance(kit.Millis(request.load("timestamp")))
	id := request.load("requestId").Text()
	if request.load("slashCommand", "name").Is("compact") {
		r.lastPrompt = textOf(request)
		for _, summary := range summariesOf(request.get("result", "metadata")) {
			r.send("", history.Event{Kind: history.Compaction, Text: summary.text})
		}
		return ending{}
	}
	prompt := promptOf(request)
	if prompt != "" {
		r.send("", history.Event{Kind: history.Prompt, ID: id, Via: viaOf(request), Text: prompt})
	}
	r.lastPrompt = textOf(request)
	r.unanswered = nil
	// Restoring a checkpoint takes back the later requests together with their
	// edits. With afterUndoStop it went back only part of the way through this one.
	undone := request.load("shouldBeRemovedOnSend")
	if undone.Exists() && !undone.Get("afterUndoStop").Exists() {
		if prompt != "" {
			r.send("", history.Event{Kind: history.Rewind, ID: id})
		}
		return ending{}
	}

	end := endingOf(request)
	response := r.newResponse(request.get("result", "metadata"), end)
	response.read(request.get("response").items())
	tokens := request.get("promptTokens")
	if !tokens.exists() {
		tokens = request.get("result", "metadata", "promptTokens")
	}
	r.out.Usage(tokens.load().Int(), r.window)

	switch finished := end.cause == schemas.CauseNone; {
	case finished && response.confirmation != "":
		end.cause = schemas.CauseAwaitingUser
		end.text = response.confirmation
	case finished && prompt == "" && response.isEmpty:
		return ending{} // a button such as Pause leaves the turn as it stood
	}
	return end
}

func textOf(request value) string {
	message := request.get("message")
	if text := message.get("text"); text.exists() { // in the oldest files the message is its text
		message = text
	}
	return strings.TrimSpace(message.load().Ends(history.MaxOutput))
}

// promptOf returns "" for a request that the user did not type: a pressed
// button, a notice from a terminal, another chat's message or a hidden one.
func promptOf(request value) string {
	for _, mark := range []string{"confirmation", "isSystemInitiated", "origin", "hiddenFromTranscript", "isHidden"} {
		if value := request.load(mark); value.Bool() || value.IsObject() || value.Text() != "" {
			return ""
		}
	}
	return textOf(request)
}

// send emits an event of the thread, or of a subagent.
func (r *reader) send(child string, event history.Event) {
	r.out.Child = child
	r.out.Send(event)
	r.out.Child = ""
}

func (r *reader) say(text string) bool {
	text = strings.TrimSpace(text)
	if text != "" {
		r.lastMessage = text
	}
	return r.out.Say(text)
}

// advance never goes back: times come from several clocks, and most parts have none.
func (r *reader) advance(to time.Time) {
	if to.After(r.out.At) {
		r.out.At = to
	}
}

func (r *reader) endTurn(end ending) {
	if end.cause != "" {
		r.advance(end.at)
		r.out.EndTurn(end.cause, end.text)
	}
}

// markdownOf returns a message that is a string or has one as its value.
func markdownOf(message jsonl.Value) string {
	if message.IsObject() {
		message = message.Get("value")
	}
	return message.Ends(history.MaxOutput)
}

// viaOf takes the first words after the user pressed Undo on an edit for the reason, as after a refused call.
func viaOf(request value) history.Via {
	const undone = 2
	for event := range request.load("editedFileEvents").Items() {
		if event.Get("eventKind").Int() == undone {
			return history.Answered
		}
	}
	return history.Typed
}
