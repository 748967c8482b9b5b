package vscode

import (
	"bytes"
	"cmp"
	"context"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/clients/editor"
	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

const knownVersion = 3

// reader translates one chat.
type reader struct {
	kit.Stream
	ctx     context.Context
	streams map[string]*kit.Stream // its own under "", and those of this request's subagents, whose calls lie among its own
	saved   time.Time              // when the chat's file was last written
	window  int                    // the model's context window
	second  secondLog
	parts   jsonl.Arena

	isLast      bool   // the request in hand is the chat's last
	openPrompt  string // that of the last saved request, if that has not ended, until the second log goes on from it
	delivered   string // the last prompt that only the second log has
	lastMessage string
	background  []terminal // the commands that still run
	tasks       tasks
}

func (s source) translate(ctx context.Context, thread *kit.Thread) {
	session := thread.Session
	editor.ReadWorkspace(storageOf(session.Path), s.home).Enter(thread)
	r := &reader{Stream: thread.Stream(""), ctx: ctx, tasks: tasks{}}
	r.Place(session.Dir, history.GitPlace{})
	r.forgetCalls()
	if slices.Contains(session.Parts, session.Path) {
		r.readLogAlone()
	} else if err := r.readChat(); err != nil {
		r.Problem(session.Path, err)
	}
}

func (r *reader) forgetCalls() {
	r.Open = nil
	r.streams = map[string]*kit.Stream{"": &r.Stream}
}

// in returns the stream of a subagent, whose id is that of the call that started it, or for "" the chat's own.
func (r *reader) in(child string) *kit.Stream {
	stream := r.streams[child]
	if stream == nil {
		stream = new(r.Thread.Stream(child))
		stream.At = r.At
		stream.Spawn(r.Children.Claim(child, child, ""))
		r.streams[child] = stream
	}
	stream.At = r.At
	return stream
}

// readChat reads either generation of a chat's file.
func (r *reader) readChat() error {
	path := r.Session.Path
	file, info, err := files.OpenRegular(path)
	if err != nil {
		return err
	}
	defer file.Close()
	open := openWhole
	if start, _ := jsonl.Start(path, 16); filepath.Ext(path) == ".jsonl" || bytes.Contains(start, []byte(`"kind"`)) {
		open = replay
	}
	chat, err := open(r.ctx, file, info.Size())
	if err != nil {
		return err
	}
	r.saved = info.ModTime()
	r.read(value{chat, &chat.root})
	if chat.damaged > 0 {
		r.Note(history.Problem{Kind: history.DamagedRecords, Path: path, Count: chat.damaged})
	}
	return cmp.Or(r.ctx.Err(), chat.err)
}

func (r *reader) read(state value) {
	r.NoteVersion(r.Session.Path, state.load("version"), knownVersion)
	r.window = state.load("inputState", "selectedModel", "metadata", "maxInputTokens").Int()
	requests := state.get("requests").items()
	for i, request := range requests {
		if r.ctx.Err() != nil {
			return
		}
		r.CloseTurn()
		r.isLast = i == len(requests)-1
		if r.isLast {
			r.second = r.readSecondLog(kit.Millis(request.load("timestamp")))
		}
		end := r.request(request)
		r.AdvanceTo(end.at)
		r.Hold(end.cause, end.text)
		if r.isLast && end.isOpen {
			r.openPrompt = textOf(request)
		}
		request.discard()
	}
	r.sendUnsaved()
	for _, entry := range state.get("pendingRequests").items() {
		if request := entry.get("request"); textOf(request) != r.delivered || r.delivered == "" {
			prompt := r.promptOf(request)
			prompt.Via = history.Queued
			r.Prompt(prompt)
		}
	}
	r.CloseTurn()
	r.sendEditedFiles()
}

// request sends a prompt and all that followed it, but for its ending.
func (r *reader) request(request value) ending {
	r.AdvanceTo(kit.Millis(request.load("timestamp")))
	if request.load("slashCommand", "name").Is("compact") {
		for _, summary := range summariesOf(request.get("result", "metadata")) {
			r.Compact(summary.text)
		}
		return ending{}
	}
	prompt := r.promptOf(request)
	isTyped := r.Prompt(prompt)
	r.forgetCalls()
	// Restoring a checkpoint takes back the later requests together with their
	// edits. With afterUndoStop it went back only part of the way through this one.
	undone := request.load("shouldBeRemovedOnSend")
	if undone.Exists() && !undone.Get("afterUndoStop").Exists() {
		if isTyped {
			r.Rewind(prompt.ID)
		}
		return ending{}
	}

	end, metadata := endingOf(request), request.get("result", "metadata")
	response := &response{reader: r, rounds: readRounds(metadata), summaries: summariesOf(metadata), end: end}
	response.read(request.get("response").items())
	r.Usage(cmp.Or(request.load("promptTokens").Int(), metadata.load("promptTokens").Int()), r.window)

	switch finished := end.cause == schemas.CauseNone; {
	case finished && response.confirmation != "":
		end.cause = schemas.CauseAwaitingUser
		end.text = response.confirmation
	case finished && !isTyped && !response.hasContent:
		return ending{} // a button such as Pause leaves the turn as it stood
	}
	return end
}

func textOf(request value) string {
	message := request.load("message", "text")
	if !message.Exists() { // in the oldest files the message is its text
		message = request.load("message")
	}
	return strings.TrimSpace(message.Ends(history.MaxOutput))
}

// promptOf has no Text for a request that the user did not type: a pressed button,
// another chat's message, a hidden one, or a terminal's notice, which it sends as a result.
func (r *reader) promptOf(request value) history.Event {
	typed := textOf(request)
	if r.takeNotice(typed) {
		return history.Event{}
	}
	for _, mark := range []string{"confirmation", "isSystemInitiated", "origin", "hiddenFromTranscript", "isHidden"} {
		if value := request.load(mark); value.Bool() || value.IsObject() || value.Text() != "" {
			return history.Event{}
		}
	}
	prompt := history.Event{ID: request.load("requestId").Text(), Text: typed}
	// Backwards, or the reference to paste #1 would be found in that to #10.
	for _, attachment := range slices.Backward(request.get("variableData", "variables").items()) {
		attach(&prompt, attachment)
	}
	slices.Reverse(prompt.Images)
	// The first words after the user pressed Undo on an edit are the reason, as after a refused call.
	const undone = 2
	for event := range request.load("editedFileEvents").Items() {
		if event.Get("eventKind").Int() == undone {
			prompt.Via = history.Answered
		}
	}
	return prompt
}

// attach adds what the user pasted to a prompt. VS Code leaves only a reference in the place of a long text.
func attach(prompt *history.Event, attachment value) {
	switch kind := attachment.load("kind"); {
	case kind.Is("image"):
		file := ""
		for reference := range attachment.load("references").Items() {
			file = editor.Locate(reference.Get("reference")).Path
		}
		prompt.Images = append(prompt.Images, file)
	case kind.Is("paste"):
		pasted := cmp.Or(attachment.load("code").Ends(history.MaxOutput), attachment.load("value").Ends(history.MaxOutput))
		before, after, isNamed := strings.Cut(prompt.Text, "#attachment:"+attachment.load("name").Text())
		if !isNamed {
			before += "\n\n"
		}
		prompt.Text = text.Ends(strings.TrimSpace(before+pasted+after), history.MaxOutput)
	}
}

func (r *reader) say(text string) bool {
	text = strings.TrimSpace(text)
	if text != "" {
		r.lastMessage = text
	}
	return r.Say(text)
}

// markdownOf returns a message that is a string or has one as its value.
func markdownOf(message jsonl.Value) string {
	if message.IsObject() {
		message = message.Get("value")
	}
	return message.Ends(history.MaxOutput)
}

// modelState is how far a request has come.
type modelState int

const (
	stateRunning modelState = iota // or its window crashed or was reloaded
	stateComplete
	stateCancelled
	stateFailed
	stateNeedsInput
)

// ending is how a request ended. Its zero value says nothing.
type ending struct {
	cause  schemas.Cause
	text   string
	at     time.Time
	isOpen bool // it is under way or, with a cause, waits for the user in the middle
}

func endingOf(request value) ending {
	result := request.get("result")
	recorded := request.load("modelState")
	end := ending{at: kit.Millis(recorded.Get("completedAt"))}
	state := modelState(recorded.Get("value").Int())
	if !recorded.Exists() {
		state = olderState(request)
		if started := kit.Millis(request.load("timestamp")); !started.IsZero() {
			end.at = started.Add(time.Duration(result.load("timings", "totalElapsed").Int()) * time.Millisecond)
		}
	}
	failure := result.load("errorDetails")
	switch isLimit := failure.Get("isQuotaExceeded").Bool() || failure.Get("isRateLimited").Bool(); {
	case failure.Exists() && (state != stateCancelled || isLimit):
		end.text, _, _ = strings.Cut(failure.Get("message").Ends(history.MaxOutput), "\n\tat ") // a stack trace follows
		end.cause = causeOf(failure, end.text)
	case state == stateCancelled:
		end.cause = schemas.CauseUserInterrupt
	case state == stateFailed:
		end.cause = schemas.CauseAPIError
	case result.load("metadata", "maxToolCallsExceeded").Bool():
		end.cause = schemas.CauseAwaitingUser
		end.text = "it reached the limit of steps for one request, and asks whether to continue"
	case state == stateComplete:
		end.cause = schemas.CauseNone
	case state == stateNeedsInput:
		end.cause, end.isOpen = schemas.CauseAwaitingUser, true
	case state == stateRunning:
		end.isOpen = true
	default:
		end.cause = schemas.CauseUnknown
	}
	return end
}

// olderState works out the state of a request from before it was recorded.
func olderState(request value) modelState {
	cancelled, result := request.load("isCanceled"), request.get("result")
	switch {
	case cancelled.Bool(), !cancelled.Exists() && result.exists() && len(result.items()) == 0:
		return stateCancelled
	case result.exists():
		return stateComplete
	case cancelled.Exists() && !request.get("timestamp").exists() && len(request.get("response").items()) > 0:
		return stateComplete // the first releases kept no result
	}
	return stateRunning
}

// causeOf prefers flags and codes, since messages are translated.
func causeOf(failure jsonl.Value, message string) schemas.Cause {
	code := failure.Get("code").Text()
	switch {
	case failure.Get("isQuotaExceeded").Bool(), strings.Contains(code, "quota"), strings.HasSuffix(code, "_limit_reached"):
		return schemas.CauseUsageLimit
	case failure.Get("isRateLimited").Bool(), code == "rateLimited":
		return history.CauseOfError(http.StatusTooManyRequests, message)
	case code == "canceled":
		return schemas.CauseUserInterrupt
	}
	return history.CauseOfError(0, message)
}
