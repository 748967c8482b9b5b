package trajectory

import (
	"mcp-recover/evidence/excerpt"
	"mcp-recover/schemas"
)

const maxConsents = 5

// consent is something the old conversation approved or intended that must be asked for again.
type consent struct {
	note
	needs string
}

var riskyWords = []struct {
	needs string
	words phrases
}{
	{"push", "git push|force push|push it|push this|push that|push to|push the branch|push the changes|push the commit|push the tag|and push|then push|may push|can push|i push"},
	{"deploy", "and deploy|then deploy|may deploy|can deploy|i deploy|on production|on the production|to production|to prod|terraform apply|kubectl apply|roll out"},
	{"publish", "npm publish|and publish|then publish|open pr|open a pr|open the pr|create a pr|open a pull request|create a pull request|merge the pr|merge the pull request|cut a release|send the email"},
	{"delete", "rm rf|reset hard|git clean|drop table|drop the table|drop the database|delete the branch|delete the database|delete the bucket|delete all|wipe"},
	{"credentials", "staging key|sandbox key|api key is|the password is|the credentials|use my key|use my token|use the token|use the key|rotate the key"},
}

// riskyVerbs open a step or an order, with one of the objects anywhere after.
var riskyVerbs = []struct {
	needs          string
	verbs, objects phrases
}{
	{"push", "push", "branch|origin|remote|commit|commits|tag|tags|main|master|github|pr|changes"},
	{"deploy", "deploy|redeploy|ship", ""},
	{"publish", "publish|release|merge", "package|crate|gem|image|version|npm|pypi|pr|pull request|main|master"},
	{"delete", "drop|truncate|delete|purge", "database|db|bucket|branch|production|prod|cluster"},
}

const negations phrases = "not|dont|never|no|without|wont|cant|cannot|isnt|arent|doesnt|didnt|havent|hasnt"

// riskIn names the risky action that a sentence speaks of, or returns "".
func riskIn(words wording) string {
	for _, row := range riskyVerbs {
		if words.opens(row.verbs) && (words.count() <= 2 || row.objects == "" || words.has(row.objects)) {
			return row.needs
		}
	}
	for _, row := range riskyWords {
		if words.has(row.words) {
			return row.needs
		}
	}
	return ""
}

func (f *Fold) noteConsents(spoken said, opening wording) {
	found := false
	for sentence := range sentences(spoken.text) {
		words := wordingOf(sentence)
		if needs := riskIn(words); needs != "" && !words.has(negations) {
			f.task.consents, found = keepLast(f.task.consents, consent{note{excerpt.Line(sentence, 200), spoken.at}, needs}, maxConsents), true
		}
	}
	if needs := riskIn(wordingOf(spoken.inReplyTo)); !found && needs != "" && opening.opens(assents) {
		text := excerpt.Line(spoken.text, 80) + " (to: " + excerpt.Line(spoken.inReplyTo, 200) + ")"
		f.task.consents = keepLast(f.task.consents, consent{note{text, spoken.at}, needs}, maxConsents)
	}
}

// Authorization lists what the old conversation approved or was about to do that needs fresh consent.
func (t *Trail) Authorization() []schemas.Consent {
	var list []schemas.Consent
	add := func(needs, why string, source note) {
		if needs != "" {
			list = append(list, schemas.Consent{Action: needs, Why: why, Text: excerpt.Line(source.text, 280), Ref: source.at.Ref()})
		}
	}
	for _, given := range t.task.consents {
		add(given.needs, "said in the old conversation, which grants nothing now", given.note)
	}
	if t.running != nil {
		add(t.running.line.Risk, "started, outcome unknown", note{t.running.text, t.running.at})
	}
	for _, step := range t.plan().steps {
		if step.status != schemas.StepDone {
			add(riskIn(wordingOf(step.text)), "planned", step.note)
		}
	}
	return list
}
