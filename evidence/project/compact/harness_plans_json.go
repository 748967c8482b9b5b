package compact

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"mcp-recover/internal/files"
	"mcp-recover/internal/outline"
)

// tasksInJSON finds the tasks of a plans.json whose status is WIP, outside archived phases.
func tasksInJSON(text string) ([]Task, error) {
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
	if err := files.DecodeJSON(text, &plans); err != nil {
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
				markedLoop := slices.ContainsFunc(listed.QualityMarkers, func(marker string) bool { return outline.Key(marker) == "ralph" })
				task.Loop = task.Loop || markedLoop || listed.Ralph != nil || newTask(listed.Description).Loop
				tasks = append(tasks, task)
			}
		}
	}
	return tasks, nil
}
