package claudecode

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"
	"time"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

type planState struct {
	draft    history.Draft
	proposed string          // the text of the last Proposal
	items    map[string]bool // ids of the todo items seen so far
}

// isPlanFile recognises the plans folder of this home or of another, but not a project's own .claude/plans.
func (s *stream) isPlanFile(file string) bool {
	folder := path.Dir(history.CleanPath(file))
	if path.Base(folder) != "plans" {
		return false
	}
	if folder == history.CleanPath(filepath.Join(s.root, "plans")) {
		return true
	}
	home, inClaudeFolder := strings.CutSuffix(folder, "/.claude/plans")
	_, inProject := history.Under(history.CleanPath(s.session.Dir), home)
	return inClaudeFolder && !inProject
}

// revisePlan follows the thread's own edits. The file on disk may since have been given to another session.
func (s *stream) revisePlan(edits []history.Edit) {
	var latest history.Event
	for _, edit := range edits {
		if proposal, known := s.plans.draft.Apply(edit); known {
			latest = proposal
		}
	}
	if latest.Text == "" {
		latest.Path = edits[0].Path
		latest.Text = s.savedPlanWith(edits[len(edits)-1])
	}
	s.propose(latest.Text, latest.Path)
}

// savedPlanWith returns the plan file, which an earlier session wrote, if it still shows this thread's edit.
func (s *stream) savedPlanWith(edit history.Edit) string {
	text, _ := s.savedPlan(edit.Path)
	if s.plans.proposed != "" || edit.New == "" || !strings.Contains(text, edit.New) {
		return ""
	}
	return text
}

// savedPlan reads a plan file. Only its name is trusted; it is sought in the plans folder.
func (s *stream) savedPlan(file string) (text string, isLater bool) {
	saved, err := files.Read(s.root, filepath.Join("plans", path.Base(history.CleanPath(file))))
	if err != nil {
		return "", false
	}
	return saved.Text, saved.Modified.After(s.At.Add(time.Minute))
}

// submitPlan takes the plan that is put to the user. Some releases record only its file, or nothing.
func (s *stream) submitPlan(text, file string) {
	if text == "" && file != "" && s.plans.proposed == "" {
		if saved, isLater := s.savedPlan(file); !isLater {
			text = saved
		}
	}
	s.propose(text, file)
}

// recallPlan takes the copy of the plan that the client attaches after a compaction.
func (s *stream) recallPlan(text, file string) {
	if s.plans.proposed == "" {
		s.submitPlan(text, file)
	}
}

func (s *stream) propose(text, file string) {
	if text == "" {
		return
	}
	if file != "" {
		s.plans.draft.Apply(history.Edit{Path: file, Op: history.Write, New: text})
	}
	s.plans.proposed = text
	s.Send(history.Event{Kind: history.Proposal, Text: text, Path: file})
}

// planApproved takes the plan as the user approved it: they can edit it first.
func (s *stream) planApproved(details jsonl.Value) {
	if text := details.Get("plan").Text(); strings.TrimSpace(text) != strings.TrimSpace(s.plans.proposed) {
		s.propose(text, details.Get("filePath").Text())
	}
	s.AcceptPlan()
}

// stepOf reads the arguments of TaskCreate or TaskUpdate.
func stepOf(input jsonl.Value) history.Step {
	step := history.Step{ID: idOf(input.Get("taskId")), Text: input.Get("subject").Text()}
	step.Status, step.Removed = history.StepStatus(input.Get("status").Text())
	return step
}

// itemCreated finds the item's id in the result: "Task #3 created successfully".
func (s *stream) itemCreated(step history.Step, details jsonl.Value, output string) {
	_, numbered, _ := strings.Cut(output, "#")
	number, _, _ := strings.Cut(numbered, " ")
	step.ID = cmp.Or(idOf(details.Get("task", "id")), number)
	step.Status = schemas.StepPending
	s.sendItem(step)
}

func (s *stream) itemUpdated(step history.Step, details jsonl.Value) {
	if success := details.Get("success"); success.Exists() && !success.Bool() {
		return
	}
	if !s.plans.items[step.ID] && step.Text == "" && history.ValidID(step.ID) {
		// The item was made in a part of the history that is gone; its file may remain.
		step.Text = kit.ReadJSON(s.root, filepath.Join("tasks", s.session.ID, step.ID+".json")).Get("subject").Text()
	}
	s.sendItem(step)
}

func (s *stream) sendItem(step history.Step) {
	s.plans.items[step.ID] = true
	s.Send(history.Event{Kind: history.PlanItem, Steps: []history.Step{step}})
}
