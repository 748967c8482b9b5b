package task

import (
	"cmp"
	"slices"
	"strings"

	"mcp-recover/evidence/timeline"
	"mcp-recover/evidence/wording"
	"mcp-recover/internal/outline"
	"mcp-recover/internal/text"
)

// Of a longer text only the start is searched for a plan.
const maxPlanText = 256 << 10

// prosePlan is a plan that no record gives a status for.
type prosePlan struct {
	steps []proseStep
	at    timeline.Moment
	title string
	file  string
	check Quote
	// named is true if it was called a plan, and not just introduced as the agent's intent.
	named bool
	// isDocument is true if it came from a plan mode or from the user, and isPasted if from the user.
	isDocument bool
	isPasted   bool
}

// supersedes reports whether the plan replaces a todo list that was last written at a moment.
func (p *prosePlan) supersedes(listed timeline.Moment) bool {
	return p.isDocument && len(p.steps) > 0 && p.at.After(listed)
}

// findProsePlan prefers a document, then a list that was called a plan, then any list of intentions; of each, the latest.
func findProsePlan(entries []*timeline.Entry) *prosePlan {
	if document := findDocument(entries); document != nil {
		return document
	}
	var unnamed *prosePlan
	for i, entry := range slices.Backward(entries) {
		if entry.Kind != timeline.KindMessage {
			continue
		}
		plan := listedPlan(entry)
		switch {
		case plan == nil || isClosingSummary(plan, entries, i):
		case plan.named:
			return plan
		case unnamed == nil:
			unnamed = plan
		}
	}
	return unnamed
}

func findDocument(entries []*timeline.Entry) *prosePlan {
	var found *prosePlan
	for _, entry := range slices.Backward(entries) {
		var plan *prosePlan
		switch entry.Kind {
		case timeline.KindProposal:
			plan = documentPlan(entry.Text, entry.At)
			plan.file = entry.Path
		case timeline.KindPrompt:
			plan = pastedPlan(entry)
		default:
		}
		if plan == nil {
			continue
		}
		// A client may record one plan several times. Work counts from the first.
		if found != nil && !slices.EqualFunc(found.steps, plan.steps, func(a, b proseStep) bool { return a.text == b.text }) {
			break
		}
		if found != nil {
			plan.file = cmp.Or(found.file, plan.file)
		}
		found = plan
	}
	return found
}

// isClosingSummary recognises a list in a turn's last message that tells what was done, not what is to do.
func isClosingSummary(plan *prosePlan, entries []*timeline.Entry, index int) bool {
	start := index
	for start > 0 && !entries[start].OpensTurn() {
		start--
	}
	end := index + 1
	for end < len(entries) && !entries[end].OpensTurn() {
		end++
	}
	turn := timeline.Turn{Entries: entries[start:end]}
	usedToolsAfter := timeline.Turn{Entries: entries[index:end]}.UsedTools()
	if turn.CutShort() || usedToolsAfter {
		return false
	}
	saysWhatIsLeft := slices.ContainsFunc(plan.steps, func(step proseStep) bool { return step.box == outline.Unchecked })
	return !plan.named || turn.Edited() && !saysWhatIsLeft
}

// listedPlan looks for a plan in one of the agent's messages. Most lists are
// findings, options or a summary, so the sentence before it must say otherwise.
func listedPlan(message *timeline.Entry) *prosePlan {
	if !mayHoldList(message.Text) {
		return nil
	}
	blocks := outline.Parse(text.Clip(message.Text, maxPlanText))
	for i, intro := range blocks {
		if intro.Kind != outline.Heading && (intro.Kind != outline.Paragraph || intro.Level > 0) {
			continue
		}
		words := wording.Read(wording.LastSentence(intro.Text))
		named := words.Match(wording.PlanName)
		if !named && !words.Match(wording.Intent) || words.Match(wording.NotPlan) {
			continue
		}
		steps := listSteps(blocks[i+1:], named)
		if len(steps) == 0 && named {
			steps = numberedHeadings(blocks[i+1:])
		}
		if len(steps) >= 2 {
			return &prosePlan{steps: steps, at: message.At, named: named}
		}
	}
	return nil
}

// mayHoldList spares most messages the Markdown parser.
func mayHoldList(text string) bool {
	return slices.ContainsFunc([]string{"\n2. ", "\n2) ", "\n- ", "\n* ", "\n#"}, func(mark string) bool { return strings.Contains(text, mark) })
}

func isPastedPlan(prompt string) bool { return pastedPlan(&timeline.Entry{Text: prompt}) != nil }

// pastedPlan recognises a prompt that hands over an approved plan.
func pastedPlan(prompt *timeline.Entry) *prosePlan {
	_, rest, _ := strings.Cut(prompt.Text, "\n")
	words := opening(prompt.Text)
	if !words.Match(wording.Follow) || !words.Match(wording.PlanName) || !mayHoldList("\n"+rest) {
		return nil
	}
	plan := documentPlan(rest, prompt.At)
	plan.isPasted = true
	return plan
}
