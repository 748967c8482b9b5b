package cursor

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/sqlite"
	"mcp-recover/schemas"
)

// reader is one call of Read: what a chat and its subagents share.
type reader struct {
	ctx        context.Context
	session    history.Session
	emit       func(*history.Event) // wrapped once the chat's window is known
	transcript string               // the thread's own, or ""
	children   map[string]string    // its subagents' transcripts, by id
	editor     *sqlite.DB           // while the editor's database is open
	visited    map[string]bool
	briefs     map[string]string
}

func (source) Read(ctx context.Context, session history.Session, emit func(*history.Event)) history.Report {
	r := &reader{ctx: ctx, session: session, emit: emit, visited: map[string]bool{session.ID: true}, briefs: map[string]string{}}
	store := session.Path
	if !isDatabase(store) {
		store, r.transcript = "", session.Path
	} else if len(session.Parts) > 0 {
		r.transcript = session.Parts[0]
	}
	if r.transcript != "" {
		r.children = childTranscripts(r.transcript)
	}
	thread := kit.NewThread(func(event *history.Event) { r.emit(event) })
	c := &conversation{reader: r, Stream: thread.Stream(""), id: session.ID, subagents: slices.Sorted(maps.Keys(r.children))}
	c.Place(session.Dir, history.GitPlace{})
	c.read(store, r.transcript)
	return thread.Report
}

// read takes the events from a store and the ending from the transcript. Either
// may be "". The transcript stands in for a store that cannot be read.
func (c *conversation) read(store, transcript string) {
	c.started = map[string]*conversation{}
	if store != "" {
		err := c.readStore(store)
		if err != nil && (c.Child == "" || !errors.Is(err, fs.ErrNotExist)) {
			c.Problem(store, err)
		}
		if err != nil && c.hasBegun {
			return // what follows is not known, least of all the ending
		}
	}
	if transcript != "" {
		c.mergeTranscript(transcript)
	}
	c.delegateRest()
	for _, text := range c.queued {
		c.Prompt(history.Event{Via: history.Queued, Text: text})
	}
	c.hasEnded = c.Held() != ""
	c.Finish()
	c.endTurn()
}

func (c *conversation) readStore(path string) error {
	if c.editor != nil {
		return c.readEditorChat(c.editor)
	}
	return databaseFile(path).Read(c.ctx, func(db *sqlite.DB) error {
		switch {
		case db.Has(storeBlobs.Table):
			return c.readBlobStore(db)
		case !db.Has(chatRecords.Table):
			return errUnknownLayout
		}
		c.editor = db
		defer func() { c.editor = nil }()
		return c.readEditorChat(db)
	})
}

// storeOf returns where a subagent's store would be: the editor's database, or a folder beside its parent's.
func (r *reader) storeOf(child string) string {
	switch {
	case r.editor != nil:
		return r.editor.Path
	case filepath.Base(r.session.Path) != storeName:
		return ""
	}
	return filepath.Join(filepath.Dir(filepath.Dir(r.session.Path)), child, storeName)
}

// maxDepth is how deep subagents may nest.
const maxDepth = 8

// delegate sends a subagent's events in place, and returns it. It is the one
// named by id, or else one that was given this brief, or nil.
func (c *conversation) delegate(call kit.OpenCall, id, brief string) *conversation {
	if id == "" && brief != "" && c.depth < maxDepth {
		at := slices.IndexFunc(c.subagents, func(id string) bool { return !c.visited[id] && c.briefOf(id) == kit.BriefOf(brief) })
		if at >= 0 {
			id = c.subagents[at]
		}
	}
	if !history.ValidID(id) || c.visited[id] || c.depth >= maxDepth {
		return nil
	}
	c.visited[id] = true
	child := &conversation{reader: c.reader, Stream: c.Thread.Stream(id), id: id, depth: c.depth + 1}
	child.At = c.At
	child.Spawn(kit.Child{Call: call.ID, Task: call.Text})
	child.read(c.storeOf(id), c.children[id])
	return child
}

// delegateRest sends the subagents that no call has led to.
func (c *conversation) delegateRest() {
	for _, id := range c.subagents {
		if c.depth < maxDepth && !c.visited[id] && c.briefOf(id) != "" {
			c.delegate(kit.OpenCall{Text: c.briefOf(id)}, id, "")
		}
	}
}

// briefOf reads a subagent up to its first prompt, and sends nothing.
func (r *reader) briefOf(id string) string {
	if brief, isKnown := r.briefs[id]; isKnown || !history.ValidID(id) {
		return brief
	}
	ctx, stop := context.WithCancel(r.ctx)
	defer stop()
	r.briefs[id] = ""
	silent := *r
	silent.ctx = ctx
	thread := kit.NewThread(func(event *history.Event) {
		if event.Kind == history.Prompt && ctx.Err() == nil {
			r.briefs[id] = kit.BriefOf(event.Text)
			stop()
		}
	})
	c := &conversation{reader: &silent, Stream: thread.Stream(""), id: id, depth: maxDepth}
	c.read(r.storeOf(id), r.children[id])
	return r.briefs[id]
}

// conversation sends the events of one chat, the thread's own or a subagent's, whichever store they come from.
type conversation struct {
	*reader
	kit.Stream
	id            string
	depth         int
	subagents     []string                 // ids that its calls may lead to
	knowsSiblings bool                     // subagents includes the CLI's stores
	started       map[string]*conversation // the subagents of its open calls, by the call's id

	hasBegun     bool
	hasEnded     bool // its last turn has
	hasTags      bool // what the user types is in <user_query>
	endIsGuess   bool // the transcript, if there is one, knows better than what is held
	prompts      int  // also those that Cursor wrote itself
	lastPrompt   string
	lastWords    string
	lastRecorded time.Time // the latest time in its store
	summaries    []string  // held while it is not known whether the turn ended before them
	todos        todoList
	queued       []string
}

// isPlanApproval recognises the message that Cursor sends, after the plan's name, for a user who presses Build.
func isPlanApproval(text string) bool {
	return strings.Contains(text, "Implement the plan as specified, it is attached for your reference")
}

// prompt starts a turn. It has no Text if that is not the user's.
func (c *conversation) prompt(prompt history.Event) {
	c.hasBegun = true
	c.prompts++
	c.endTurn()
	c.Open = nil
	prompt.Text = strings.TrimSpace(prompt.Text)
	c.lastPrompt = prompt.Text
	if isPlanApproval(prompt.Text) {
		prompt.Via = history.Accepted
	}
	c.Prompt(prompt)
}

// goOn is called before whatever the agent does. That it does so shows that the turn had not ended.
func (c *conversation) goOn() {
	c.hasBegun = true
	c.GoOn()
	c.endTurn()
}

func (c *conversation) say(text string) {
	if text = strings.TrimSpace(text); text != "" {
		c.goOn()
		c.Reply(text)
		c.lastWords = text
	}
}

// call sends a call, and notes the todos of a plan that it proposes, which later calls change by id.
func (c *conversation) call(call history.Event, arguments jsonl.Value) *kit.OpenCall {
	c.goOn()
	if proposesPlan(call.Name) {
		c.todos.update(arguments.Get("todos"), false)
	}
	open := c.Call(call)
	open.Edits = call.Edits
	return open
}

// endTurn sends the ending that is held, and the compactions that followed it.
func (c *conversation) endTurn() {
	c.CloseTurn()
	for _, summary := range c.summaries {
		c.Compact(summary)
	}
	c.summaries = nil
}

// isCutShort reports whether what is held is an error, a stop or a wait.
func (c *conversation) isCutShort() bool { return c.Held() != "" && c.Held() != schemas.CauseNone }

// ending is how a record says that a turn ended. Its zero value says nothing.
type ending struct {
	cause schemas.Cause
	text  string
	at    time.Time // set for an error that is kept apart from the chat
}

func (c *conversation) hold(end ending) { c.Hold(end.cause, end.text) }

// failure translates an error, whose name is as in ERROR_PRO_USER_USAGE_LIMIT, or "" where only the message is recorded.
func failure(name, message string) ending {
	switch words := name + " " + strings.ToUpper(strings.ReplaceAll(message, " ", "_")); {
	case strings.Contains(words, "USER_ABORTED"):
		return ending{cause: schemas.CauseUserInterrupt, text: message}
	case strings.Contains(words, "CONVERSATION_TOO_LONG"):
		return ending{cause: schemas.CauseContextOverflow, text: message}
	case kit.HasAny(words, "USAGE_LIMIT", "OUT_OF_USAGE", "USAGE_PRICING"):
		return ending{cause: schemas.CauseUsageLimit, text: message}
	}
	return ending{cause: history.CauseOfError(0, name+" "+message), text: cmp.Or(message, name)}
}
