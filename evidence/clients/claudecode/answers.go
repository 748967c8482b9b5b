package claudecode

import (
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/internal/jsonl"
)

// answersIn reads the result of AskUserQuestion. It is "" if the user was away.
func answersIn(details jsonl.Value, printed string) string {
	if !details.Get("answers").Exists() {
		return kit.QuotedAnswers(printed)
	}
	notes := map[string]string{}
	for question, annotation := range details.Get("annotations").Fields() {
		notes[question] = annotation.Get("notes").Text()
	}
	var answers kit.Answers
	for question, answer := range details.Get("answers").Fields() {
		choices := []string{answer.Text()}
		for choice := range answer.Items() {
			choices = append(choices, choice.Text())
		}
		if note := notes[question]; note != answer.Text() {
			choices = append(choices, note)
		}
		answers.Add(question, strings.Trim(strings.Join(choices, "; "), "; "))
	}
	return answers.String()
}

// refusalRemarks begin the lines that the client adds to the user's reason.
var refusalRemarks = []string{"Note: The user's next message may contain"}

// reasonIn returns what the user said when they refused a call, or "".
func reasonIn(refusal string) string {
	_, reason, _ := strings.Cut(refusal, "the user said:\n")
	if _, asked, isStock := strings.Cut(reason, "Questions asked"); isStock && strings.HasPrefix(reason, "The user ") {
		return answersSoFar(asked)
	}
	return kit.WithoutLines(reason, refusalRemarks)
}

// answersSoFar reads the list that the client writes when the user leaves a form to talk about it.
func answersSoFar(asked string) string {
	var answers kit.Answers
	question := ""
	for line := range strings.Lines(asked) {
		line = strings.TrimSpace(line)
		if quoted, isQuestion := strings.CutPrefix(line, "- "); isQuestion {
			question = strings.Trim(quoted, `"`)
		} else if answer, isAnswer := strings.CutPrefix(line, "Answer: "); isAnswer {
			answers.Add(question, answer)
		}
	}
	return answers.String()
}
