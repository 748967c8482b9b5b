package task

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/timeline"
	"mcp-recover/evidence/wording"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

// role is what a prompt does to the task before it.
type role int

const (
	newTask role = iota
	direction
	// likelyDirection may be a new task, but came while the earlier one was unfinished.
	likelyDirection
)

// boundaries tells where tasks begin. Each prompt is judged by the turns beside
// it alone, so only the last few prompts of a long thread are ever looked at.
type boundaries struct {
	turns []timeline.Turn
	todos todoHistory
}

// roleOf judges the prompt that opens a turn.
func (b boundaries) roleOf(index int) role {
	prompt := b.turns[index].Prompt()
	words := opening(prompt.Text)
	switch {
	case prompt.Prompt.OpensSession:
		return newTask
	case prompt.Prompt.TakesOver, prompt.Prompt.Via == history.Accepted, b.isFollowUp(index):
		return direction
	case prompt.Prompt.Generated, words.Match(wording.Dismissal), isPastedPlan(prompt.Text), !b.hasEarlierRequest(index):
		return newTask
	case words.Match(wording.Objection, wording.Resume), b.isClarification(index), b.confirmsTakeover(index):
		return direction
	case b.todos.turns[index].goesOnWithList && b.leftUnfinished(index-1):
		return direction
	case words.Match(wording.Correction), b.followsUnfinishedWork(index):
		return likelyDirection
	case b.answersPlan(index):
		return direction
	}
	return newTask
}

// opening returns the start of a prompt: pasted text further down must not decide its role.
func opening(content string) wording.Words {
	firstLine, _, _ := strings.Cut(content, "\n")
	return wording.Read(text.Clip(firstLine, 120))
}

// isFollowUp recognises a prompt that means nothing without what came before.
// Length alone cannot: "lint fail" is a task.
func (b boundaries) isFollowUp(index int) bool {
	const longest, longestAnswer = 80, 16
	prompt := b.turns[index].Prompt()
	if len(prompt.Text) > longest || prompt.Prompt.Body != "" {
		return false
	}
	words := wording.Read(prompt.Text)
	isSign := utf8.RuneCountInString(prompt.Text) == 1 || !strings.ContainsFunc(prompt.Text, unicode.IsLetter)
	isShortAnswer := words.Count() <= 2 && len(prompt.Text) <= longestAnswer && b.askedBefore(index)
	return isSign || isShortAnswer || words.Only(wording.GoAhead, wording.Errand)
}

func (b boundaries) askedBefore(index int) bool {
	return index > 0 && questionEnding(b.turns[index-1]).Text != ""
}

// questionEnding returns the question with which the agent ended a turn, if it did.
func questionEnding(turn timeline.Turn) Quote {
	message := turn.Last(timeline.KindMessage)
	if message == nil || turn.CutShort() {
		return Quote{}
	}
	return Quote{wording.ClosingQuestion(message.Text), message.At}
}

// hasEarlierRequest is false where all before is a greeting or the like that led to no work.
func (b boundaries) hasEarlierRequest(index int) bool {
	for i := index - 1; i >= 0; i-- {
		turn := b.turns[i]
		if turn.UsedTools() || turn.Last(timeline.KindSummary) != nil || turn.Prompt() != nil && isSubstantial(turn.Prompt().Text) {
			return true
		}
	}
	return false
}

// isSubstantial tells a request from "hi" or "test".
func isSubstantial(prompt string) bool { return len(prompt) >= 20 || wording.Read(prompt).Count() > 2 }

// isClarification recognises an answer that drew no work, only another question, which the user then waved through.
func (b boundaries) isClarification(index int) bool {
	next := index + 1
	if next == len(b.turns) || b.turns[index].UsedTools() {
		return false
	}
	return b.askedBefore(index) && b.askedBefore(next) && b.isFollowUp(next)
}

// confirmsTakeover recognises a reply such as "Yes, and mind the docs" to an agent that has only recovered another's work.
func (b boundaries) confirmsTakeover(index int) bool {
	before := b.turns[index-1]
	hasRecovered := slices.ContainsFunc(before.Entries, func(entry *timeline.Entry) bool {
		return entry.Kind == timeline.KindCall && entry.Call.Calls("recover_session")
	})
	if !hasRecovered || before.Edited() {
		return false
	}
	clauses := wording.Clauses(b.turns[index].Prompt().Text)
	return len(clauses) > 0 && wording.Read(clauses[0]).Match(wording.GoAhead, wording.Resume)
}

func (b boundaries) followsUnfinishedWork(index int) bool {
	if b.todos.turns[index].startsNewList {
		return b.turns[index-1].CutShort()
	}
	if b.leftUnfinished(index-1) || goesOnFromReport(b.turns[index]) {
		return true
	}
	// An aside leaves the work as unfinished as it was before any asides.
	if !b.isAside(index) {
		return false
	}
	before := index - 1
	for before > 0 && b.isAside(before) && !b.leftUnfinished(before) {
		before--
	}
	return b.leftUnfinished(before) || leftPlanUnderWay(b.turns[before])
}

// goesOnFromReport is true if a turn's work was set off by an earlier subagent's report, and not by its prompt.
func goesOnFromReport(turn timeline.Turn) bool {
	first := slices.IndexFunc(turn.Entries, func(entry *timeline.Entry) bool {
		return entry.Kind == timeline.KindCall || entry.Kind == timeline.KindReport
	})
	return first >= 0 && turn.Entries[first].Kind == timeline.KindReport
}

func (b boundaries) leftUnfinished(index int) bool {
	return b.turns[index].CutShort() && !onlyCompacted(b.turns[index]) || b.todos.turns[index].leftOpen
}

// onlyCompacted recognises the part of a record before its first prompt that holds no more than a summary.
func onlyCompacted(turn timeline.Turn) bool { return turn.Prompt() == nil && !turn.UsedTools() }

func (b boundaries) isAside(index int) bool { return b.isSideQuestion(index) || b.isRemark(index) }

// isRemark recognises a prompt that drew only a word in reply: no work, no plan and no question.
func (b boundaries) isRemark(index int) bool {
	const longestReply = 200
	turn := b.turns[index]
	reply := turn.Last(timeline.KindMessage)
	if turn.Prompt() == nil || reply == nil || turn.CutShort() || turn.UsedTools() {
		return false
	}
	return len(reply.Text) <= longestReply && listedPlan(reply) == nil && questionEnding(turn).Text == ""
}

func (b boundaries) isSideQuestion(index int) bool {
	turn := b.turns[index]
	return turn.Prompt() != nil && wording.IsQuestion(turn.Prompt().Text) && !turn.Edited() && !b.todos.turns[index].wasWritten
}

// answersPlan is true if the turn before proposed a plan and went no further.
func (b boundaries) answersPlan(index int) bool {
	before := b.turns[index-1]
	for _, entry := range before.Entries {
		if entry.Kind == timeline.KindCall && entry.Call.ChangesCode() {
			return false
		}
	}
	if before.Last(timeline.KindProposal) != nil || writtenChecklist(before.Entries) != nil {
		return true
	}
	closing := before.Last(timeline.KindMessage)
	if closing == nil || before.Edited() {
		return false
	}
	listed := listedPlan(closing)
	return listed != nil && listed.named
}

func leftPlanUnderWay(turn timeline.Turn) bool {
	plan := findProsePlan(turn.Entries)
	if plan == nil {
		return false
	}
	for _, step := range plan.resolve(turn.Entries, nil, true) {
		if step.Status == schemas.StepPending && !step.IsCheck() {
			return true
		}
	}
	return false
}

// queuedTask returns a request that was typed while the agent answered a mere question, and that led to edits.
func queuedTask(turn timeline.Turn) int {
	if prompt := turn.Prompt(); prompt != nil && !isInquiry(prompt.Text) {
		return -1
	}
	for i, entry := range turn.Entries {
		if entry.Kind == timeline.KindPrompt && entry.Prompt.Via == history.Queued {
			if triesToEdit(turn.Entries[i:]) && isSubstantial(entry.Text) {
				return i
			}
			return -1
		}
	}
	return -1
}

func isInquiry(prompt string) bool {
	return wording.IsQuestion(prompt) && opening(prompt).Match(wording.Inquiry)
}

func triesToEdit(entries []*timeline.Entry) bool {
	return slices.ContainsFunc(entries, func(entry *timeline.Entry) bool {
		return entry.Kind == timeline.KindCall && (entry.Call.Tool == history.Editor || len(entry.Call.Changes) > 0)
	})
}
