package history

import (
	"cmp"
	"strings"

	"mcp-recover/internal/jsonl"
)

// WordQuestion gives a multiple-choice question as the Text of a Question call.
func WordQuestion(question string, options []string) string {
	if len(options) == 0 {
		return question
	}
	return question + " (" + strings.Join(options, " / ") + ")"
}

// TextOf joins content that is a string, or a list of parts with a "text" field.
func TextOf(content jsonl.Value) string {
	if content.IsString() {
		return content.Ends(MaxOutput)
	}
	texts := make([]string, 0, 4)
	for part := range content.Items() {
		if text := part.Get("text"); text.IsString() {
			texts = append(texts, text.Ends(MaxOutput))
		}
	}
	return strings.Join(texts, "\n")
}

// Tagged returns what stands between the first <tag> and </tag> in text.
func Tagged(text, tag string) string {
	_, rest, _ := strings.Cut(text, "<"+tag+">")
	inner, _, _ := strings.Cut(rest, "</"+tag+">")
	return strings.TrimSpace(inner)
}

// QuestionsOf words a list of questions as the Text of a Question call.
func QuestionsOf(list jsonl.Value) string {
	var questions []string
	for question := range list.Items() {
		questions = append(questions, QuestionOf(question))
	}
	return strings.Join(questions, "\n")
}

// QuestionOf words an object such as {question, options: [{label}]}, whose options may also be strings.
func QuestionOf(question jsonl.Value) string {
	var labels []string
	for _, list := range [...]string{"options", "choices"} {
		for option := range question.Get(list).Items() {
			labels = append(labels, cmp.Or(option.Text(), SubjectOf(option, "label", "answer", "title")))
		}
	}
	return WordQuestion(SubjectOf(question, "question", "prompt", "message", "title"), labels)
}

// SubjectOf returns the Text of an Other call: the first of the named arguments that it has.
func SubjectOf(arguments jsonl.Value, names ...string) string {
	for _, name := range names {
		if subject := arguments.Get(name); subject.IsString() {
			return subject.Ends(4096)
		}
	}
	return ""
}

// StepsOf reads a todo list whose entries have a status, and their text under one of textKeys.
func StepsOf(list jsonl.Value, textKeys ...string) []Step {
	var steps []Step
	for entry := range list.Items() {
		steps = append(steps, NewStep(SubjectOf(entry, textKeys...), entry.Get("status").Text()))
	}
	return steps
}
