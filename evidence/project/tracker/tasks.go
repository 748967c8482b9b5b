package tracker

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mcp-recover/internal/outline"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

type task struct{ id, title string }

var (
	taskTitle     = text.Regexp(`(?i)^task +#?(\d+(?:\.\d+)*[a-z]?)\b[ :：.)–—-]*(.*)`)
	leadingNumber = text.Regexp(`(?i)^(?:task +\d+[ :：.)–—-]*|\d+[.):] +)`)
)

// countTasks fills in the plan's counts and next task. While a task is open, done stays below the total.
func countTasks(plan *schemas.FeaturePlan, tasks []task, w workflow) {
	finished := slices.Compact(slices.Sorted(slices.Values(w.CompletedTasks)))
	if len(finished) > 0 && finished[0] < 1 {
		finished = slices.DeleteFunc(finished, func(n number) bool { return n < 1 })
		plan.Problems = append(plan.Problems, "completed_tasks holds an entry that is no task number; it was ignored")
	}
	plan.TasksDone = len(finished)
	plan.TasksTotal = max(int(w.TotalTasks), len(tasks))
	if plan.TasksTotal == 0 {
		return
	}
	if w.Phase == phaseExecuted {
		plan.TasksDone = plan.TasksTotal
		return
	}
	open := openTasks(tasks, finished)
	plan.TasksDone = min(plan.TasksDone, plan.TasksTotal-len(open))
	if len(open) > 0 {
		plan.NextTask = strings.TrimSuffix(open[0].id+" — "+text.FirstWords(open[0].title, maxName), " — ")
	}
	if known := len(tasks) - len(open); len(tasks) > 0 && len(finished) > known {
		plan.Problems = append(plan.Problems, fmt.Sprintf("%d tasks are recorded as done, but the plan has only %d of them", len(finished), known))
	}
}

// openTasks leaves out the finished tasks. The state counts tasks from 1, so a
// plan's own numbers are used only if they are whole and also start at 1.
func openTasks(tasks []task, finished []number) []task {
	ownNumbers := len(tasks) > 0 && tasks[0].id == "1" && !slices.ContainsFunc(tasks, func(t task) bool {
		_, err := strconv.Atoi(t.id)
		return err != nil
	})
	var open []task
	for i, t := range tasks {
		position := i + 1
		if ownNumbers {
			position, _ = strconv.Atoi(t.id)
		}
		if _, isDone := slices.BinarySearch(finished, number(position)); !isDone {
			open = append(open, t)
		}
	}
	return open
}

// tasksIn reads "Task 1: Title" headings, or else what stands under "Tasks".
func tasksIn(blocks []outline.Block) []task {
	var tasks []task
	level := 0
	for _, block := range blocks {
		insideTask := level > 0 && block.Level > level
		if block.Kind != outline.Heading || insideTask {
			continue
		}
		if match := taskTitle().FindStringSubmatch(outline.Plain(block.Text)); match != nil {
			tasks = append(tasks, task{match[1], match[2]})
			level = block.Level
		}
	}
	at := slices.IndexFunc(blocks, func(b outline.Block) bool {
		return b.Kind == outline.Heading && slices.Contains([]string{"tasks", "task", "task list", "task breakdown"}, outline.Key(b.Text))
	})
	if tasks != nil || at < 0 {
		return tasks
	}
	return listedTasks(outline.Section(blocks, at))
}

// listedTasks reads a section's numbered subheadings if it opens with one, and else its list.
func listedTasks(section []outline.Block) []task {
	model := outline.Block{Kind: outline.Item, Level: 1}
	if len(section) > 0 && section[0].Kind == outline.Heading && leadingNumber().MatchString(section[0].Text) {
		model = section[0]
	}
	var tasks []task
	for _, block := range section {
		if block.Kind == outline.Heading && strings.HasPrefix(outline.Key(block.Text), "task dependenc") {
			break
		}
		if block.Kind == model.Kind && block.Level == model.Level {
			title := leadingNumber().ReplaceAllString(outline.Plain(block.Text), "")
			tasks = append(tasks, task{strconv.Itoa(len(tasks) + 1), title})
		}
	}
	return tasks
}
