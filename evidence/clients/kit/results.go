package kit

import (
	"cmp"
	"slices"
	"strconv"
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

// WithCode returns a Result for an exit code that is recorded as text. If that is no number, the status is otherwise.
func WithCode(code string, otherwise history.Status) history.Event {
	if exit, err := strconv.Atoi(strings.TrimSpace(code)); err == nil {
		return WithExit(exit)
	}
	return WithStatus(otherwise)
}

// WithSignal is WithCode for a command that a signal such as "SIGTERM" or "15" may have ended. A crash is a failure.
func WithSignal(signal, code string, otherwise history.Status) history.Event {
	switch signal {
	case "", "0", "null", "(none)":
		return WithCode(code, otherwise)
	case "SIGHUP", "SIGINT", "SIGKILL", "SIGTERM", "1", "2", "9", "15":
		return WithStatus(history.CutOff)
	}
	return WithStatus(history.Failed)
}

// CutLabels takes apart what Gemini CLI and its forks tell a model of a command:
// "Command: …\nDirectory: …\nOutput: …\nError: (none)\nExit Code: 1\nSignal: (none)\nProcess Group PGID: 7". Any line may be missing.
func CutLabels(told string) (output, signal, code string) {
	told, _, _ = CutLast(told, "\nProcess Group PGID: ")
	cutLastLine := func(label string) string {
		at := strings.LastIndexByte(told, '\n')
		value, isLabelled := strings.CutPrefix(told[at+1:], label)
		if !isLabelled {
			return ""
		}
		told = told[:max(at, 0)]
		return value
	}
	cutLastLine("Background PIDs: ")
	signal = cutLastLine("Signal: ")
	code = cutLastLine("Exit Code: ")
	_, afterCommand, _ := strings.Cut(told, "\nDirectory: ") // the command may have such lines too
	if _, after, isLabelled := strings.Cut(cmp.Or(afterCommand, told), "\nOutput: "); isLabelled && strings.HasPrefix(told, "Command: ") {
		told = after
	}
	if output = strings.TrimSuffix(strings.TrimPrefix(told, "Output: "), "\nError: (none)"); output == "(empty)" {
		output = ""
	}
	return output, signal, code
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

// Result returns a Result that printed text, with the status of its opening or else otherwise.
func (o Openings) Result(text string, otherwise history.Status) history.Event {
	if status, isStock := o.StatusOf(text); isStock {
		return WithText(status, text)
	}
	return WithText(otherwise, text)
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

// AnswersIn words a client's record of answers: an object by question, or a list in their order or of objects
// that name theirs. A question goes by its text, or by its id, title or position among questions.
func AnswersIn(given, questions jsonl.Value) string {
	asked := map[string]jsonl.Value{}
	for position, question := range slices.Collect(questions.Items()) {
		key := cmp.Or(question.Get("id").Text(), strconv.Itoa(position))
		asked[key] = question
		asked[cmp.Or(question.Get("title").Text(), key)] = question
	}
	var answers Answers
	add := func(question, answer jsonl.Value, otherwise string) {
		words := history.SubjectOf(question, "question", "prompt", "message", "title")
		answers.Add(cmp.Or(answer.Get("question").Text(), words, otherwise), choicesAmong(question.Get("options"), answer))
	}
	for key, answer := range given.Fields() {
		add(asked[key], answer, key)
	}
	for position, answer := range slices.Collect(given.Items()) {
		key := strconv.Itoa(position)
		if answer.IsObject() {
			key = history.SubjectOf(answer, "id", "questionId")
		}
		add(asked[key], answer, "")
	}
	return answers.String()
}

// Choices words one answer, which is a string, a list of strings, or an object with either and with what the user typed.
func Choices(answer jsonl.Value) string { return choicesAmong(jsonl.Value{}, answer) }

// choicesAmong gives an option that was chosen by its id as its label.
func choicesAmong(options, answer jsonl.Value) string {
	typed := OneOf(answer, "freeformValue", "freeformText", "freeText")
	if answer.IsObject() {
		answer = OneOf(answer, "label", "answer", "answers", "value", "selected", "selectedValue", "selectedValues", "selectedOptionIds")
	}
	labels := map[string]string{}
	for option := range options.Items() {
		labels[option.Get("id").Text()] = option.Get("label").Text()
	}
	var choices []string
	for _, choice := range append(slices.Collect(answer.Items()), answer, typed) {
		if words := strings.TrimPrefix(choice.Ends(history.MaxOutput), "user_note: "); words != "" {
			choices = append(choices, cmp.Or(labels[words], words))
		}
	}
	return strings.Join(choices, "; ")
}
