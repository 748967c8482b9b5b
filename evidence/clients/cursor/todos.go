package cursor

import (
	"cmp"
	"slices"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

// maxTodos bounds a list that is only ever merged into.
const maxTodos = 1000

// todoList follows a chat's todos, since a call may send only the ones that changed.
type todoList struct {
	steps   []history.Step
	wasSent bool
}

// update replaces the list, or merges into it by id.
func (l *todoList) update(todos jsonl.Value, merge bool) {
	if !merge {
		l.steps = nil
	}
	for todo := range todos.Items() {
		word := strings.ToLower(strings.TrimPrefix(todo.Get("status").Text(), "TODO_STATUS_"))
		l.put(todo.Get("id").Text(), todo.Get("content").Text(), word)
	}
}

// put changes or adds one todo. An empty text or status keeps its value.
func (l *todoList) put(id, text, statusWord string) {
	at := slices.IndexFunc(l.steps, func(step history.Step) bool { return id != "" && step.ID == id })
	if at < 0 {
		if text == "" || len(l.steps) >= maxTodos {
			return
		}
		at = len(l.steps)
		l.steps = append(l.steps, history.Step{ID: id, Status: schemas.StepPending})
	}
	step := &l.steps[at]
	step.Text = cmp.Or(text, step.Text)
	if statusWord != "" {
		step.Status, step.Removed = history.StepStatus(statusWord)
	}
}

func (c *conversation) sendTodos() {
	c.todos.wasSent = true
	c.out.Plan(slices.Clone(c.todos.steps))
}
