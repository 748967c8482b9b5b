package task

import (
	"cmp"
	"slices"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/timeline"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

// findProposal returns the latest plan from a client's plan mode, if the user approved it or has yet to answer.
func (t *Task) findProposal() (Plan, bool) {
	proposal := t.Last(timeline.KindProposal)
	if proposal == nil || t.Recent.After(proposal.At) {
		return Plan{}, false
	}
	approved, answered := verdictOn(t.Entries[slices.Index(t.Entries, proposal):])
	if answered && !approved {
		return Plan{}, false
	}
	plan := Plan{Source: schemas.PlanProse, Document: quoteOf(proposal), Updated: proposal.At, AwaitsApproval: !answered}
	for _, entry := range t.Entries {
		if entry.Kind == timeline.KindProposal && entry.Text == proposal.Text {
			plan.File = cmp.Or(entry.Path, plan.File)
		}
	}
	for _, step := range numberedSteps(text.Clip(proposal.Text, maxPlanText)) {
		plan.Steps = append(plan.Steps, Step{Quote: Quote{text.OneLine(step), proposal.At}, Status: schemas.StepUnknown})
	}
	return plan, true
}

// verdictOn reads what followed a proposal. The user's own words are an answer, and no approval that can be proved.
func verdictOn(following []*timeline.Entry) (approved, answered bool) {
	for _, entry := range following {
		switch call := entry.Call; {
		case entry.Kind == timeline.KindPrompt:
			return entry.Prompt.Via == history.Accepted, true
		case call == nil:
		case call.Tool == history.Question && call.HasEnded():
			return call.RanThrough(), true
		case call.ChangesCode(): // a client lets no code be edited until its plan is approved
			return true, true
		}
	}
	return false, false
}

// numberedHeading matches "2. ", "Step 2: ", "第2步" and their like in any language.
var numberedHeading = text.Regexp(`^[^\pL\d]*(?:\pL+ +\d+[a-z]?\b|[\p{Han}\p{Katakana}ー]{1,4}\d|\d+[.):、．：])`)

// numberedSteps returns a document's numbered headings, or else a numbered list that is a good part of it.
// A shorter list is as likely to hold findings or tests, so then the steps are left to the reader.
func numberedSteps(document string) []string {
	blocks := text.Outline(document)
	var headings []string
	level := 0
	for _, block := range blocks {
		if block.Kind == text.Heading && (level == 0 || level == block.Level) && numberedHeading().MatchString(block.Text) {
			headings = append(headings, block.Text)
			level = block.Level
		}
	}
	if len(headings) > 1 {
		return headings
	}
	var items []string
	size := 0
	for _, block := range append(blocks, text.Block{}) {
		switch {
		case block.Kind == text.Item && block.Level == 1 && block.Ordered:
			items = append(items, block.Text)
			size += len(block.Text)
		case block.Kind != text.Heading && block.Level > 0 && len(items) > 0:
			size += len(block.Text)
		case len(items) > 1 && size*3 >= len(document):
			return items
		default:
			items = nil
			size = 0
		}
	}
	return nil
}
