package pi

import (
	"cmp"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

// pi has no plans, questions or subagents of its own. This file reads those of its example extensions.

func (r *reader) extensionState(entry jsonl.Value) {
	if !entry.Get("customType").Is("plan-mode") {
		return
	}
	// The list is emptied when the plan is done or the mode is switched, which takes back no step.
	if steps := stepsOf(entry.Get("data", "todos"), "completed"); len(steps) > 0 {
		r.Plan(steps)
	}
}

func (r *reader) extensionResult(call kit.OpenCall, details jsonl.Value) {
	if call.Tool == history.Planner && details.Get("todos").Exists() {
		r.Plan(stepsOf(details.Get("todos"), "done"))
	}
	if call.Tool == history.Question {
		r.Answer(answersOf(details))
	}
}

func stepsOf(todos jsonl.Value, doneKey string) []history.Step {
	var steps []history.Step
	for todo := range todos.Items() {
		step := history.Step{Text: todo.Get("text").Text(), Status: schemas.StepUnknown}
		switch done := todo.Get(doneKey); {
		case done.Bool():
			step.Status = schemas.StepDone
		case done.Exists():
			step.Status = schemas.StepPending
		}
		if step.Text != "" {
			steps = append(steps, step)
		}
	}
	return steps
}

func questionsOf(arguments jsonl.Value) string {
	questions := []string{wordQuestion(arguments)}
	for question := range arguments.Get("questions").Items() {
		questions = append(questions, wordQuestion(question))
	}
	return strings.TrimSpace(strings.Join(questions, "\n"))
}

func wordQuestion(question jsonl.Value) string {
	var labels []string
	for option := range question.Get("options").Items() {
		labels = append(labels, cmp.Or(option.Get("label").Text(), option.Text()))
	}
	return history.WordQuestion(cmp.Or(question.Get("question").Text(), question.Get("prompt").Text()), labels)
}

func answersOf(details jsonl.Value) string {
	prompts := map[string]string{}
	for question := range details.Get("questions").Items() {
		prompts[question.Get("id").Text()] = question.Get("prompt").Text()
	}
	var answers kit.Answers
	answers.Add(details.Get("question").Text(), details.Get("answer").Text())
	for answer := range details.Get("answers").Items() {
		answers.Add(prompts[answer.Get("id").Text()], answer.Get("label").Text())
	}
	return answers.String()
}

// tasksOf words a call that starts several subagents, at once or in turn.
func tasksOf(arguments jsonl.Value) string {
	var tasks []string
	for _, list := range []string{"tasks", "chain"} {
		for task := range arguments.Get(list).Items() {
			tasks = append(tasks, kit.BriefOf(task.Get("task").Text()))
		}
	}
	return strings.Join(tasks, "; ")
}
