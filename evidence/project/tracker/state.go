package tracker

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"mcp-recover/evidence/host"
	"mcp-recover/internal/files"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

const (
	statePath  = "docs/progress-tracker/state/progress.json"
	legacyPath = ".claude/progress.json"
	maxName    = 160
)

// state is the part of progress.json that decides recovery.
type state struct {
	ProjectName string    `json:"project_name"`
	Features    []feature `json:"features"`
	CurrentID   *number   `json:"current_feature_id"`
	Workflow    workflow  `json:"workflow_state"`

	root, path string // of the project and of the file
	err        error  // why the file is unusable
}

type feature struct {
	ID          number `json:"id"`
	Name        string `json:"name"`
	Completed   flag   `json:"completed"`
	Deferred    flag   `json:"deferred"`
	CompletedAt string `json:"completed_at"`
	Metrics     struct {
		Bucket       string `json:"complexity_bucket"`
		WorkflowPath string `json:"workflow_path"`
	} `json:"ai_metrics"`
}

type workflow struct {
	Phase          string   `json:"phase"`
	PlanPath       string   `json:"plan_path"`
	NextAction     string   `json:"next_action"`
	CompletedTasks []number `json:"completed_tasks"`
	TotalTasks     number   `json:"total_tasks"`
	Context        recorded `json:"execution_context"`
}

// recorded is where work last advanced.
type recorded struct {
	FeatureID number `json:"feature_id"` // in a checkpoint
	Branch    string `json:"branch"`
	Worktree  string `json:"worktree_path"`
}

// number and flag also take their value in quotes, as a hand edit leaves it.
type (
	number int32
	flag   bool
)

func (n *number) UnmarshalJSON(data []byte) error {
	value, err := strconv.ParseFloat(strings.Trim(string(data), `" `), 64)
	if *n = number(value); string(data) != "null" && (err != nil || float64(*n) != value) {
		return &json.UnmarshalTypeError{Value: "value", Type: reflect.TypeFor[int]()}
	}
	return nil
}

func (f *flag) UnmarshalJSON(data []byte) error {
	value, err := strconv.ParseBool(strings.Trim(string(data), `" `))
	if *f = flag(value); string(data) != "null" && err != nil {
		return &json.UnmarshalTypeError{Value: "value", Type: reflect.TypeFor[bool]()}
	}
	return nil
}

func parseState(content string) state {
	var parsed state
	if err := files.DecodeJSON(content, &parsed); err != nil {
		return state{err: err}
	}
	if parsed.Features == nil {
		return state{err: errors.New("it has no list of features")}
	}
	parsed.Workflow.Phase = strings.ToLower(text.FirstWords(parsed.Workflow.Phase, 60))
	return parsed
}

// locate returns the nearest tracking file, or false if there is none.
func locate(ws host.Workspace, remarks *host.Remarks) (state, bool) {
	for _, root := range ws.Folders() {
		for _, name := range []string{statePath, legacyPath} {
			path, ok := files.Find(root, name)
			if !ok {
				continue
			}
			file, err := files.Read(ws.Root, path)
			// Other tools use the older path too. These keys tell the plugin's file, even a damaged one.
			has := func(key string) bool { return strings.Contains(file.Text, `"`+key+`"`) }
			if isOwn := name == statePath || has("current_feature_id") || has("project_name") && has("features"); err == nil && !isOwn {
				remarks.Add(host.Remark{Kind: host.OtherTools, Path: ws.Rel(path)})
				continue
			}
			found := parseState(file.Text)
			found.root = root
			found.path = path
			found.err = cmp.Or(err, found.err)
			return found, true
		}
	}
	return state{}, false
}

// recordedCheckout falls back on the feature's last checkpoint.
func (s state) recordedCheckout(ws host.Workspace, id number, remarks *host.Remarks) schemas.Checkout {
	at := s.Workflow.Context
	if at.Branch == "" && at.Worktree == "" {
		var checkpoints struct {
			Entries []recorded `json:"entries"`
		}
		ws.ReadOptionalJSON(filepath.Dir(s.path), "checkpoints.json", &checkpoints, remarks)
		for _, entry := range checkpoints.Entries {
			if entry.FeatureID == id {
				at = entry
			}
		}
	}
	return schemas.Checkout{Branch: text.Clip(strings.TrimSpace(at.Branch), 300), Worktree: text.Clip(strings.TrimSpace(at.Worktree), 1000)}
}

// find returns the first feature that is wanted, or nil.
func (s state) find(wanted func(feature) bool) *feature {
	if at := slices.IndexFunc(s.Features, wanted); at >= 0 {
		return &s.Features[at]
	}
	return nil
}

func (s state) active() *feature {
	return s.find(func(f feature) bool { return s.CurrentID != nil && f.ID == *s.CurrentID })
}

func (f feature) open() bool    { return !bool(f.Completed) }
func (f feature) pending() bool { return !bool(f.Completed || f.Deferred) }

func (s state) lastCompleted() *feature {
	var last *feature
	for i, f := range s.Features {
		if !f.open() && (last == nil || f.CompletedAt >= last.CompletedAt) {
			last = &s.Features[i]
		}
	}
	return last
}

// project returns nil for a file that is unusable.
func (s state) project() *schemas.Project {
	if s.err != nil {
		return nil
	}
	project := &schemas.Project{Name: text.FirstWords(s.ProjectName, maxName), Total: len(s.Features)}
	for _, f := range s.Features {
		if f.Completed {
			project.Completed++
		} else if f.Deferred {
			project.Deferred++
		}
	}
	project.Percent = project.Completed * 100 / max(project.Total, 1)
	return project
}

func (f *feature) shown() *schemas.Feature {
	if f == nil {
		return nil
	}
	return &schemas.Feature{ID: int(f.ID), Name: text.FirstWords(f.Name, maxName), Bucket: strings.ToLower(text.FirstWords(f.Metrics.Bucket, 20)), Deferred: bool(f.Deferred)}
}

// fault says why the state cannot be trusted, with the smallest repair, or is nil.
func (s state) fault() (Step, error) {
	switch last := slices.Max(append([]number{0}, s.Workflow.CompletedTasks...)); {
	case s.err != nil:
		return MendFile, errors.New(files.Reason(s.err))
	case s.CurrentID != nil && s.active() == nil:
		return MendFeatureID, fmt.Errorf("current_feature_id is %d, but no feature has that id", *s.CurrentID)
	case s.Workflow.TotalTasks > 0 && last > s.Workflow.TotalTasks:
		return MendTaskCount, fmt.Errorf("task %d is recorded as done, but total_tasks is %d", last, s.Workflow.TotalTasks)
	}
	return NoStep, nil
}
