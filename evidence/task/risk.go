package task

import (
	"slices"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/shell"
	"mcp-recover/evidence/wording"
	"mcp-recover/schemas"
)

// Consent is something that the old conversation approved or intended, and that must be asked for again.
type Consent struct {
	Quote
	Action string // push, deploy, publish, delete or credentials
	Origin Origin
}

// Origin is how an action that needs consent came up.
type Origin int

// The origins of a Consent.
const (
	Said    Origin = iota // by the user
	Started               // as a command whose outcome is unknown
	Planned
)

var risks = []struct {
	rule   wording.Rule
	action string
}{
	{wording.Push, "push"},
	{wording.Deploy, "deploy"},
	{wording.Publish, "publish"},
	{wording.Destroy, "delete"},
	{wording.Credentials, "credentials"},
}

// riskIn names the risky action that a sentence speaks of, or returns "".
func riskIn(sentence string) string {
	words := wording.Read(sentence)
	if words.Match(wording.Negation) {
		return ""
	}
	for _, risk := range risks {
		if words.Match(risk.rule) {
			return risk.action
		}
	}
	return ""
}

// Consents lists the known risky actions. It informs; IsLowRisk is what guards a takeover.
func (t *Task) Consents() []Consent {
	const most = 4
	var list []Consent
	add := func(action string, origin Origin, source Quote) {
		isNew := !slices.ContainsFunc(list, func(other Consent) bool { return other.Action == action && other.Origin == origin })
		if action != "" && isNew && len(list) < most {
			list = append(list, Consent{source, action, origin})
		}
	}
	if t.Running != nil && t.Running.Line != nil {
		add(t.Running.Line.Risk, Started, Quote{t.Running.Text, t.Running.At})
	}
	prompts, _ := t.prompts()
	for sentence := range sentencesOf(slices.DeleteFunc(prompts, isMostlyPasted)) {
		add(riskIn(sentence.Text), Said, sentence)
	}
	for _, request := range t.Directions {
		if request.GoAhead {
			add(riskIn(request.InReplyTo), Said, Quote{request.Text + " (to: " + request.InReplyTo + ")", request.At})
		}
	}
	for _, step := range t.Plan.Steps {
		if step.Status != schemas.StepDone && !step.IsLowRisk() {
			add(riskIn(step.Text), Planned, step.Quote)
		}
	}
	return list
}

// RunningIsLowRisk needs proof that the call that the thread stopped in stays in the workspace and destroys nothing.
func (t *Task) RunningIsLowRisk() bool {
	call := t.Running
	if call.Line != nil {
		return call.Line.IsLocalIn(call.Dir, t.Timeline.Launch)
	}
	isAnotherServers := call.Tool == history.Other && strings.Contains(call.Name+call.Text, "__")
	return !isAnotherServers
}

// IsLowRisk needs proof that every clause of the step runs a check, only reads or explains, or edits
// something that is plainly code. No list of risky words is ever complete, so the unknown counts as risky.
func (s Step) IsLowRisk() bool {
	prose := s.Text
	for _, name := range filesNamedIn(s.Text) {
		prose = strings.ReplaceAll(prose, name, "") // "ticket.py" is no ticket
	}
	if wording.Read(prose).Match(wording.Outside) {
		return false
	}
	for _, span := range wording.CodeSpans(s.Text) {
		if strings.Contains(span, " ") && !strings.Contains(span, "(") && !shell.Analyze(span, shell.POSIX).IsLocal() {
			return false
		}
	}
	clauses := wording.Clauses(s.Text)
	return len(clauses) > 0 && !slices.ContainsFunc(clauses, func(clause string) bool { return !isLowRiskClause(clause) })
}

func isLowRiskClause(clause string) bool {
	words := wording.Read(clause)
	runsCheck := Step{Quote: Quote{Text: clause}}.IsCheck() || words.Match(wording.RunVerb) && namesCheckCommand(clause)
	namesCode := len(filesNamedIn(clause)) > 0 || len(symbolsNamedIn(clause)) > 0 || words.Match(wording.CodeNoun)
	isBareName := words.Count() <= 2 && namesCode && len(tokens(clause)) == 1 // the "b.go" of "Edit a.go and b.go"
	editsCode := isBareName || words.Match(wording.EditVerb) && namesCode
	return riskIn(clause) == "" && (runsCheck || editsCode || words.Match(wording.HarmlessVerb))
}
