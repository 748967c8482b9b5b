package cursor

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/schemas"
)

// conversation sends the events of one chat, the thread's own or a subagent's, whichever store they come from.
type conversation struct {
	*reader
	out           kit.Stream
	id            string
	depth         int
	subagents     []string // ids that its calls may lead to
	knowsSiblings bool     // subagents includes the CLI's stores

	hasBegun     bool
	hasEnded     bool // its last turn has
	awaitsReply  bool // nothing has followed the last prompt
	prompts      int  // also those that Cursor wrote itself
	lastPrompt   string
	hasTags      bool      // what the user types is in <user_query>
	lastRecorded time.Time // the latest time in its store
	lastWords    string
	calls        int
	open         []openCall
	summaries    []string // held while it is not known whether the turn ended before them
	todos        todoList
	queued       []string
	end          ending // of the last turn, as far as it is known
}

func (r *reader) newConversation(id, child string) *conversation {
	c := &conversation{reader: r, out: r.Stream(child), id: id}
	if id == r.session.ID {
		c.subagents = slices.Sorted(maps.Keys(r.children))
	}
	return c
}

// isPlanApproval recognises the message that Cursor sends, after the plan's name, for a user who presses Build.
func isPlanApproval(text string) bool {
	return strings.Contains(text, "Implement the plan as specified, it is attached for your reference")
}

// prompt starts a turn. It has no Text if that is not the user's.
func (c *conversation) prompt(prompt history.Event) {
	c.hasBegun = true
	c.awaitsReply = true
	c.prompts++
	c.endTurn()
	c.open = nil
	prompt.Kind = history.Prompt
	prompt.Text = strings.TrimSpace(prompt.Text)
	c.lastPrompt = prompt.Text
	if isPlanApproval(prompt.Text) {
		prompt.Via = history.Accepted
	}
	if prompt.Text != "" && c.out.Child == "" {
		c.out.Send(prompt)
	}
}

// goOn is called before whatever the agent does. That it does so shows that the turn had not ended.
func (c *conversation) goOn() {
	c.hasBegun = true
	c.awaitsReply = false
	c.end = ending{}
	c.sendSummaries()
}

func (c *conversation) say(text string) {
	text = strings.TrimSpace(text)
	if text != "" {
		c.goOn()
		c.out.Spoke = c.out.Say(text)
		c.lastWords = text
	}
}

// sendCall gives the call an id if it has none.
func (c *conversation) sendCall(call *history.Event) {
	c.goOn()
	c.calls++
	call.ID = cmp.Or(call.ID, "call-"+strconv.Itoa(c.calls))
	call.Name = cmp.Or(call.Name, "tool")
	c.out.Spoke = false
	c.out.Send(*call)
}

func (c *conversation) compacted(summary string) { c.summaries = append(c.summaries, summary) }

func (c *conversation) sendSummaries() {
	for _, summary := range c.summaries {
		c.out.Send(history.Event{Kind: history.Compaction, Text: summary})
	}
	c.summaries = nil
}

// endTurn sends the ending that was recorded. Without one, a turn in which the agent spoke last is finished.
func (c *conversation) endTurn() {
	c.hasEnded = c.end.cause != "" || c.out.Spoke && !c.end.isOpen
	switch {
	case c.end.cause != "":
		c.out.EndTurn(c.end.cause, c.end.text)
	case c.end.isOpen:
		c.out.Spoke = false
	default:
		c.out.CloseTurn()
	}
	c.end = ending{}
	c.sendSummaries()
}

func (c *conversation) finish() {
	c.delegateRest()
	for _, text := range c.queued {
		if c.out.Child == "" {
			c.out.Send(history.Event{Kind: history.Prompt, Via: history.Queued, Text: text})
		}
	}
	c.endTurn()
}

// ending is how a turn ended. Its zero value says nothing.
type ending struct {
	cause   schemas.Cause
	text    string
	isOpen  bool // the turn had not ended, whoever spoke last
	isGuess bool // the transcript, if there is one, knows better
}

// errorNames are parts of the names that Cursor's servers give errors, as in ERROR_PRO_USER_USAGE_LIMIT.
var errorNames = []struct {
	part  string
	cause schemas.Cause
}{
	{"USER_ABORTED", schemas.CauseUserInterrupt},
	{"CONVERSATION_TOO_LONG", schemas.CauseContextOverflow},
	{"USAGE_LIMIT", schemas.CauseUsageLimit},
	{"OUT_OF_USAGE", schemas.CauseUsageLimit},
	{"USAGE_PRICING", schemas.CauseUsageLimit},
}

// failure translates an error. name is "" where only the message is recorded.
func failure(name, message string) ending {
	words := name + " " + strings.ToUpper(strings.ReplaceAll(message, " ", "_"))
	for _, row := range errorNames {
		if strings.Contains(words, row.part) {
			return ending{cause: row.cause, text: message}
		}
	}
	return ending{cause: history.CauseOfError(0, name+" "+message), text: cmp.Or(message, name)}
}
