package tracker

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"mcp-recover/evidence/excerpt"
	"mcp-recover/schemas"
)

var closings = map[schemas.Case]string{
	schemas.CaseVerify:     "Context pre-loaded. Run verification and commit.",
	schemas.CaseExecute:    "Context pre-loaded. Resume from next task.",
	schemas.CasePlanning:   "Context pre-loaded. Confirm the feature, then restart planning.",
	schemas.CaseIdle:       "Context pre-loaded. Auto-selects and starts next pending feature.",
	schemas.CaseApproved:   "Context pre-loaded. Implement the approved plan.",
	schemas.CaseDraft:      "Context pre-loaded. Show the plan for approval.",
	schemas.CaseClarifying: "Context pre-loaded. Ask the questions again.",
	schemas.CaseCorrupt:    "Repair the tracking state before running this.",
	schemas.CaseElsewhere:  "Switch to the recorded branch and worktree before running this.",
}

// handoff writes the block that a new session is started with.
func (f *findings) handoff() string {
	command, closing := "/progress-tracker:prog-next", closings[f.Case]
	switch {
	case f.Phase == phaseExecuted:
		command = "/progress-tracker:prog-done"
	case f.Case == schemas.CaseIdle && (f.NextFeature == nil || f.NextFeature.Deferred):
		closing = "No feature is pending: resume a deferred one or add one first."
	case f.Case == schemas.CaseExecute || f.Case == schemas.CasePlanning && f.Phase == phasePlanned:
		if closing = closings[schemas.CaseExecute]; !f.Plan.Valid {
			closing = "Recreate the plan, then resume from next task."
		}
	}
	var fields []string
	if f.Feature != nil {
		fields = f.featureFields()
	} else if f.Project != nil {
		fields = []string{fmt.Sprintf("Project: %d/%d features done", f.Project.Completed, f.Project.Total)}
	}
	fields = slices.DeleteFunc(fields, func(field string) bool { return field == "" })
	return strings.Join(slices.Concat([]string{command, ""}, fields, []string{field("ProjectRoot", f.projectRoot), "→ " + closing}), "\n")
}

func (f *findings) featureFields() []string {
	plan, branch := field("Plan", cell(f.Plan.Path)), field("Branch", cell(f.current.Branch))
	if f.inWorktree {
		branch = joined(branch, field("Worktree", f.current.Worktree))
	}
	tasks := ""
	if f.Plan.TasksTotal > 0 {
		tasks = fmt.Sprintf("Tasks: %d/%d done", f.Plan.TasksDone, f.Plan.TasksTotal)
	}
	var middle []string
	switch kind := caseOfPhase(f.Phase); {
	case kind == schemas.CaseVerify:
		middle = []string{joined(plan, tasks)}
	case kind == schemas.CaseExecute || f.Phase == phasePlanned:
		middle = []string{joined(plan, tasks), field("Next", cmp.Or(f.Plan.NextTask, f.saved("Next")))}
	case kind == schemas.CaseApproved:
		middle = []string{joined(plan, tasks), f.savedField("PlanSummary"), field("Bucket", f.bucket()), field("Next", f.Plan.NextTask)}
	case kind == schemas.CaseDraft:
		middle = []string{plan, f.savedField("PlanSummary")}
	case kind == schemas.CaseClarifying:
		middle = []string{f.savedField("Questions")}
	}
	name := strings.ReplaceAll(cell(f.Feature.Name), `"`, "'")
	title := joined(field("Feature", fmt.Sprintf(`%d "%s"`, f.Feature.ID, name)), field("Phase", cell(f.Phase)))
	return slices.Concat([]string{title}, middle, []string{branch})
}

// saved returns next_action, the state's only free text, without its label.
func (f *findings) saved(label string) string {
	return excerpt.Clip(strings.TrimSpace(strings.TrimPrefix(f.NextAction, label+":")), 400)
}

// savedField gives next_action this label only if it claims it.
func (f *findings) savedField(label string) string {
	if !strings.HasPrefix(f.NextAction, label+":") {
		return field("Saved", f.saved(label))
	}
	return field(label, f.saved(label))
}

// field keeps a value on its line, and is "" for an empty one.
func field(label, value string) string {
	if value == "" {
		return ""
	}
	return label + ": " + strings.Map(func(char rune) rune {
		if unicode.IsControl(char) || unicode.IsSpace(char) {
			return ' '
		}
		return char
	}, value)
}

// cell keeps a value from opening another field on a shared line.
func cell(value string) string { return strings.ReplaceAll(value, "|", "/") }

func joined(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + " | " + second
}
