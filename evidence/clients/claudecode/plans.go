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
	proposed string          // the text of the last Proposal
	items    map[string]bool // ids of the todo items seen so far
}

// isPlanFile recognises the plans folder of this home or of another, but not a project's own .claude/plans.
func (r *reader) isPlanFile(file string) bool {
	folder := path.Dir(files.CleanPath(file))
	if path.Base(folder) != "plans" {
		return false
	}
	if folder == files.CleanPath(filepath.Join(r.root, "plans")) {
		return true
	}
	home, inClaudeFolder := strings.CutSuffix(folder, "/.claude/plans")
	_, inProject := files.Under(files.CleanPath(r.Session.Dir), home)
	return inClaudeFolder && !inProject
}

// revisePlan follows the thread's own edits. The file on disk may since have been given to another session,
// so one that an earlier session wrote counts only while it shows this thread's edit.
func (r *reader) revisePlan(edits []history.Edit) {
	r.plans.proposed = cmp.Or(r.Revise(edits...), r.plans.proposed)
	if last := edits[len(edits)-1]; r.plans.proposed == "" && last.New != "" {
		if saved, _ := r.savedPlan(last.Path); strings.Contains(saved, last.New) {
			r.propose(saved, last.Path)
		}
	}
}

// savedPlan reads a plan file. Only its name is trusted; it is sought in the plans folder.
func (r *reader) savedPlan(file string) (text string, isLater bool) {
	saved, _ := files.Read(r.root, filepath.Join("plans", path.Base(files.CleanPath(file))))
	return saved.Text, saved.Modified.After(r.At.Add(time.Minute))
}

// submitPlan takes the plan that is put to the user. Some releases record only its file, or nothing.
func (r *reader) submitPlan(text, file string) {
	if text == "" && file != "" && r.plans.proposed == "" {
		if saved, isLater := r.savedPlan(file); !isLater {
			text = saved
		}
	}
	r.propose(text, file)
}

func (r *reader) propose(text, file string) {
	r.plans.proposed = cmp.Or(text, r.plans.proposed)
	if file == "" {
		r.Propose(text)
	} else if text != "" {
		r.Revise(history.Edit{Path: file, Op: history.Write, New: text})
	}
}

// planApproved takes the plan as the user approved it: they can edit it first.
func (r *reader) planApproved(details jsonl.Value) {
	if text := details.Get("plan").Text(); strings.TrimSpace(text) != strings.TrimSpace(r.plans.proposed) {
		r.propose(text, details.Get("filePath").Text())
	}
	r.AcceptPlan()
}

// stepOf reads the arguments of TaskCreate or TaskUpdate.
func stepOf(input jsonl.Value) history.Step {
	step := history.NewStep(input.Get("subject").Text(), input.Get("status").Text())
	step.ID = kit.Scalar(input.Get("taskId"))
	return step
}

// itemCreated finds the item's id in the result: "Task #3 created successfully".
func (r *reader) itemCreated(step history.Step, details jsonl.Value, output string) {
	step.ID = cmp.Or(kit.Scalar(details.Get("task", "id")), kit.WordAfter(output, "#"))
	step.Status = schemas.StepPending
	r.sendItem(step)
}

func (r *reader) itemUpdated(step history.Step, details jsonl.Value) {
	if success := details.Get("success"); success.Exists() && !success.Bool() {
		return
	}
	if !r.plans.items[step.ID] && step.Text == "" && history.ValidID(step.ID) {
		// The item was made in a part of the history that is gone; its file may remain.
		step.Text = kit.ReadJSON(r.root, filepath.Join("tasks", r.Session.ID, step.ID+".json")).Get("subject").Text()
	}
	r.sendItem(step)
}

func (r *reader) sendItem(step history.Step) {
	r.plans.items[step.ID] = true
	r.PlanItem(step)
}
