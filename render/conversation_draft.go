package render

import (
	"cmp"
	"slices"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/task"
	"mcp-recover/evidence/timeline"
	"mcp-recover/schemas"
)

// part is where an entry stands in relation to the request in hand. A conversation
// is chosen by that alone, never by wording, so it is chosen alike in every language.
type part int

const (
	partRequest          part = iota // the prompt that is the goal, the latest of substance, and a plan proposed since
	partDirection                    // any other prompt since the goal
	partAnswered                     // a message of the agent's that one of those replies to
	partNarration                    // any other message since the goal
	partReport                       // a subagent's answer since the goal
	partAction                       // one of the last few actions
	partEarlierPrompt                // a prompt before the goal
	partEarlierClosing               // the message that ended a turn before the goal
	partEarlierNarration             // any other message or report before the goal
	partLatestSummary                // the last compaction's summary
	partCount
)

// draft is all that a conversation could hold, oldest first.
type draft struct {
	items []item
	// omitted counts what was left out before any fitting.
	omitted counts
	// goalRef names the item whose text is the goal, word for word.
	goalRef string
}

type item struct {
	schemas.Entry
	part part
}

type counts struct{ prompts, messages, actions int }

func (d *draft) add(part part, role schemas.Role, content string, at timeline.Moment) {
	if content != "" {
		d.items = append(d.items, item{schemas.Entry{Role: role, Text: content, Ref: at.Ref()}, part})
	}
}

// draftOf drafts some of a task's last entries. The caller's own thread already has its latest summary.
func draftOf(t *task.Task, entries []*timeline.Entry, isOwn bool) *draft {
	d := &draft{}
	goal := cmp.Or(t.Goal, &task.Request{})
	start := 0 // of the request in hand
	if !goal.FromSummary {
		start = max(slices.IndexFunc(entries, func(entry *timeline.Entry) bool { return entry.At == goal.At }), 0)
	}
	actions := lastActions(t, entries[start:])
	proposal, summary := t.Last(timeline.KindProposal), t.Last(timeline.KindSummary)
	for i, entry := range entries {
		say := func(role schemas.Role, current, earlier part) {
			if i < start {
				current = earlier
			}
			d.add(current, role, entry.Text, entry.At)
		}
		switch kind := entry.Kind; {
		case kind == timeline.KindPrompt:
			d.addPrompt(t, entry, i < start)
		case entry.At == goal.At:
			say(schemas.RoleSummary, partRequest, partRequest)
		case entry == proposal:
			say(schemas.RoleAgent, partRequest, partEarlierClosing)
		case kind == timeline.KindMessage && i < start && !slices.ContainsFunc(entries[i+1:start], isSpeech):
			say(schemas.RoleAgent, partAnswered, partAnswered)
		case kind == timeline.KindMessage && isRepliedTo(entries[i+1:]):
			say(schemas.RoleAgent, partAnswered, partEarlierClosing)
		case kind == timeline.KindMessage:
			say(schemas.RoleAgent, partNarration, partEarlierNarration)
		case kind == timeline.KindReport:
			say(schemas.RoleSubagent, partReport, partEarlierNarration)
		case entry == summary && !isOwn:
			say(schemas.RoleSummary, partLatestSummary, partLatestSummary)
		case kind == timeline.KindGap:
			d.omitted.prompts += entry.Gap.Prompts
			d.omitted.messages += entry.Gap.Messages
			d.omitted.actions += entry.Gap.Calls
		case kind == timeline.KindCall && i >= start:
			d.addCall(t, entry.Call, entries[i+1:], actions)
		case kind == timeline.KindCall && isAction(entry.Call):
			d.omitted.actions++
		}
	}
	return d
}

func (d *draft) addPrompt(t *task.Task, entry *timeline.Entry, isEarlier bool) {
	const worthSparing = 200
	isGoal := t.Goal != nil && entry.At == t.Goal.At
	if isGoal && entry.Prompt.Body == "" {
		d.goalRef = entry.At.Ref()
	}
	part := partDirection
	if isEarlier {
		part = partEarlierPrompt
	} else if isGoal || entry.At == t.Recent {
		part = partRequest
	}
	isRepeat := len(entry.Text) > worthSparing && !isGoal && len(d.items) > 0 && strings.HasSuffix(d.items[len(d.items)-1].Text, entry.Text)
	switch {
	case isRepeat: // sent again after an error, or passed on by a slash command
	case !entry.Prompt.Generated:
		d.add(part, schemas.RoleUser, Join("\n\n", entry.Text, entry.Prompt.Body), entry.At)
	case entry == t.Entries[0] && !entry.Prompt.TakesOver:
		// The session that it was written from is gone. Any other handover prompt only repeats what stands before it.
		d.add(partRequest, schemas.RoleSummary, entry.Text, entry.At)
	}
}

// addCall also adds an answer that is only in the record of the child that the call started.
func (d *draft) addCall(t *task.Task, call *timeline.Call, following []*timeline.Entry, actions map[*timeline.Call]string) {
	switch line, isShown := actions[call]; {
	case call.Tool == history.Question && isRestated(call.Text, following):
		d.add(partEarlierNarration, schemas.RoleAgent, call.Text, call.At)
	case call.Tool == history.Question:
		d.add(partNarration, schemas.RoleAgent, call.Text, call.At)
	case isShown:
		d.add(partAction, schemas.RoleAction, line, call.At)
	case isAction(call):
		d.omitted.actions++
	}
	for _, child := range t.Timeline.Children {
		if child.Call == call && !child.Reported {
			d.add(partReport, schemas.RoleSubagent, child.LastWords, child.LastWordsAt)
		}
	}
}

func isSpeech(entry *timeline.Entry) bool {
	return entry.Kind == timeline.KindMessage || entry.Kind == timeline.KindPrompt
}

// isRepliedTo reports whether the user replies, or is asked to, before the agent speaks again.
func isRepliedTo(following []*timeline.Entry) bool {
	for _, entry := range following {
		isReply := entry.Kind == timeline.KindPrompt && entry.Prompt.Via != history.Queued && !entry.Prompt.Generated
		isReply = isReply || entry.Call != nil && entry.Call.Tool == history.Question
		if isReply || entry.Kind == timeline.KindMessage {
			return isReply
		}
	}
	return false
}

// isRestated reports whether the answer to a form begins with its question, as most clients record it.
func isRestated(question string, following []*timeline.Entry) bool {
	if len(following) == 0 || following[0].Kind != timeline.KindPrompt {
		return false
	}
	restated, _, hasAnswer := strings.Cut(following[0].Text, " → ")
	return hasAnswer && strings.HasPrefix(question, restated)
}
