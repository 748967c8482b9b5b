package render

import (
	"cmp"
	"slices"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/recovery"
	"mcp-recover/evidence/task"
	"mcp-recover/evidence/timeline"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

// future returns what the thread meant to do. It never adds a step of its own.
func (w wording) future() *schemas.Future {
	t := w.Task
	future := &schemas.Future{
		FirstUnperformed: cmp.Or(w.gettingEditsBack(), nextStep(t)), PlanSource: t.Plan.Source, PlanFile: t.Plan.File,
		SuccessCheck: successCheckOf(t),
	}
	if w.Evidence.Include(schemas.EvidenceTasks) {
		future.Plan = stepsOf(t.Plan)
		w.untickLostSteps(future.Plan)
	}
	if question := openQuestion(t); question.Text != "" {
		future.OpenQuestions = []schemas.Fact{{Text: text.Line(question.Text, commandBytes), Ref: question.At.Ref()}}
	}
	return future
}

// stepsOf gives a ref only where it differs from that of the step before.
func stepsOf(plan task.Plan) []schemas.Step {
	var steps []schemas.Step
	for i, step := range plan.Steps {
		isNewRef := i == 0 || step.At != plan.Steps[i-1].At
		steps = append(steps, schemas.Step{Text: text.Line(step.Text, saidBytes), Status: step.Status, Ref: If(isNewRef, step.At.Ref())})
	}
	return steps
}

func successCheckOf(t *task.Task) *schemas.SuccessCheck {
	if named := t.NamedCheck(); named.Text != "" {
		return &schemas.SuccessCheck{Text: text.Line(named.Text, sentenceBytes), Basis: schemas.BasisExplicit, Ref: named.At.Ref()}
	}
	if check := t.OpenCheck(); check != nil {
		return &schemas.SuccessCheck{Text: code(check.Command), Basis: schemas.BasisImplied, Ref: check.At().Ref()}
	}
	return nil
}

// openQuestion returns what the user was asked and has not answered.
func openQuestion(t *task.Task) task.Quote {
	switch call := t.AwaitedCall(); {
	case call != nil && call.Tool == history.Question:
		return task.Quote{Text: call.Text, At: call.At}
	case call != nil:
		return task.Quote{Text: "Allow this call? " + cmp.Or(folderOf(t).subject(call), call.Name), At: call.At}
	case t.ClosingQuestion().Text == "" && t.Plan.AwaitsApproval:
		return task.Quote{Text: "The proposed plan has not been approved. Go ahead with it?", At: t.Plan.Updated}
	}
	return t.ClosingQuestion()
}

// restoreTool is the name of the tool that brings lost edits back.
const restoreTool = "restore_edits"

// gettingEditsBack is the starting point while edits are missing, first for those that git does not hold. Otherwise it is nil.
func (w wording) gettingEditsBack() *schemas.NextStep {
	all := slices.DeleteFunc(slices.Clone(w.Conflicts), func(c recovery.Conflict) bool { return c.Kind != schemas.ConflictEditsMissing })
	if len(all) == 0 {
		return nil
	}
	missing := slices.MinFunc(all, func(a, b recovery.Conflict) int { return cmp.Compare(a.Elsewhere, b.Elsewhere) })
	next := &schemas.NextStep{Text: "Get back the edits to " + firstFew(missing.Files), Basis: schemas.BasisImplied, PlanStep: openStepText(w.Task)}
	if missing.Elsewhere != "" {
		next.Action = "They are in " + missing.Elsewhere + "."
		return next
	}
	next.Tool = restoreTool
	next.Action = "They are no longer on disk; restore them from the history, and do not write them again."
	return next
}

// untickLostSteps marks the done steps during which a file was edited whose edits are missing.
func (w wording) untickLostSteps(steps []schemas.Step) {
	lost := map[string]bool{}
	var edits []timeline.Moment
	for _, file := range w.Files {
		if w.ConflictOver(file) == schemas.ConflictEditsMissing {
			lost[file.Path] = true
			edits = append(edits, file.Last)
		}
	}
	if len(lost) == 0 {
		return
	}
	isLost := func(edit history.Edit) bool {
		path, _ := w.Thread.Locate(edit.Path)
		return lost[path]
	}
	for _, entry := range w.Task.Entries {
		if entry.Call != nil && slices.ContainsFunc(entry.Call.Changes, isLost) {
			edits = append(edits, entry.At)
		}
	}
	for i, step := range w.Task.Plan.Steps {
		if !slices.ContainsFunc(edits, step.RestsOn) {
			continue
		}
		steps[i].Note = "ticked, but its edits are missing"
		if w.Repository != nil { // without git, the work may only have been moved
			steps[i].Status = schemas.StepUnknown
		}
	}
}

func openStepText(t *task.Task) string {
	if step := t.OpenStep(); step != nil {
		return text.Line(step.Text, sentenceBytes)
	}
	return ""
}

// nextStep words the starting point. It is nil only if the turn ended with nothing open.
func nextStep(t *task.Task) *schemas.NextStep {
	start := t.Start()
	if start.Kind == task.NothingOpen {
		return nil
	}
	next := &schemas.NextStep{Basis: schemas.BasisImplied, Ref: start.At.Ref(), PlanStep: If(start.Kind != task.AtStep, openStepText(t))}
	next.Text, next.Action = folderOf(t).start(start, saidBytes)
	check := t.OpenCheck()
	switch {
	case start.Kind == task.AtPrompt, start.Kind == task.AtStep && !t.WorkedPastPlan():
		next.Basis = schemas.BasisExplicit
	case start.Kind == task.AtStep && check == nil:
		next.Action = "The agent worked on after the plan's last update: see the end of the conversation for how far it came."
	case check != nil && check.Run.Call == start.Call:
		next.Action = "" // running it again settles it
	}
	if check != nil {
		next.Action = Join(" ", rerunning(check), next.Action)
	}
	return next
}

// start names a starting point, with about limit bytes of quoted text, and says what to do about it.
func (in folder) start(start task.Start, limit int) (name, action string) {
	switch start.Kind {
	case task.AtQuestion:
		return "Get the user's answer to the open question", ""
	case task.AtPrompt:
		return text.Line(start.Text, limit), "This is the user's last prompt, and nothing was said or done after it."
	case task.AtResult:
		return "The agent never took up the end of: " + in.call(start.Call, titleBytes), ""
	case task.AtCall:
		if start.Call.Tool == history.Delegate {
			return "A subagent never reported: " + text.Line(start.Call.Text, titleBytes), settling(start.Call)
		}
		return "A call never ended: " + in.call(start.Call, min(limit, sentenceBytes)), settling(start.Call)
	case task.AtChild:
		edited := Each(start.Child.Files, in.path)
		return "A subagent never reported: " + text.Line(start.Child.Task, titleBytes), If(len(edited) > 0, "It had edited "+firstFew(edited)+".")
	case task.AtLastWords:
		return lastSentences(start.Text, limit), "These are the agent's last words, and no call followed them."
	case task.AtLastAction:
		return "Go on from the last action: " + in.call(start.Call, titleBytes), ""
	case task.AtLatestWords:
		return "Go on from the end of the conversation", ""
	default:
		return text.Line(start.Text, limit), ""
	}
}

// settling says what to do about a call that never ended.
func settling(call *timeline.Call) string {
	switch {
	case call.Tool == history.Editor:
		return "See whether the edit was applied."
	case call.InBackground():
		return "Find out how it ended, then go on from the agent's last words."
	}
	return If(call.Tool == history.Command && !call.OnlyLooks(), "Find out whether it took effect.")
}

func rerunning(check *task.Check) string {
	command := "Rerun " + code(check.Command) + ": "
	switch {
	case !check.Failed():
		return command + "it has no result."
	case len(check.Stale.Edited) > 0:
		return command + "it failed, and has not run since the edit to " + firstFew(check.Stale.Edited) + "."
	}
	return code(check.Command) + " failed in its last run; rerun it after any fix."
}
