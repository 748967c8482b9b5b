package vscode

import (
	"cmp"
	"slices"
	"strings"

	"mcp-recover/evidence/clients/editor"
	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

// standInAnswer begins what the client answers for a user who has left it to work alone.
const standInAnswer = "The user is not available to respond"

// addForm takes a part in which the user answers questions or reviews a plan.
func (p *response) addForm(form jsonl.Value) {
	if form.Get("terminalId").Exists() {
		return // input for a program, which may be a password
	}
	asks := kit.PlanApproval.Asks
	if !isPlanReview(form) {
		asks = questionsOf(form)
	}
	for _, c := range slices.Backward(p.held) {
		if c.event.Tool == history.Question && !c.form.Exists() {
			c.form = form
			c.event.Text = asks
			return
		}
	}
	p.hold(&call{event: history.Event{Kind: history.Call, Name: form.Get("kind").Text(), Tool: history.Question, Text: asks}, form: form})
}

func isPlanReview(form jsonl.Value) bool { return form.Get("kind").Is("planReview") }

func questionsOf(form jsonl.Value) string {
	var questions []string
	for question := range form.Get("questions").Items() {
		var labels []string
		for option := range question.Get("options").Items() {
			labels = append(labels, option.Get("label").Text())
		}
		questions = append(questions, history.WordQuestion(wordingOf(question), labels))
	}
	return strings.Join(questions, "\n")
}

func wordingOf(question jsonl.Value) string {
	return cmp.Or(markdownOf(question.Get("message")), question.Get("title").Text())
}

func (p *response) sendProposal(c *call) {
	if isPlanReview(c.form) {
		file := editor.Locate(c.form.Get("planUri")).Path
		p.send(c.child, history.Event{Kind: history.Proposal, Text: markdownOf(c.form.Get("content")), Path: file})
	}
}

// sendAnswers takes them from the form, or else from what the model was told: some releases do not save a form again once it is filled in.
func (p *response) sendAnswers(c *call, told string) {
	answers := c.form.Get("data")
	if isPlanReview(c.form) {
		feedback := answers.Get("feedback").Ends(history.MaxOutput)
		if answers.Exists() && !answers.Get("rejected").Bool() && feedback == "" {
			p.out.AcceptPlan()
		}
		p.out.Answer(feedback)
		return
	}
	if !answers.Exists() {
		result, _ := jsonl.Parse([]byte(told))
		answers = result.Get("answers")
	}
	asked := map[string]string{} // the form's answers go by id, the model's by title
	for question := range c.form.Get("questions").Items() {
		asked[question.Get("id").Text()] = wordingOf(question)
		asked[question.Get("title").Text()] = wordingOf(question)
	}
	var worded kit.Answers
	for key, answer := range answers.Fields() {
		if words := wordsOf(answer); !strings.HasPrefix(words, standInAnswer) {
			worded.Add(cmp.Or(asked[key], key), words)
		}
	}
	p.out.Answer(worded.String())
}

// wordsOf joins what the user chose and typed for one question.
func wordsOf(answer jsonl.Value) string {
	words := []string{answer.Ends(history.MaxOutput)}
	for _, key := range []string{"selectedValue", "selectedValues", "selected", "freeformValue", "freeText"} {
		words = append(words, answer.Get(key).Ends(history.MaxOutput))
		for choice := range answer.Get(key).Items() {
			words = append(words, choice.Text())
		}
	}
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), ", ")
}
