package tracker

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

const maxSavedText = 400

// handoff writes the block that a new session is started with.
func (f *findings) handoff(next step) string {
	command := "/progress-tracker:prog-next"
	if next.verify {
		command = "/progress-tracker:prog-done"
	}
	var fields []string
	if f.Feature != nil {
		fields = f.featureFields(next)
	} else if f.Project != nil {
		fields = []string{fmt.Sprintf("Project: %d/%d features done", f.Project.Completed, f.Project.Total)}
	}
	fields = slices.DeleteFunc(fields, func(field string) bool { return field == "" })
	end := []string{field("ProjectRoot", f.projectRoot), "→ " + onOneLine(next.closing)}
	return strings.Join(slices.Concat([]string{command, ""}, fields, end), "\n")
}

// featureFields may return empty fields, which are left out.
func (f *findings) featureFields(next step) []string {
	name := strings.ReplaceAll(cell(f.Feature.Name), `"`, "'")
	title := joined(field("Feature", fmt.Sprintf(`%d "%s"`, f.Feature.ID, name)), field("Phase", cell(f.Phase)))
	branch := field("Branch", cell(f.current.Branch))
	if f.inWorktree {
		branch = joined(branch, field("Worktree", f.current.Worktree))
	}
	return slices.Concat([]string{title}, f.planFields(next), []string{branch})
}

func (f *findings) planFields(next step) []string {
	plan := field("Plan", cell(f.Plan.Path))
	planAndTasks := plan
	if f.Plan.TasksTotal > 0 {
		planAndTasks = joined(plan, fmt.Sprintf("Tasks: %d/%d done", f.Plan.TasksDone, f.Plan.TasksTotal))
	}
	switch kind := caseOfPhase(f.Phase); {
	case next.verify:
		return []string{planAndTasks}
	case next.resumes && kind == schemas.CaseApproved:
		return []string{planAndTasks, f.savedField("PlanSummary"), field("Bucket", f.bucket()), field("Next", f.Plan.NextTask)}
	case next.resumes:
		return []string{planAndTasks, field("Next", cmp.Or(f.Plan.NextTask, f.savedText("Next")))}
	case kind == schemas.CaseDraft:
		return []string{plan, f.savedField("PlanSummary")}
	case kind == schemas.CaseClarifying:
		return []string{f.savedField("Questions")}
	}
	return []string{plan}
}

// savedText returns next_action, the state's only free text, without its label.
func (f *findings) savedText(label string) string {
	return text.Clip(strings.TrimSpace(strings.TrimPrefix(f.NextAction, label+":")), maxSavedText)
}

// savedField gives next_action this label only if it opens with it, and else the label "Saved".
func (f *findings) savedField(label string) string {
	if !strings.HasPrefix(f.NextAction, label+":") {
		return field("Saved", f.savedText(label))
	}
	return field(label, f.savedText(label))
}

// field is "" for an empty value.
func field(label, value string) string {
	if value == "" {
		return ""
	}
	return label + ": " + onOneLine(value)
}

// onOneLine keeps stored text from starting a line of its own.
func onOneLine(text string) string {
	return strings.Map(func(char rune) rune {
		if unicode.IsControl(char) || unicode.IsSpace(char) {
			return ' '
		}
		return char
	}, text)
}

// cell keeps a value from opening another field on a shared line.
func cell(value string) string { return strings.ReplaceAll(value, "|", "/") }

func joined(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + " | " + second
}
