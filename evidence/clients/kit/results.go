package kit

import (
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/text"
)

// WithExit returns a Result for a command's recorded exit status.
func WithExit(exit int) history.Event {
	if exit == 0 {
		return history.Event{Kind: history.Result, Status: history.Succeeded}
	}
	return history.Event{Kind: history.Result, Status: history.Failed, Exit: exit}
}

// WithStatus returns a Result for a call that has no exit status. A failure counts as 1.
func WithStatus(status history.Status) history.Event {
	if status == history.Failed {
		return WithExit(1)
	}
	return history.Event{Kind: history.Result, Status: status}
}

// WithSignal returns a Result for a command that a signal such as "SIGTERM" or "15" ended. A crash is a failure.
func WithSignal(signal string) history.Event {
	switch signal {
	case "SIGHUP", "SIGINT", "SIGKILL", "SIGTERM", "1", "2", "9", "15":
		return WithStatus(history.CutOff)
	}
	return WithStatus(history.Failed)
}

// WithText returns a Result with a status and what the call printed.
func WithText(status history.Status, printed string) history.Event {
	return Printing(WithStatus(status), printed)
}

// Printing gives a Result its output.
func Printing(result history.Event, printed string) history.Event {
	result.Output = nil
	if printed != "" {
		result.Output = func() string { return printed }
	}
	return result
}

// OutputOf returns the Output of a Result whose content is a string or a list of texts.
func OutputOf(content jsonl.Value) func() string {
	return func() string { return history.TextOf(content) }
}

// Copies returns the Copies of a Result that holds a whole file before its edit, after it, or both.
// A value that is no string is left out.
func Copies(path, before, after jsonl.Value) func() []history.Copy {
	if !before.IsString() && !after.IsString() {
		return nil
	}
	return func() []history.Copy {
		var copies []history.Copy
		if before.IsString() {
			copies = append(copies, history.Copy{Path: path.Text(), Before: true, Text: before.Text})
		}
		if after.IsString() {
			copies = append(copies, history.Copy{Path: path.Text(), Text: after.Text})
		}
		return copies
	}
}

// Openings are a client's stock words for calls that did not simply succeed or fail.
type Openings []struct {
	Words  string
	Status history.Status
}

// StatusOf returns the status of the first row whose words begin text.
func (o Openings) StatusOf(text string) (status history.Status, found bool) {
	for _, row := range o {
		if strings.HasPrefix(text, row.Words) {
			return row.Status, true
		}
	}
	return status, false
}

// Answers words what the user chose, each choice after its question: "Both"
// says nothing alone. Pass its String to Stream.Answer.
type Answers struct{ lines []string }

// Add notes one answer. A blank one is left out, and question may be "" if it is not on record.
func (a *Answers) Add(question, answer string) {
	if line := AnswerTo(question, answer); line != "" {
		a.lines = append(a.lines, line)
	}
}

// AnswerTo is Answers for a single question.
func AnswerTo(question, answer string) string {
	const longestQuestion = 300
	if answer = strings.TrimSpace(answer); answer == "" || question == "" {
		return answer
	}
	return text.FirstWords(question, longestQuestion) + " → " + answer
}

// String gives the answers one a line, as in "Which unit? → Celsius".
func (a *Answers) String() string { return strings.Join(a.lines, "\n") }

// QuotedAnswers reads a result such as `User has answered: "Unit?"="Celsius", "Round?"="No". You can now continue`.
func QuotedAnswers(printed string) string {
	pairs := Between(printed, `: "`, `". You can now continue`)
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
