package tools

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"mcp-recover/evidence/host"
	"mcp-recover/evidence/project/notes"
	"mcp-recover/evidence/project/plan"
	"mcp-recover/render"
	"mcp-recover/schemas"
)

// ResumeContext gives a session back what its compaction summary loses.
var ResumeContext = Tool[schemas.ResumeArgs, *schemas.Resume]{
	name: "resume_context", title: "Resume after a compaction", budget: 5000, run: resumeContext,
	description: "After your own context was compacted: the conversation so far, your files and checks, plan phase, memory and doc indexes. For another session's work use recover_session.",
}

const (
	wideRadius   = 30
	narrowRadius = 15
)

func resumeContext(ctx context.Context, c *call, args schemas.ResumeArgs) (*schemas.Resume, error) {
	if err := checkSessionID(args.SessionID); err != nil {
		return nil, err
	}
	result := &schemas.Resume{Notes: schemas.Notes{Root: c.Workspace.Root}}
	var remarks host.Remarks
	if err := c.addMemory(args, result, &remarks); err != nil {
		return nil, err
	}
	found := plan.Load(c.Env, c.Workspace, &remarks)
	result.LastStopped = found.LastStopped
	if found.Plan != nil {
		found.Plan.Frame(wideRadius)
		result.TaskPlan = &found.Plan.Summary
		result.Phase = found.Plan.Phase
		result.Unfinished = found.Plan.Unfinished
	}
	result.Docs = notes.Indexes(c.Workspace, &remarks)
	render.AddRemarks(&result.Notes, remarks)
	c.Caller.SessionID = cmp.Or(args.SessionID, c.Caller.SessionID)
	own := c.ownOrSkipped(ctx, &result.Notes)
	if own != nil && own.Task.Goal == nil && len(own.Files) == 0 {
		own = nil
	}
	render.FitResume(result, own, c.budget, narrowPhase(found.Plan))
	c.withhold(ctx, result, c.budget)
	return result, nil
}

func (c *call) addMemory(args schemas.ResumeArgs, result *schemas.Resume, remarks *host.Remarks) error {
	paths := notes.MemoryPaths(c.Env, c.Workspace)
	if args.Memory != "" {
		if !slices.Contains(paths, c.Env.Absolute(args.Memory)) {
			return fmt.Errorf("memory: not a MEMORY.md of this project, which has: %s", cmp.Or(strings.Join(paths, ", "), "none"))
		}
		paths = []string{c.Env.Absolute(args.Memory)}
	}
	switch len(paths) {
	case 0:
		remarks.Skip("MEMORY.md", fs.ErrNotExist)
	case 1:
		result.Memory = notes.ReadMemory(paths[0], remarks)
	default:
		result.Question = render.AskForMemory(args, paths)
	}
	return nil
}

// narrowPhase halves the lines around the current phase, once.
func narrowPhase(found *plan.Plan) render.Cut {
	tried := found == nil || found.Phase == nil
	return render.Cut{Name: "phase.excerpt", Apply: func() bool {
		if tried {
			return false
		}
		tried = true
		wide := found.Phase.Lines
		found.Frame(narrowRadius)
		return found.Phase.Lines != wide
	}}
}
