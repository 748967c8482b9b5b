package kit

import (
	"strings"

	"mcp-recover/internal/text"
)

// Answers words what the user chose, each choice after its question: "Both"
// says nothing alone. Pass its String to Stream.Answer.
type Answers struct{ lines []string }

// Add notes one answer. A blank one is left out, and question may be "" if it is not on record.
func (a *Answers) Add(question, answer string) {
	const longestQuestion = 300
	answer = strings.TrimSpace(answer)
	switch {
	case answer == "":
	case question == "":
		a.lines = append(a.lines, answer)
	default:
		a.lines = append(a.lines, text.FirstWords(question, longestQuestion)+" → "+answer)
	}
}

// String gives the answers one a line, as in "Which unit? → Celsius".
func (a *Answers) String() string { return strings.Join(a.lines, "\n") }

// QuotedAnswers reads a result such as `User has answered: "Unit?"="Celsius", "Round?"="No". You can now continue`.
func QuotedAnswers(printed string) string {
	_, pairs, _ := strings.Cut(printed, `: "`)
	pairs, _, _ = strings.Cut(pairs, `". You can now continue`)
	var answers Answers
	for pair := range strings.SplitSeq(pairs, `", "`) {
		if question, answer, found := strings.Cut(pair, `"="`); found {
			answers.Add(question, answer)
		} else {
			answers.Add("", pair) // the rest of an answer that has quotes of its own
		}
	}
	return answers.String()
}
