package compact

import (
	"cmp"
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/host"
	"mcp-recover/internal/files"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

const maxTitles = 5

// A task is one whose status is cc:WIP.
type task struct {
	title string
	loop  bool // driven by a [ralph] loop
}

// ReadHarness adds the tasks in progress to stats, and why no compaction should be suggested, if so.
// It returns when the session began, if that is recorded. A file that it cannot use is named in the notes.
func ReadHarness(env host.Env, ws host.Workspace, stats *schemas.CompactStats) (started time.Time) {
	var session struct {
		Role      string `json:"role"`
		AgentRole string `json:"agent_role"`
		StartedAt string `json:"started_at"`
		StartTime string `json:"start_time"`
	}
	ws.ReadOptionalJSON(ws.Root, stateFolder+"/session.json", &session, &stats.Notes)
	tasks := tasksInProgress(ws, &stats.Notes)
	stats.WIPCount = len(tasks)
	for _, each := range tasks[:min(len(tasks), maxTitles)] {
		stats.WIPTasks = append(stats.WIPTasks, each.title)
	}
	switch role := cmp.Or(strings.TrimSpace(env.Get("HARNESS_SESSION_ROLE")), session.Role, session.AgentRole); {
	case slices.ContainsFunc(tasks, func(each task) bool { return each.loop }):
		stats.Suppressed = "a [ralph] loop is running, and its iteration history would be lost"
	case text.Key(role) == "worker" && len(tasks) > 0:
		stats.Suppressed = "this session is a worker with a cc:WIP task"
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700"} {
		if at, err := time.Parse(layout, cmp.Or(session.StartedAt, session.StartTime)); err == nil {
			return at
		}
	}
	return time.Time{}
}

// tasksInProgress prefers plans.json, since migrating leaves a stale Plans.md behind.
func tasksInProgress(ws host.Workspace, notes *schemas.Notes) []task {
	for _, folder := range ws.Folders() {
		names := []string{".claude/harness/plans.json", "Plans.md"}
		if custom := plansDirectory(ws, folder, notes); custom != "" {
			names = []string{custom + "/" + names[0], custom + "/plans.json", names[0], custom + "/" + names[1], names[1]}
		}
		for _, name := range names {
			file, ok := ws.ReadOptional(folder, name, notes)
			if !ok {
				continue
			}
			if strings.HasSuffix(name, ".md") {
				return tasksInMarkdown(file.Text)
			}
			tasks, err := tasksInJSON(file.Text)
			if err == nil {
				return tasks
			}
			notes.Skip(ws.Rel(file.Path), err.Error())
		}
	}
	return nil
}

var plansSetting = text.Regexp(`(?m)^plansDirectory: *["']?([^"'#\n]+)`)

func plansDirectory(ws host.Workspace, folder string, notes *schemas.Notes) string {
	config, _ := ws.ReadOptional(folder, ".claude-code-harness.config.yaml", notes)
	if match := plansSetting().FindStringSubmatch(config.Text); match != nil {
		if dir := filepath.Clean(strings.TrimSpace(match[1])); filepath.IsLocal(dir) && dir != "." {
			return filepath.ToSlash(dir)
		}
	}
	return ""
}

// tasksInJSON finds the tasks of a plans.json whose status is WIP, outside archived phases.
func tasksInJSON(content string) ([]task, error) {
	var plans struct {
		Phases []struct {
			Status string `json:"status"`
			Tasks  []struct {
				ID             json.RawMessage `json:"id"`
				Name           string          `json:"name"`
				Description    string          `json:"description"`
				Status         string          `json:"status"`
				QualityMarkers []string        `json:"qualityMarkers"`
				Ralph          *struct{}       `json:"ralph"`
			} `json:"tasks"`
		} `json:"phases"`
	}
	if err := files.DecodeJSON(content, &plans); err != nil {
		return nil, err
	}
	if plans.Phases == nil {
		return nil, errors.New("it has no list of phases")
	}
	var tasks []task
	for _, phase := range plans.Phases {
		for _, listed := range phase.Tasks {
			if phase.Status != "archived" && isWIPMarker(openingMarker(listed.Status)) {
				markedLoop := slices.ContainsFunc(listed.QualityMarkers, func(marker string) bool { return text.Key(marker) == "ralph" })
				tasks = append(tasks, task{
					title: titleOf(strings.Trim(string(listed.ID), `"`) + " " + listed.Name),
					loop:  markedLoop || listed.Ralph != nil || hasLoopTag(listed.Name+" "+listed.Description),
				})
			}
		}
	}
	return tasks, nil
}
