package recovery

import (
	"slices"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/task"
	"mcp-recover/evidence/timeline"
	"mcp-recover/internal/digest"
)

type draftOptions struct {
	onlyTask bool
	// isOwn is true for the caller's own thread, which already has its latest summary.
	isOwn bool
}

// drafter lays a thread out as the entries that a conversation may hold.
type drafter struct {
	draftOptions
	task  *task.Task
	draft *digest.Draft
	// actions holds the line for each of the last few runs of calls, by its first call.
	actions map[*timeline.Call]string
	merged  map[*timeline.Call]bool // the calls that such a line covers
	// reports holds the answers that are only in a child's own record, by the call that started it.
	reports      map[*timeline.Call]*timeline.Child
	lastSummary  *timeline.Entry
	lastProposal *timeline.Entry
}

func draftOf(t *task.Task, options draftOptions) *digest.Draft {
	d := &drafter{draftOptions: options, task: t, draft: &digest.Draft{}, reports: map[*timeline.Call]*timeline.Child{}}
	d.actions, d.merged = lastActions(t)
	for _, child := range t.Timeline.Children {
		if child.Call != nil && !child.Reported && child.LastWords != "" {
			d.reports[child.Call] = child
		}
	}
	var entries []*timeline.Entry
	for _, turn := range t.Timeline.Turns {
		entries = append(entries, turn.Entries...)
		if summary := turn.Last(timeline.KindSummary); summary != nil {
			d.lastSummary = summary
		}
		if proposal := turn.Last(timeline.KindProposal); proposal != nil {
			d.lastProposal = proposal
		}
	}
	start := len(entries) - len(t.Entries)
	d.addEarlier(entries[:start])
	for i, entry := range t.Entries {
		d.add(entry, t.Entries[i+1:])
	}
	return d.draft
}

// addEarlier adds what came before the task.
func (d *drafter) addEarlier(entries []*timeline.Entry) {
	answered := -1
	for i, entry := range slices.Backward(entries) {
		if entry.Kind == timeline.KindPrompt {
			break
		}
		if entry.Kind == timeline.KindMessage {
			answered = i
			break
		}
	}
	for i, entry := range entries {
		switch {
		case i == answered:
			d.say(digest.Answered, digest.Agent, entry)
		case d.onlyTask:
		case entry.Kind == timeline.KindPrompt:
			d.addPrompt(digest.EarlierPrompt, entry)
		case entry.Kind == timeline.KindMessage && isRepliedTo(entries[i+1:]), entry == d.lastProposal:
			d.say(digest.EarlierClosing, digest.Agent, entry)
		case entry.Kind == timeline.KindMessage:
			d.say(digest.EarlierNarration, digest.Agent, entry)
		case entry.Kind == timeline.KindReport:
			d.say(digest.EarlierNarration, digest.Subagent, entry)
		default:
			d.addOther(entry)
		}
	}
}

// isRepliedTo reports whether the user replies before the agent speaks again.
func isRepliedTo(following []*timeline.Entry) bool {
	for _, entry := range following {
		isReply := entry.Kind == timeline.KindPrompt && entry.Prompt.Via != history.Queued
		if isReply || entry.Kind == timeline.KindMessage {
			return isReply
		}
	}
	return false
}

// add adds an entry of the task in hand.
func (d *drafter) add(entry *timeline.Entry, following []*timeline.Entry) {
	goal := d.task.Goal
	isGoal := goal != nil && entry.At == goal.At
	if isGoal && entry.Kind == timeline.KindPrompt && entry.Text == goal.Text && entry.Prompt.Body == "" {
		d.draft.SetGoal(entry.At.Ref())
	}
	switch {
	case entry.Kind == timeline.KindPrompt && isGoal:
		d.addPrompt(digest.Request, entry)
	case entry.Kind == timeline.KindPrompt:
		d.addPrompt(digest.Direction, entry)
	case isGoal:
		d.say(digest.Request, digest.Summary, entry)
	case entry == d.lastProposal:
		d.say(digest.Request, digest.Agent, entry)
	case entry.Kind == timeline.KindMessage && isRepliedTo(following):
		d.say(digest.Answered, digest.Agent, entry)
	case entry.Kind == timeline.KindMessage:
		d.say(digest.Narration, digest.Agent, entry)
	case entry.Kind == timeline.KindReport:
		d.say(digest.Report, digest.Subagent, entry)
	case entry.Kind == timeline.KindCall:
		d.addCall(entry)
	default:
		d.addOther(entry)
	}
}

func (d *drafter) say(part digest.Part, role digest.Role, entry *timeline.Entry) {
	d.draft.Add(part, digest.Entry{Role: role, Text: entry.Text, Ref: entry.At.Ref()})
}

func (d *drafter) addPrompt(part digest.Part, entry *timeline.Entry) {
	prompt := digest.Entry{Role: digest.User, Text: entry.Text, Ref: entry.At.Ref()}
	switch {
	case entry.Prompt.Generated && entry.Prompt.TakesOver:
		return // it only repeats the thread that was spliced in before it
	case entry.Prompt.Generated:
		prompt.Role = digest.Summary
	case entry.Prompt.Body != "":
		prompt.Text += "\n\n" + entry.Prompt.Body
	}
	d.draft.Add(part, prompt)
}

func (d *drafter) addCall(entry *timeline.Entry) {
	call := entry.Call
	switch {
	case call.Tool == history.Question:
		d.draft.Add(digest.Narration, digest.Entry{Role: digest.Agent, Text: call.Text, Ref: entry.At.Ref()})
	case d.actions[call] != "":
		d.draft.Add(digest.Step, digest.Entry{Role: digest.Action, Text: d.actions[call], Ref: entry.At.Ref()})
	case !d.merged[call]:
		d.addOther(entry)
	}
	if child := d.reports[call]; child != nil {
		d.draft.Add(digest.Report, digest.Entry{Role: digest.Subagent, Text: child.LastWords, Ref: child.LastWordsAt.Ref()})
	}
}

func (d *drafter) addOther(entry *timeline.Entry) {
	switch {
	case entry == d.lastSummary && !d.isOwn:
		d.say(digest.LatestSummary, digest.Summary, entry)
	case entry.Kind == timeline.KindGap:
		d.draft.Omit(entry.Gap.Prompts, entry.Gap.Messages, entry.Gap.Calls)
	case entry.Kind == timeline.KindCall && isAction(entry.Call):
		d.draft.Omit(0, 0, 1)
	}
}
