package cursor

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/sqlite"
	"mcp-recover/schemas"
)

// reader is what a chat and its subagents share.
type reader struct {
	ctx        context.Context
	session    history.Session
	transcript string            // the thread's own, or ""
	children   map[string]string // its subagents' transcripts, by id
	editor     *sqlite.DB        // while the editor's database is open
	visited    map[string]bool
	briefs     map[string]string
}

func translate(ctx context.Context, thread *kit.Thread) {
	session := thread.Session
	r := &reader{ctx: ctx, session: session, visited: map[string]bool{session.ID: true}, briefs: map[string]string{}}
	store := ""
	for _, path := range append([]string{session.Path}, session.Parts...) {
		if isDatabase(path) {
			store = cmp.Or(store, path)
		} else if r.transcript == "" {
			r.transcript, r.children = path, childTranscripts(path)
		}
	}
	c := &conversation{reader: r, Stream: thread.Stream(""), id: session.ID, subagents: slices.Sorted(maps.Keys(r.children))}
	c.Place(session.Dir, history.GitPlace{})
	c.read(store, r.transcript)
}

// read takes the events from a store and the ending from the transcript. Either
// may be "". The transcript stands in for a store that cannot be read.
func (c *conversation) read(store, transcript string) {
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
	subagents     []string // ids that its calls may lead to
	knowsSiblings bool     // subagents includes the CLI's stores

	hasBegun     bool
	hasEnded     bool // its last turn has
	hasTags      bool // what the user types is in <user_query>
	endIsGuess   bool // the transcript, if there is one, knows better than what is held
	prompts      int  // also those that Cursor wrote itself
	lastPrompt   string
	lastWords    string
	lastRecorded time.Time // the latest time in its store
	summaries    []string  // held while it is not known whether the turn ended before them
	hasTodos     bool
	proposed     []history.Step // the todos of a plan, until a call changes them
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
		c.proposed = stepsOf(arguments.Get("todos"))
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

// notices begin what Cursor itself puts in the place of the user's words.
var notices = []string{
	"Briefly inform the user about the task result",
	"The beginning of the above subagent result",
	"Perform any necessary follow-up actions in response to the subagent",
}

// userText is a message in the user's name, taken apart.
type userText struct {
	isPrompt bool   // it starts a turn, and is not only context
	typed    string // "" if Cursor wrote the prompt itself
	commands string // what its slash commands stand for
	at       time.Time
}

func (c *conversation) parseUserText(text string) userText {
	const opener, closer = "<user_query>", "</user_query>"
	if strings.HasSuffix(strings.TrimSpace(text), "</dynamic_tools>") { // a list of tools, whose descriptions may name the tag
		text, _, _ = kit.CutLast(text, "<dynamic_tools>")
	}
	before, query, isTagged := strings.Cut(strings.ReplaceAll(text, "\r\n", "\n"), opener)
	if !isTagged {
		words := kit.SortUserText(text, kit.Unmarked).Words
		_, _, isMarkup := kit.CutBlock(words) // what the user types is tagged in every release that adds such blocks
		return userText{isPrompt: words != "" && !isMarkup && !c.hasTags, typed: words}
	}
	c.hasTags = true
	query, _, _ = kit.CutLast(query, closer)
	parsed := userText{
		isPrompt: true,
		commands: kit.JoinLines(history.Tagged(before, "cursor_commands"), history.Tagged(before, "manually_attached_skills")),
		at:       parseTimestamp(history.Tagged(before, "timestamp")),
	}
	// Cursor's own follow-ups differ from typed prompts only in their line breaks.
	isFollowUp := strings.HasSuffix(before, "</timestamp>\n\n") && !strings.HasPrefix(query, "\n")
	query = strings.TrimSpace(query)
	if !isFollowUp && !kit.HasAnyPrefix(query, notices) || isPlanApproval(query) {
		parsed.typed = query
	}
	return parsed
}

// parseTimestamp reads "Monday, Aug 24, 2026, 3:01 PM (UTC-5)" and "… (UTC+5:30)". It returns zero for anything else.
func parseTimestamp(text string) time.Time {
	local, zone, hasZone := strings.Cut(strings.ReplaceAll(text, "\u202f", " "), " (UTC")
	at, err := time.Parse("Monday, Jan 2, 2006, 3:04 PM", local)
	if err != nil || !hasZone {
		return time.Time{}
	}
	hoursText, minutesText, _ := strings.Cut(strings.TrimSuffix(zone, ")"), ":")
	hours, _ := strconv.Atoi(hoursText) // plain UTC has neither
	minutes, _ := strconv.Atoi(minutesText)
	if strings.HasPrefix(zone, "-") {
		minutes = -minutes
	}
	return at.Add(-time.Duration(hours)*time.Hour - time.Duration(minutes)*time.Minute)
}

// dateRecord is called before each message. Messages have no times, and a
// guess would make a check look older than the edits before it. Only the
// thread's last one is known to have been written when the session was.
func (c *conversation) dateRecord(isLast bool) {
	c.At = time.Time{}
	if isLast && c.Child == "" {
		c.At = c.session.Modified
	}
}

// addUserText passes over an untagged message if mayBeContext.
func (c *conversation) addUserText(text string, mayBeContext bool) {
	parsed := c.parseUserText(text)
	if !parsed.isPrompt || mayBeContext && !strings.Contains(text, "<user_query>") {
		return
	}
	recordTime := c.At
	c.At = time.Time{}
	c.lastRecorded = kit.Later(c.lastRecorded, parsed.at)
	if parsed.at.Before(c.session.Modified) {
		c.At = parsed.at
	}
	c.At = cmp.Or(recordTime, c.At)
	c.prompt(history.Event{Text: parsed.typed, Body: parsed.commands})
}

// addReply reads a message as the model sees it, which both the CLI's store and transcripts hold.
func (c *conversation) addReply(content jsonl.Value) {
	c.sayVisible(content.Ends(history.MaxOutput))
	for part := range content.Items() {
		switch kind := part.Get("type"); string(kind.Word()) {
		case "text":
			c.sayVisible(part.Get("text").Ends(history.MaxOutput))
		case "tool_use":
			c.startCall("", part.Get("name").Text(), part.Get("input"))
		case "tool-call":
			c.startCall(part.Get("toolCallId").Text(), part.Get("toolName").Text(), part.Get("args"))
		case "reasoning", "redacted-reasoning", "thinking":
			c.Inaccessible(history.Reasoning)
		default:
			c.Unrecognized(kind)
		}
	}
}

// sayVisible leaves out the paragraphs that stand for hidden reasoning.
func (c *conversation) sayVisible(text string) {
	paragraphs := strings.Split(text, "\n\n")
	visible := slices.DeleteFunc(paragraphs, func(paragraph string) bool { return strings.TrimSpace(paragraph) == "[REDACTED]" })
	if len(visible) < len(paragraphs) {
		c.Inaccessible(history.Reasoning)
	}
	c.say(strings.Join(visible, "\n\n"))
}

func (c *conversation) startCall(id, name string, arguments jsonl.Value) {
	name, arguments = unwrapCall(name, arguments)
	call := c.call(callOf(id, name, arguments), arguments)
	switch call.Tool {
	case history.Planner:
		c.sendTodos(stepsOf(arguments.Get("todos")), arguments.Get("merge").Bool())
	case history.Question:
		call.Note = string(arguments.Raw()) // its answers name options by id
	case history.Delegate:
		if !c.knowsSiblings && c.depth < maxDepth {
			c.knowsSiblings = true
			c.subagents = append(c.subagents, c.siblingStores(c.id)...)
		}
		child := c.delegate(*call, "", arguments.Get("prompt").Text())
		if arguments.Get("run_in_background").Bool() && child != nil && !child.hasEnded {
			call.Status = history.Background
		}
	default:
	}
}
