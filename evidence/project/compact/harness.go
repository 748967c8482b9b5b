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
)

const maxTitles = 5

// A task is one whose status is cc:WIP.
type task struct {
	title string
	loop  bool // driven by a [ralph] loop
}

// Harness is what the harness has in progress.
type Harness struct {
	Started time.Time // when the session began, if that is recorded
	Titles  []string  // of the first few tasks
	Tasks   int
	Hold    Hold
}

// Hold is why no compaction should be suggested.
type Hold int

// The values of Hold.
const (
	NoHold     Hold = iota
	LoopRuns        // a [ralph] loop, whose history would be lost
	WorkerBusy      // the session is a worker, and has a task
)

// ReadHarness names a file that it cannot use in the remarks.
func ReadHarness(env host.Env, ws host.Workspace, remarks *host.Remarks) (found Harness) {
	var session struct {
		Role      string `json:"role"`
		AgentRole string `json:"agent_role"`
		StartedAt string `json:"started_at"`
		StartTime string `json:"start_time"`
	}
	ws.ReadOptionalJSON(ws.Root, stateFolder+"/session.json", &session, remarks)
	tasks := tasksInProgress(ws, remarks)
	found.Tasks = len(tasks)
	for _, each := range tasks[:min(len(tasks), maxTitles)] {
		found.Titles = append(found.Titles, each.title)
	}
	switch role := cmp.Or(strings.TrimSpace(env.Get("HARNESS_SESSION_ROLE")), session.Role, session.AgentRole); {
	case slices.ContainsFunc(tasks, func(each task) bool { return each.loop }):
		found.Hold = LoopRuns
	case text.Key(role) == "worker" && len(tasks) > 0:
		found.Hold = WorkerBusy
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700"} {
		if at, err := time.Parse(layout, cmp.Or(session.StartedAt, session.StartTime)); err == nil {
			found.Started = at
		}
	}
	return found
}

// tasksInProgress prefers plans.json, since migrating leaves a stale Plans.md behind.
func tasksInProgress(ws host.Workspace, remarks *host.Remarks) []task {
	for _, folder := range ws.Folders() {
		names := []string{".claude/harness/plans.json", "Plans.md"}
		if custom := plansDirectory(ws, folder, remarks); custom != "" {
			names = []string{custom + "/" + names[0], custom + "/plans.json", names[0], custom + "/" + names[1], names[1]}
		}
		for _, name := range names {
			file, ok := ws.ReadOptional(folder, name, remarks)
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
			remarks.Skip(ws.Rel(file.Path), err)
		}
	}
	return nil
}

var plansSetting = text.Regexp(`(?m)^plansDirectory: *["']?([^"'#\n]+)`)

func plansDirectory(ws host.Workspace, folder string, remarks *host.Remarks) string {
	config, _ := ws.ReadOptional(folder, ".claude-code-harness.config.yaml", remarks)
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
