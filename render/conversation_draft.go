package render

import (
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

// drafter lays a thread out as a draft.
type drafter struct {
	draft
	task    *task.Task
	goal    timeline.Moment
	actions map[*timeline.Call]string
	// reports holds the answers that are only in a child's own record, by the call that started it.
	reports map[*timeline.Call]*timeline.Child
	// summary is the one to show, and proposal the latest.
	summary, proposal *timeline.Entry
}

// draftOf drafts some of a task's last entries. The caller's own thread already has its latest summary.
func draftOf(t *task.Task, entries []*timeline.Entry, isOwn bool) *draft {
	d := &drafter{task: t, proposal: t.Last(timeline.KindProposal), reports: map[*timeline.Call]*timeline.Child{}}
	for _, child := range t.Timeline.Children {
		if !child.Reported && child.LastWords != "" {
			d.reports[child.Call] = child
		}
	}
	if !isOwn {
		d.summary = t.Last(timeline.KindSummary)
	}
	start := 0
	if t.Goal != nil {
		d.goal = t.Goal.At
		if !t.Goal.FromSummary {
			start = max(slices.IndexFunc(entries, func(entry *timeline.Entry) bool { return entry.At == d.goal }), 0)
		}
	}
	d.actions = lastActions(t, entries[start:])
	d.addEarlier(entries[:start])
	for i := start; i < len(entries); i++ {
		d.addCurrent(entries[i], entries[i+1:])
	}
	return &d.draft
}

// addEarlier adds what came before the goal.
func (d *drafter) addEarlier(entries []*timeline.Entry) {
	for i, entry := range entries {
		isMessage := entry.Kind == timeline.KindMessage
		switch {
		case isMessage && !slices.ContainsFunc(entries[i+1:], isSpeech):
			d.say(partAnswered, schemas.RoleAgent, entry)
		case entry.Kind == timeline.KindPrompt:
			d.addPrompt(partEarlierPrompt, entry)
		case isMessage && isRepliedTo(entries[i+1:]), entry == d.proposal:
			d.say(partEarlierClosing, schemas.RoleAgent, entry)
		case isMessage:
			d.say(partEarlierNarration, schemas.RoleAgent, entry)
		case entry.Kind == timeline.KindReport:
			d.say(partEarlierNarration, schemas.RoleSubagent, entry)
		default:
			d.addOther(entry)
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

// addCurrent adds an entry from the goal on.
func (d *drafter) addCurrent(entry *timeline.Entry, following []*timeline.Entry) {
	isGoal := entry.At == d.goal
	if isGoal && entry.Kind == timeline.KindPrompt && entry.Prompt.Body == "" {
		d.goalRef = entry.At.Ref()
	}
	switch {
	case entry.Kind == timeline.KindPrompt && (isGoal || entry.At == d.task.Recent):
		d.addPrompt(partRequest, entry)
	case entry.Kind == timeline.KindPrompt:
		d.addPrompt(partDirection, entry)
	case isGoal:
		d.say(partRequest, schemas.RoleSummary, entry)
	case entry == d.proposal:
		d.say(partRequest, schemas.RoleAgent, entry)
	case entry.Kind == timeline.KindMessage && isRepliedTo(following):
		d.say(partAnswered, schemas.RoleAgent, entry)
	case entry.Kind == timeline.KindMessage:
		d.say(partNarration, schemas.RoleAgent, entry)
	case entry.Kind == timeline.KindReport:
		d.say(partReport, schemas.RoleSubagent, entry)
	case entry.Kind == timeline.KindCall:
		d.addCall(entry, following)
	default:
		d.addOther(entry)
	}
}

func (d *drafter) say(part part, role schemas.Role, entry *timeline.Entry) {
	d.add(part, role, entry.Text, entry.At)
}

func (d *drafter) addPrompt(part part, entry *timeline.Entry) {
	const worthSparing = 200
	isRepeat := len(entry.Text) > worthSparing && entry.At != d.goal && len(d.items) > 0 && strings.HasSuffix(d.items[len(d.items)-1].Text, entry.Text)
	switch {
	case isRepeat: // sent again after an error, or passed on by a slash command
	case !entry.Prompt.Generated:
		d.add(part, schemas.RoleUser, Join("\n\n", entry.Text, entry.Prompt.Body), entry.At)
	case entry == d.task.Entries[0] && !entry.Prompt.TakesOver:
		// The session that it was written from is gone. Any other handover prompt only repeats what stands before it.
		d.say(partRequest, schemas.RoleSummary, entry)
	}
}

func (d *drafter) addCall(entry *timeline.Entry, following []*timeline.Entry) {
	call := entry.Call
	line, isShown := d.actions[call]
	switch {
	case call.Tool == history.Question && isRestated(call.Text, following):
		d.add(partEarlierNarration, schemas.RoleAgent, call.Text, entry.At)
	case call.Tool == history.Question:
		d.add(partNarration, schemas.RoleAgent, call.Text, entry.At)
	case isShown:
		d.add(partAction, schemas.RoleAction, line, entry.At)
	default:
		d.addOther(entry)
	}
	if child := d.reports[call]; child != nil {
		d.add(partReport, schemas.RoleSubagent, child.LastWords, child.LastWordsAt)
	}
}

// isRestated reports whether the answer to a form begins with its question, as most clients record it.
func isRestated(question string, following []*timeline.Entry) bool {
	if len(following) == 0 || following[0].Kind != timeline.KindPrompt {
		return false
	}
	restated, _, hasAnswer := strings.Cut(following[0].Text, " → ")
	return hasAnswer && strings.HasPrefix(question, restated)
}

func (d *drafter) addOther(entry *timeline.Entry) {
	switch {
	case entry == d.summary:
		d.say(partLatestSummary, schemas.RoleSummary, entry)
	case entry.Kind == timeline.KindGap:
		d.omitted.prompts += entry.Gap.Prompts
		d.omitted.messages += entry.Gap.Messages
		d.omitted.actions += entry.Gap.Calls
	case entry.Kind == timeline.KindCall && isAction(entry.Call):
		d.omitted.actions++
	}
}
