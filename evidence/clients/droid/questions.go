package droid

import (
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/text"
)

// Questions and answers are text with labelled lines:
//
//	1. [question] Which unit?
//	[option] Celsius
//	[answer] Kelvin

var questionLabel = text.Regexp(`(?m)^[ \t]*(?:\d+\.[ \t]*)?\[question\]`)

// sectionsOf returns the text after each [question].
func sectionsOf(text string) []string {
	sections := questionLabel().Split(text, -1)
	return sections[min(1, len(sections)):]
}

func questionsIn(questionnaire string) string {
	var questions []string
	for _, section := range sectionsOf(questionnaire) {
		question, rest, _ := strings.Cut(section, "\n")
		var options []string
		for line := range strings.Lines(rest) {
			if option, isOption := strings.CutPrefix(strings.TrimSpace(line), "[option]"); isOption {
				options = append(options, strings.TrimSpace(option))
			}
		}
		questions = append(questions, history.WordQuestion(strings.TrimSpace(question), options))
	}
	if len(questions) == 0 {
		return strings.TrimSpace(questionnaire)
	}
	return strings.Join(questions, "\n")
}

func answersIn(text string) string {
	var answers kit.Answers
	for _, section := range sectionsOf(text) {
		question, answer, _ := strings.Cut(section, "\n[answer]")
		answers.Add(strings.TrimSpace(question), answer)
	}
	return answers.String()
}

// planVerdict reads the answer to a proposed plan, which is JSON or only its message.
func (s *stream) planVerdict(text string) {
	verdict, err := jsonl.Parse([]byte(text))
	isApproved := verdict.Get("approved").Bool()
	comment := verdict.Get("userComment").Text()
	if err != nil {
		message, typed, _ := strings.Cut(text, "\n\nUser comment:")
		isApproved = kit.HasAnyPrefix(message, []string{"Spec mode exited", "Specification was approved"})
		comment = typed
	}
	if isApproved {
		s.AcceptPlan()
	}
	s.Answer(comment)
}
