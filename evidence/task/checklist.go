package task

import (
	"path"
	"slices"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/timeline"
	"mcp-recover/internal/files"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

// checklist is a Markdown file that may be the task's plan.
type checklist struct {
	path     string // as recorded
	at       timeline.Moment
	isTicked bool
}

// findChecklist returns the latest checklist that the thread ticked, or else one that it wrote or the user named.
func (t *Task) findChecklist() (Plan, bool) {
	const mostRead = 4
	var ticked, others []checklist
	for _, entry := range slices.Backward(t.Entries) {
		for _, list := range t.checklistsIn(entry) {
			switch {
			case list.isTicked && len(ticked) == 0:
				ticked = append(ticked, list)
			case !list.isTicked && !t.Recent.After(entry.At) && len(others) < mostRead:
				others = append(others, list)
			}
		}
	}
	for _, list := range append(ticked, others...) {
		if plan, ok := t.readChecklist(list); ok {
			return plan, true
		}
	}
	return Plan{}, false
}

var markdownFile = text.Regexp(`[\w\p{Latin}\p{Cyrillic}./-]+\.md\b`)

func (t *Task) checklistsIn(entry *timeline.Entry) []checklist {
	const longestPrompt = 1000 // a longer one names files for other reasons
	var lists []checklist
	if isUsersOwn(entry) && len(entry.Text) <= longestPrompt && !t.Recent.After(entry.At) && strings.Contains(entry.Text, ".md") {
		for _, name := range markdownFile().FindAllString(entry.Text, -1) {
			lists = append(lists, checklist{path: files.JoinPath(t.Timeline.Launch, name), at: entry.At})
		}
	}
	for _, edit := range changesOf(entry) {
		switch {
		case !strings.EqualFold(path.Ext(edit.Path), ".md"):
		case strings.Contains(edit.Old, "[ ]") && countTicks(edit.New) > countTicks(edit.Old):
			lists = append(lists, checklist{edit.Path, entry.At, true})
		case edit.Op == history.Write && strings.Count(edit.New, "[ ] ") >= 2:
			lists = append(lists, checklist{path: edit.Path, at: entry.At})
		}
	}
	return lists
}

func countTicks(content string) int {
	return strings.Count(content, "[x]") + strings.Count(content, "[X]")
}

func (t *Task) readChecklist(list checklist) (Plan, bool) {
	file, inside := t.Workspace.Locate(list.path)
	if !inside {
		return Plan{}, false
	}
	document := text.Clip(t.textOf(list.path, file), maxPlanText)
	plan := Plan{Source: schemas.PlanProse, File: file, Document: Quote{document, list.at}, Updated: list.at}
	// An empty box says nothing of the work if the thread edits code and ticks nothing.
	editedCode := slices.ContainsFunc(t.Workspace.Files, func(file timeline.File) bool {
		return !file.Incidental && !timeline.IsProse(file.Path) && file.Last.After(t.Recent)
	})
	unticked := schemas.StepPending
	if editedCode && !list.isTicked {
		unticked = schemas.StepUnknown
	}
	statuses := map[text.Box]schemas.StepStatus{text.Checked: schemas.StepDone, text.Begun: schemas.StepInProgress, text.Unchecked: unticked}
	for _, block := range text.Outline(document) {
		if status, hasBox := statuses[block.Box]; hasBox {
			plan.Steps = append(plan.Steps, Step{Quote: Quote{text.OneLine(block.Text), list.at}, Status: status})
		}
	}
	return plan, len(plan.Steps) >= 2 && t.isCurrent(plan)
}

// textOf prefers the disk, and otherwise replays the thread's own edits.
func (t *Task) textOf(recorded, located string) string {
	if t.Workspace.Read != nil {
		if content, ok := t.Workspace.Read(located); ok {
			return content
		}
	}
	var draft history.Draft
	content := ""
	for _, entry := range t.Entries {
		for _, edit := range changesOf(entry) {
			if edit.Path == recorded {
				proposal, _ := draft.Apply(edit)
				content = proposal.Text
			}
		}
	}
	return content
}
