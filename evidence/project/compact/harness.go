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

// Harness is what bears on compacting now.
type Harness struct {
	WIP     []Task
	Role    string
	Started time.Time
}

// Task is a task whose status is cc:WIP.
type Task struct {
	Title string
	Loop  bool // driven by a [ralph] loop
}

// ReadHarness never fails: a file that it cannot use is named in notes.
func ReadHarness(env host.Env, ws host.Workspace, notes *schemas.Notes) Harness {
	var session struct {
		Role      string `json:"role"`
		AgentRole string `json:"agent_role"`
		StartedAt string `json:"started_at"`
		StartTime string `json:"start_time"`
	}
	ws.ReadOptionalJSON(ws.Root, stateFolder+"/session.json", &session, notes)
	state := Harness{
		WIP:  tasksInProgress(ws, notes),
		Role: strings.ToLower(strings.TrimSpace(cmp.Or(strings.TrimSpace(env.Get("HARNESS_SESSION_ROLE")), session.Role, session.AgentRole))),
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700"} {
		if started, err := time.Parse(layout, cmp.Or(session.StartedAt, session.StartTime)); err == nil {
			state.Started = started
		}
	}
	return state
}

// Suppression returns why no compaction should be suggested, or "".
func (s Harness) Suppression() string {
	switch {
	case slices.ContainsFunc(s.WIP, func(t Task) bool { return t.Loop }):
		return "a [ralph] loop is running, and its iteration history would be lost"
	case s.Role == "worker" && len(s.WIP) > 0:
		return "this session is a worker with a cc:WIP task"
	}
	return ""
}

// tasksInProgress prefers plans.json, since migrating leaves a stale Plans.md behind.
func tasksInProgress(ws host.Workspace, notes *schemas.Notes) []Task {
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
func tasksInJSON(content string) ([]Task, error) {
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
	var tasks []Task
	for _, phase := range plans.Phases {
		for _, listed := range phase.Tasks {
			if phase.Status != "archived" && wipMarker().MatchString(markerAt(opensWithMarker, listed.Status)) {
				task := newTask(strings.Trim(string(listed.ID), `"`) + " " + listed.Name)
				markedLoop := slices.ContainsFunc(listed.QualityMarkers, func(marker string) bool { return text.Key(marker) == "ralph" })
				task.Loop = task.Loop || markedLoop || listed.Ralph != nil || newTask(listed.Description).Loop
				tasks = append(tasks, task)
			}
		}
	}
	return tasks, nil
}
