package tracker

import (
	"path/filepath"
	"slices"
	"strings"

	"mcp-recover/internal/files"
	"mcp-recover/internal/outline"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

// checkPlan applies the rules of `prog validate-plan`, and says how far the plan's tasks have come.
func checkPlan(project string, w workflow, active feature) *schemas.FeaturePlan {
	path := strings.ReplaceAll(strings.TrimSpace(w.PlanPath), `\`, "/")
	plan := &schemas.FeaturePlan{Path: text.FirstWords(path, 300)}
	var tasks []task
	if path == "" && active.Metrics.WorkflowPath == "direct_tdd" {
		plan.Valid = true
	} else if problem := pathProblem(path); problem != "" {
		plan.Problems = []string{problem}
	} else if file, err := files.Read(project, filepath.FromSlash(path)); err != nil {
		plan.Problems = []string{"plan file: " + files.Reason(err)}
	} else {
		blocks := outline.Parse(file.Text)
		plan.Valid, plan.Problems = validate(file.Text, blocks)
		tasks = tasksIn(blocks)
	}
	countTasks(plan, tasks, w)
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
	firstWord        = text.Regexp(`^[\pL\pN_]+`)
	goalLine         = text.Regexp(`(?m)^\*\*(?:Goal|目标):\*\*\s+\S`)
	architectureLine = text.Regexp(`(?m)^\*\*(?:Architecture|架构):\*\*\s+\S`)
)

// validate wants Tasks, and either Acceptance and Risks or the Goal and Architecture lines of a Superpowers plan.
func validate(text string, blocks []outline.Block) (valid bool, problems []string) {
	has := func(words ...string) bool {
		return slices.ContainsFunc(blocks, func(b outline.Block) bool {
			return b.Kind == outline.Heading && b.Level > 1 && slices.Contains(words, strings.ToLower(firstWord().FindString(b.Text)))
		})
	}
	superpowers := goalLine().MatchString(text) && architectureLine().MatchString(text)
	rules := []struct {
		heading  string
		present  bool
		optional bool
	}{
		{"Tasks", has("task", "tasks"), false},
		{"Acceptance", has("acceptance"), superpowers},
		{"Risks", has("risk", "risks"), superpowers},
	}
	valid = true
	for _, rule := range rules {
		switch {
		case rule.present:
		case rule.optional:
			problems = append(problems, "no "+rule.heading+" heading (advisory)")
		default:
			valid = false
			problems = append(problems, "no "+rule.heading+" heading")
		}
	}
	return valid, problems
}
