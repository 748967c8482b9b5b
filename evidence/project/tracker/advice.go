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

// advise fills in all that is said about resuming. What git needs first outranks the next step.
func (f *findings) advise() {
	next := f.nextStep()
	dirty := f.Dirty != nil && *f.Dirty
	// Only here would resuming mix the changes with other work, or carry them elsewhere.
	changesInTheWay := dirty && (f.Case == schemas.CaseIdle || f.Case == schemas.CaseElsewhere)
	switch {
	case f.obstacle != "":
		next = next.after("Finish or abort what git is doing first: " + f.obstacle + ".")
	case changesInTheWay:
		next = next.after("Commit or stash the uncommitted changes first, as the user chooses.")
		f.Question = &schemas.Question{
			Text:    "There are uncommitted changes. What should be done with them before resuming?",
			Options: []schemas.Option{{Label: "Commit them"}, {Label: "Stash them (git stash -u)"}, {Label: "Cancel, and leave everything as it is"}},
		}
	case dirty && f.Case != schemas.CaseCorrupt:
		next.actions = append(next.actions, "Review the uncommitted changes: keep them if they are this feature's, else commit or stash them (git stash -u). Discard nothing unasked.")
	}
	f.Summary = next.summary
	f.Actions = next.actions
	f.Handoff = f.handoff(next)
	const escalate = ". Save these findings, propose the repair in actions, and ask the user which path to take."
	switch {
	case f.Case == schemas.CaseCorrupt:
		f.Escalation = "The tracking state cannot be trusted" + escalate
	case f.obstacle != "":
		f.Escalation = "Git's state prevents resuming safely: " + f.obstacle + escalate
	case f.Case == schemas.CaseElsewhere && dirty:
		f.Escalation = "The work was recorded elsewhere, and uncommitted changes here stand in the way of switching" + escalate
	}
	if f.Case == schemas.CaseApproved && f.bucket() != f.Feature.Bucket {
		f.Warn("Bucket unknown, defaulting to standard")
	}
}

// after puts an action before a step, in the handoff too.
func (s step) after(action string) step {
	s.actions = slices.Concat([]string{action}, s.actions)
	s.closing = action + " Then: " + strings.TrimPrefix(s.closing, loaded)
	return s
}

const maxSavedText = 400

// handoff writes the block that a new session is started with.
func (f *findings) handoff(next step) string {
	command := "/progress-tracker:prog-next"
	if next.verify {
		command = "/progress-tracker:prog-done"
	}
	fields := ""
	if f.Feature != nil {
		title := fmt.Sprintf(`%d "%s"`, f.Feature.ID, strings.ReplaceAll(cell(f.Feature.Name), `"`, "'"))
		fields = joined("\n",
			joined(" | ", field("Feature", title), field("Phase", cell(f.Phase))),
			joined("\n", f.planFields(next)...),
			joined(" | ", field("Branch", cell(f.current.Branch)), field("Worktree", f.linkedWorktree)))
	} else if f.Project != nil {
		fields = fmt.Sprintf("Project: %d/%d features done", f.Project.Completed, f.Project.Total)
	}
	return command + "\n\n" + joined("\n", fields, field("ProjectRoot", f.projectRoot), "→ "+onOneLine(next.closing))
}

func (f *findings) planFields(next step) []string {
	plan := field("Plan", cell(f.Plan.Path))
	planAndTasks := plan
	if f.Plan.TasksTotal > 0 {
		planAndTasks = joined(" | ", plan, fmt.Sprintf("Tasks: %d/%d done", f.Plan.TasksDone, f.Plan.TasksTotal))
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

// joined leaves out the fields that are empty.
func joined(separator string, fields ...string) string {
	return strings.Join(slices.DeleteFunc(fields, func(field string) bool { return field == "" }), separator)
}
