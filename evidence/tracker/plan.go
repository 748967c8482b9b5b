package tracker

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mcp-recover/evidence/excerpt"
	"mcp-recover/evidence/internal/outline"
	"mcp-recover/evidence/internal/textfile"
	"mcp-recover/internal/lazy"
	"mcp-recover/schemas"
)

// checkPlan applies the rules of `prog validate-plan`, and finds the next task.
func checkPlan(project string, w workflow, active feature) *schemas.FeaturePlan {
	path := strings.ReplaceAll(strings.TrimSpace(w.PlanPath), `\`, "/")
	plan := &schemas.FeaturePlan{Path: excerpt.Line(path, 300)}
	var tasks []task
	if problem := pathProblem(path); problem != "" {
		if plan.Valid = path == "" && active.Metrics.WorkflowPath == "direct_tdd"; !plan.Valid {
			plan.Problems = []string{problem}
		}
	} else if file, err := textfile.Read(project, filepath.FromSlash(path)); err != nil {
		plan.Problems = []string{"plan file: " + textfile.Reason(err)}
	} else {
		blocks := outline.Parse(file.Text)
		plan.Valid, plan.Problems = validate(file.Text, blocks)
		tasks = tasksIn(blocks)
	}
	finished := slices.Compact(slices.Sorted(slices.Values(w.CompletedTasks)))
	if len(finished) > 0 && finished[0] < 1 {
		finished = slices.DeleteFunc(finished, func(n number) bool { return n < 1 })
		plan.Problems = append(plan.Problems, "completed_tasks holds an entry that is no task number; it was ignored")
	}
	plan.TasksDone, plan.TasksTotal = len(finished), cmp.Or(max(int(w.TotalTasks), 0), len(tasks))
	if w.Phase == phaseExecuted {
		plan.TasksDone = cmp.Or(plan.TasksTotal, plan.TasksDone)
		return plan
	}
	plan.NextTask = nextTask(tasks, finished)
	if len(tasks) > 0 && plan.TasksDone > len(tasks) {
		plan.Problems = append(plan.Problems, fmt.Sprintf("%d tasks are recorded as done, but the plan has %d", plan.TasksDone, len(tasks)))
	}
	return plan
}

func pathProblem(path string) string {
	switch {
	case path == "":
		return "no plan path is recorded"
	case slices.Contains(strings.Split(path, "/"), ".."):
		return "the plan path may not contain .."
	case !strings.HasPrefix(path, "docs/plans/") && !strings.HasPrefix(path, "docs/superpowers/plans/"):
		return "the plan path must start with docs/plans/ or docs/superpowers/plans/"
	case !strings.HasSuffix(path, ".md"):
		return "the plan path must end in .md"
	}
	return ""
}

var (
	firstWord        = lazy.Regexp(`^[\pL\pN_]+`)
	goalLine         = lazy.Regexp(`(?m)^\*\*(?:Goal|目标):\*\*\s+\S`)
	architectureLine = lazy.Regexp(`(?m)^\*\*(?:Architecture|架构):\*\*\s+\S`)
)

// validate wants Tasks, and either Acceptance and Risks or the Goal and Architecture lines of a Superpowers plan.
func validate(text string, blocks []outline.Block) (valid bool, problems []string) {
	has := func(words ...string) bool {
		return slices.ContainsFunc(blocks, func(b outline.Block) bool {
			return b.Kind == outline.Heading && b.Level > 1 && slices.Contains(words, strings.ToLower(firstWord().FindString(b.Text)))
		})
	}
	superpowers := goalLine().MatchString(text) && architectureLine().MatchString(text)
	valid = true
	for _, rule := range []struct {
		heading           string
		present, optional bool
	}{
		{"Tasks", has("task", "tasks"), false},
		{"Acceptance", has("acceptance"), superpowers},
		{"Risks", has("risk", "risks"), superpowers},
	} {
		if problem := "no " + rule.heading + " heading"; !rule.present && rule.optional {
			problems = append(problems, problem+" (advisory)")
		} else if !rule.present {
			valid, problems = false, append(problems, problem)
		}
	}
	return valid, problems
}

type task struct{ id, title string }

var taskTitle = lazy.Regexp(`(?i)^task +#?(\d+(?:\.\d+)*[a-z]?)\b[ :：.)–—-]*(.*)`)

// tasksIn reads "Task 1: Title" headings, or else the subheadings or the list under "Tasks".
func tasksIn(blocks []outline.Block) []task {
	var tasks []task
	level := 0
	for _, block := range blocks {
		if block.Kind != outline.Heading || level > 0 && block.Level > level {
			continue
		}
		if match := taskTitle().FindStringSubmatch(outline.Plain(block.Text)); match != nil {
			tasks, level = append(tasks, task{match[1], match[2]}), block.Level
		}
	}
	at := slices.IndexFunc(blocks, func(b outline.Block) bool {
		return b.Kind == outline.Heading && slices.Contains([]string{"tasks", "task", "task list", "task breakdown"}, outline.Key(b.Text))
	})
	if tasks != nil || at < 0 {
		return tasks
	}
	section := outline.Section(blocks, at)
	kind, level := outline.Item, 1
	if len(section) > 0 && section[0].Kind == outline.Heading && leadingNumber().MatchString(section[0].Text) {
		kind, level = outline.Heading, section[0].Level
	}
	for _, block := range section {
		if block.Kind == outline.Heading && strings.HasPrefix(outline.Key(block.Text), "task dependenc") {
			break
		}
		if block.Kind == kind && block.Level == level {
			title := leadingNumber().ReplaceAllString(outline.Plain(block.Text), "")
			tasks = append(tasks, task{strconv.Itoa(len(tasks) + 1), title})
		}
	}
	return tasks
}

var leadingNumber = lazy.Regexp(`(?i)^(?:task +\d+[ :：.)–—-]*|\d+[.):] +)`)

// nextTask returns the first task not finished. The state counts tasks from 1,
// so a plan's own numbers are used only if they are whole and also start at 1.
func nextTask(tasks []task, finished []number) string {
	plain := len(tasks) > 0 && tasks[0].id == "1" && !slices.ContainsFunc(tasks, func(t task) bool {
		_, err := strconv.Atoi(t.id)
		return err != nil
	})
	for i, t := range tasks {
		position := i + 1
		if plain {
			position, _ = strconv.Atoi(t.id)
		}
		if _, isDone := slices.BinarySearch(finished, number(position)); !isDone {
			return strings.TrimSuffix(t.id+" — "+excerpt.Line(t.title, maxName), " — ")
		}
	}
	return ""
}
