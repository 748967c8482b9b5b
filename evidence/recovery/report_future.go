package recovery

import (
	"mcp-recover/evidence/task"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

// Future returns what the thread meant to do. It never adds a step of its own.
func Future(t *task.Task) *schemas.Future {
	future := &schemas.Future{
		FirstUnperformed: nextStep(t), PlanSource: t.Plan.Source, PlanFile: t.Plan.File, Plan: stepsOf(t.Plan),
		SuccessCheck: successCheckOf(t), StopRule: factOf(t.StopRule(), sentenceBytes),
	}
	if question := factOf(t.OpenQuestion(), commandBytes); question != nil {
		future.OpenQuestions = []schemas.Fact{*question}
	}
	return future
}

// stepsOf gives a ref only where it differs from that of the step before.
func stepsOf(plan task.Plan) []schemas.Step {
	var steps []schemas.Step
	for i, step := range plan.Steps {
		entry := schemas.Step{Text: text.Line(step.Text, saidBytes), Status: step.Status, Evidence: step.Evidence}
		if i == 0 || step.At != plan.Steps[i-1].At {
			entry.Ref = step.At.Ref()
		}
		steps = append(steps, entry)
	}
	return steps
}

func successCheckOf(t *task.Task) *schemas.SuccessCheck {
	switch check := t.SuccessCheck(); {
	case check.Stated.Text != "":
		return &schemas.SuccessCheck{Text: text.Line(check.Stated.Text, sentenceBytes), Basis: schemas.BasisExplicit, Ref: check.Stated.At.Ref()}
	case check.Run != nil:
		return &schemas.SuccessCheck{Text: code(check.Run.Command) + " passes", Basis: schemas.BasisImplied, Ref: check.Run.At().Ref()}
	}
	return nil
}

var origins = map[task.Origin]string{
	task.Said:    "said in the old conversation, which grants nothing now",
	task.Started: "started, outcome unknown",
	task.Planned: "planned",
}

// Authorization lists what the old conversation approved or was about to do that needs fresh consent.
func Authorization(t *task.Task) []schemas.Consent {
	var list []schemas.Consent
	for _, consent := range t.Consents() {
		list = append(list, schemas.Consent{Action: consent.Action, Text: text.Line(consent.Text, sentenceBytes), Why: origins[consent.Origin], Ref: consent.At.Ref()})
	}
	return list
}
