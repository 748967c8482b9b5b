package tools

import (
	"context"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/project/tracker"
	"mcp-recover/render"
	"mcp-recover/schemas"
)

var progressCheckTool = definition{
	name: "progress_check", title: "Check progress-tracker's state",
	description: "Only for projects that use progress-tracker (/prog): where its work stopped, ranked next actions and a handoff block.",
}

const progressBudget = 2000

// ProgressCheck says how to resume work tracked in progress.json.
func (s *Service) ProgressCheck(ctx context.Context, _ history.Caller, args schemas.ProgressArgs) (*schemas.Progress, error) {
	c, err := begin(s, args, args.Common, progressBudget)
	if err != nil {
		return nil, err
	}
	result := tracker.Check(ctx, s.Env, c.workspace)
	result.Root = c.workspace.Root
	render.Fit(result, c.budget,
		render.KeepFirst("dirty_files", &result.DirtyFiles, 0),
		render.Drop("last_completed", &result.LastCompleted),
		render.Shorten("saved_next_action", &result.NextAction, 80))
	return result, nil
}
