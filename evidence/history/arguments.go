package history

import "mcp-recover/internal/jsonl"

// SubjectOf returns the Text of an Other call: the first of the named arguments that it has.
func SubjectOf(arguments jsonl.Value, names ...string) string {
	for _, name := range names {
		if subject := arguments.Get(name); subject.IsString() {
			return subject.Ends(4096)
		}
	}
	return ""
}

// StepsOf reads a todo list whose entries have a status, and their text under textKey.
func StepsOf(list jsonl.Value, textKey string) []Step {
	var steps []Step
	for entry := range list.Items() {
		step := Step{Text: entry.Get(textKey).Text()}
		step.Status, step.Removed = StepStatus(entry.Get("status").Text())
		steps = append(steps, step)
	}
	return steps
}
