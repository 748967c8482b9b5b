package compact

import (
	"cmp"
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
	file, _ := files.Read(ws.Root, ".claude/state/session.json")
	_ = files.DecodeJSON(file.Text, &session) // the harness too takes an unreadable file for none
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
		if custom := plansDirectory(ws.Root, folder); custom != "" {
			names = []string{custom + "/" + names[0], custom + "/plans.json", names[0], custom + "/" + names[1], names[1]}
		}
		for _, name := range names {
			path, ok := files.Find(folder, name)
			if !ok {
				continue
			}
			tasks, err := readTasks(ws.Root, path)
			if err == nil {
				return tasks
			}
			notes.Skip(ws.Rel(path), files.Reason(err))
		}
	}
	return nil
}

func readTasks(root, path string) ([]Task, error) {
	file, err := files.Read(root, path)
	if err != nil {
		return nil, err
	}
	if strings.EqualFold(filepath.Ext(strings.TrimSpace(path)), ".json") {
		return tasksInJSON(file.Text)
	}
	return tasksInMarkdown(file.Text), nil
}

var plansSetting = text.Regexp(`(?m)^plansDirectory: *["']?([^"'#\n]+)`)

func plansDirectory(root, folder string) string {
	config, err := files.Read(root, filepath.Join(folder, ".claude-code-harness.config.yaml"))
	if err != nil {
		return ""
	}
	if match := plansSetting().FindStringSubmatch(config.Text); match != nil {
		if dir := filepath.Clean(strings.TrimSpace(match[1])); filepath.IsLocal(dir) && dir != "." {
			return filepath.ToSlash(dir)
		}
	}
	return ""
}
