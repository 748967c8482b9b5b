package cursor

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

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
		c.sendTodos(arguments.Get("todos"), arguments.Get("merge").Bool())
	case history.Question:
		call.Note = string(arguments.Raw()) // its answers name options by id
	case history.Delegate:
		if !c.knowsSiblings && c.depth < maxDepth {
			c.knowsSiblings = true
			c.subagents = append(c.subagents, c.siblingStores(c.id)...)
		}
		if arguments.Get("run_in_background").Bool() {
			call.Status = history.Background
		}
		c.started[call.ID] = c.delegate(*call, "", arguments.Get("prompt").Text())
	default:
	}
}
