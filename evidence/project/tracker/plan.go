package tracker

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mcp-recover/evidence/host"
	"mcp-recover/internal/files"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

var planPath = text.Regexp(`^docs/(?:superpowers/)?plans/.*\.md$`)

// checkPlan applies the rules of `prog validate-plan`, and says how far the plan's tasks have come.
func checkPlan(project string, w workflow, active feature) (plan *schemas.FeaturePlan, faults host.Remarks) {
	path := strings.ReplaceAll(strings.TrimSpace(w.PlanPath), `\`, "/")
	plan = &schemas.FeaturePlan{Path: text.FirstWords(path, 300)}
	var blocks []text.Block
	switch {
	case path == "" && active.Metrics.WorkflowPath == "direct_tdd":
		plan.Valid = true
	case path == "":
		faults.Add(host.Remark{Kind: host.NoPlanPath})
	case !planPath().MatchString(path) || strings.Contains(path, "/../"):
		faults.Add(host.Remark{Kind: host.PlanMisplaced})
	default:
		file, err := files.Read(project, filepath.FromSlash(path))
		blocks = text.Outline(file.Text)
		if plan.Valid, faults = validate(file.Text, blocks); err != nil {
			faults = host.Remarks{{Kind: host.PlanUnread, Err: err}}
		}
	}
	countTasks(plan, tasksIn(blocks), w, &faults)
	return plan, faults
}

var (
	goalLine         = text.Regexp(`(?m)^\*\*(?:Goal|目标):\*\*\s+\S`)
	architectureLine = text.Regexp(`(?m)^\*\*(?:Architecture|架构):\*\*\s+\S`)
	requiredHeading  = text.Regexp(`(?i)^(?:(task|risk)s?|(acceptance))(?:[^\pL\pN_]|$)`)
)

// validate wants Tasks, and either Acceptance and Risks or the Goal and Architecture lines of a Superpowers plan.
func validate(content string, blocks []text.Block) (valid bool, faults host.Remarks) {
	present := map[string]bool{}
	for _, block := range blocks {
		if match := requiredHeading().FindStringSubmatch(block.Text); match != nil && block.Kind == text.Heading && block.Level > 1 {
			present[strings.ToLower(match[1]+match[2])] = true
		}
	}
	superpowers := goalLine().MatchString(content) && architectureLine().MatchString(content)
	valid = true
	for _, heading := range []string{"Tasks", "Acceptance", "Risks"} {
		switch {
		case present[strings.TrimSuffix(strings.ToLower(heading), "s")]:
		case superpowers && heading != "Tasks":
			faults.Add(host.Remark{Kind: host.HeadingAdvised, Found: heading})
		default:
			valid = false
			faults.Add(host.Remark{Kind: host.HeadingMissing, Found: heading})
		}
	}
	return valid, faults
}

type task struct{ id, title string }

var (
	taskTitle     = text.Regexp(`(?i)^task +#?(\d+(?:\.\d+)*[a-z]?)\b[ :：.)–—-]*(.*)`)
	leadingNumber = text.Regexp(`(?i)^(?:task +\d+[ :：.)–—-]*|\d+[.):] +)`)
)

// countTasks fills in the plan's counts and next task. While a task is open, done stays below the total.
func countTasks(plan *schemas.FeaturePlan, tasks []task, w workflow, faults *host.Remarks) {
	finished := slices.Compact(slices.Sorted(slices.Values(w.CompletedTasks)))
	if len(finished) > 0 && finished[0] < 1 {
		finished = slices.DeleteFunc(finished, func(n number) bool { return n < 1 })
		faults.Add(host.Remark{Kind: host.NoTaskNumber})
	}
	plan.TasksDone = len(finished)
	plan.TasksTotal = max(int(w.TotalTasks), len(tasks))
	if plan.TasksTotal == 0 || w.Phase == phaseExecuted {
		plan.TasksDone = cmp.Or(plan.TasksTotal, plan.TasksDone)
		return
	}
	open := openTasks(tasks, finished)
	plan.TasksDone = min(plan.TasksDone, plan.TasksTotal-len(open))
	if len(open) > 0 {
		plan.NextTask = strings.TrimSuffix(open[0].id+" — "+text.FirstWords(open[0].title, maxName), " — ")
	}
	known := len(tasks) - len(open)
	faults.AddIf(len(tasks) > 0 && len(finished) > known, host.Remark{Kind: host.TooManyDone, Count: len(finished), Limit: known})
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
func tasksIn(blocks []text.Block) []task {
	var tasks []task
	level := 0
	for _, block := range blocks {
		insideTask := level > 0 && block.Level > level
		if block.Kind != text.Heading || insideTask {
			continue
		}
		if match := taskTitle().FindStringSubmatch(text.Plain(block.Text)); match != nil {
			tasks = append(tasks, task{match[1], match[2]})
			level = block.Level
		}
	}
	at := slices.IndexFunc(blocks, func(b text.Block) bool {
		return b.Kind == text.Heading && slices.Contains([]string{"tasks", "task", "task list", "task breakdown"}, text.Key(b.Text))
	})
	if tasks != nil || at < 0 {
		return tasks
	}
	return listedTasks(text.Section(blocks, at))
}

// listedTasks reads a section's numbered subheadings if it opens with one, and else its list.
func listedTasks(section []text.Block) []task {
	model := text.Block{Kind: text.Item, Level: 1}
	if len(section) > 0 && section[0].Kind == text.Heading && leadingNumber().MatchString(section[0].Text) {
		model = section[0]
	}
	var tasks []task
	for _, block := range section {
		if block.Kind == text.Heading && strings.HasPrefix(text.Key(block.Text), "task dependenc") {
			break
		}
		if block.Kind == model.Kind && block.Level == model.Level {
			title := leadingNumber().ReplaceAllString(text.Plain(block.Text), "")
			tasks = append(tasks, task{strconv.Itoa(len(tasks) + 1), title})
		}
	}
	return tasks
}
