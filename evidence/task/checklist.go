package task

import (
	"path"
	"slices"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/timeline"
	"mcp-recover/evidence/wording"
	"mcp-recover/internal/outline"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

// checklist is a Markdown file that may be the task's plan.
type checklist struct {
	path     string // as recorded
	at       timeline.Moment
	isNamed  bool // the user pointed to it
	isTicked bool
}

// findChecklist returns the checklist that the thread ticked, wrote before it began, or was told to follow.
func (t *Task) findChecklist() (Plan, bool) {
	candidates := []*checklist{tickedChecklist(t.Entries), writtenChecklist(t.Entries)}
	for _, candidate := range append(candidates, t.namedChecklists()...) {
		if candidate == nil {
			continue
		}
		if plan, ok := t.readChecklist(*candidate); ok {
			return plan, true
		}
	}
	return Plan{}, false
}

func isMarkdown(file string) bool { return strings.EqualFold(path.Ext(file), ".md") }

func countTicks(text string) int { return strings.Count(text, "[x] ") + strings.Count(text, "[X] ") }

func tickedChecklist(entries []*timeline.Entry) *checklist {
	for _, entry := range slices.Backward(entries) {
		if entry.Kind != timeline.KindCall {
			continue
		}
		for _, edit := range entry.Call.Changes {
			if isMarkdown(edit.Path) && strings.Contains(edit.Old, "[ ]") && countTicks(edit.New+" ") > countTicks(edit.Old+" ") {
				return &checklist{path: edit.Path, at: entry.At, isTicked: true}
			}
		}
	}
	return nil
}

// writtenChecklist passes over one that follows edits to code: that is a document of the work, not its plan.
func writtenChecklist(entries []*timeline.Entry) *checklist {
	for _, entry := range entries {
		if entry.Kind != timeline.KindCall {
			continue
		}
		for _, edit := range entry.Call.Changes {
			if isMarkdown(edit.Path) && edit.Op == history.Write && strings.Count(edit.New, "[ ] ") >= 2 {
				return &checklist{path: edit.Path, at: entry.At}
			}
		}
		if entry.Call.ChangesCode() {
			break
		}
	}
	return nil
}

// namedChecklists lists the Markdown files that a prompt names, if it says to follow them or code was then edited.
func (t *Task) namedChecklists() []*checklist {
	const longestPrompt = 1000 // a longer one names files for other reasons
	var named []*checklist
	prompts, _ := t.prompts()
	for _, prompt := range slices.Backward(prompts) {
		if len(prompt.Text) > longestPrompt || !strings.Contains(prompt.Text, ".md") {
			continue
		}
		editedCode := slices.ContainsFunc(t.Workspace.EditedAfter(prompt.At), func(file string) bool { return !timeline.IsProse(file) })
		if !editedCode && !wording.Read(prompt.Text).Match(wording.Follow) {
			continue
		}
		for _, name := range filesNamedIn(prompt.Text) {
			if isMarkdown(name) {
				named = append(named, &checklist{path: history.JoinPath(t.Timeline.Launch, name), at: prompt.At, isNamed: true})
			}
		}
	}
	return named
}

func (t *Task) readChecklist(list checklist) (Plan, bool) {
	file, inside := t.Workspace.Locate(list.path)
	if !inside {
		return Plan{}, false
	}
	plan := Plan{Source: schemas.PlanProse, File: file, At: list.at, Updated: list.at}
	if list.isTicked {
		plan.At = t.Start
	}
	plan.Unapproved = !list.isNamed && !list.isTicked && !t.isApprovedOrBegun(list.at)
	blocks := outline.Parse(text.Clip(t.textOf(list.path, file), maxPlanText))
	plan.Check = Quote{checkSection(blocks), list.at}
	for _, block := range blocks {
		step := Step{Quote: Quote{outline.OneLine(block.Text), list.at}, Status: schemas.StepPending}
		if block.Box == outline.Checked {
			step.Status = schemas.StepDone
		}
		if block.Box != outline.NoBox {
			plan.Steps = append(plan.Steps, step)
		}
	}
	// A list that nobody ticks says nothing of the work done since.
	if !list.isTicked && len(t.Workspace.EditedAfter(list.at)) > 0 {
		plan.Steps = unticked(plan.Steps, list.at).resolve(t.Entries, t.AllChecks, t.Ending.Cause == schemas.CauseNone)
	}
	return plan, len(plan.Steps) >= 2
}

func unticked(steps []Step, at timeline.Moment) *prosePlan {
	plan := &prosePlan{at: at}
	for _, step := range steps {
		box := outline.NoBox
		if step.Status == schemas.StepDone {
			box = outline.Checked
		}
		plan.steps = append(plan.steps, newProseStep(step.Text, box))
	}
	return plan
}

// textOf prefers the disk, and otherwise replays the thread's own edits.
func (t *Task) textOf(recorded, located string) string {
	if t.Workspace.Read != nil {
		if text, ok := t.Workspace.Read(located); ok {
			return text
		}
	}
	var draft history.Draft
	text := ""
	for _, entry := range t.Entries {
		for i := 0; entry.Kind == timeline.KindCall && i < len(entry.Call.Changes); i++ {
			if edit := entry.Call.Changes[i]; edit.Path == recorded {
				proposal, _ := draft.Apply(edit)
				text = proposal.Text
			}
		}
	}
	return text
}
