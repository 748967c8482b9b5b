package tools

import (
	"context"

	"mcp-recover/evidence/project/tracker"
	"mcp-recover/render"
	"mcp-recover/schemas"
)

// ProgressCheck says how to resume work tracked in progress.json.
var ProgressCheck = Tool[schemas.ProgressArgs, *schemas.Progress]{
	name: "progress_check", title: "Check progress-tracker's state", budget: 2000, run: progressCheck,
	description: "Only for projects that use progress-tracker (/prog): where its work stopped, ranked next actions and a handoff block.",
}

func progressCheck(ctx context.Context, c *call, _ schemas.ProgressArgs) (*schemas.Progress, error) {
	result := render.AdviseOnProgress(tracker.Check(ctx, c.Env, c.Workspace))
	c.fit(ctx, result,
		render.KeepFirst("dirty_files", &result.DirtyFiles, 0),
		render.Drop("last_completed", &result.LastCompleted),
		render.Shorten("saved_next_action", &result.NextAction, 80))
	return result, nil
}
