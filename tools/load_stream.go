package tools

import (
	"context"
	"strings"

	"mcp-recover/evidence/host"
	"mcp-recover/evidence/project/stream"
	"mcp-recover/render"
	"mcp-recover/schemas"
)

// LoadStream reports one saved stream, or asks which.
var LoadStream = Tool[schemas.LoadStreamArgs, *schemas.LoadedStream]{
	name: "load_stream", title: "Load a saved work stream", budget: streamBudget, run: loadStream,
	description: "Load a saved CONTEXT-*llm.md snapshot and what changed since. Call on \"load context\" or a named stream; not for a fresh start.",
}

const (
	streamBudget     = 3000
	fullStreamBudget = 8000
)

func loadStream(ctx context.Context, c *call, args schemas.LoadStreamArgs) (*schemas.LoadedStream, error) {
	if args.Full {
		c.budget = c.service.budget(args.Common, fullStreamBudget)
	}
	args.Stream = strings.TrimSpace(args.Stream)
	if err := stream.CheckName(args.Stream); err != nil {
		return nil, err
	}
	result := &schemas.LoadedStream{Status: schemas.StatusEmpty, Notes: schemas.Notes{Root: c.Workspace.Root}}
	var remarks host.Remarks
	store := stream.Open(c.Workspace)
	store.CheckIndex(&remarks)
	candidates := store.Candidates(args.Stream, args.AllowArchived)
	all := store.Distinct()
	switch {
	case len(all) == 0:
		render.AskForStream(result, args, nil)
	case len(candidates) != 1:
		render.AskForStream(result, args, store.Describe(all, &remarks))
	case candidates[0].Archived && !args.AllowArchived:
		render.AskForArchived(result, args, store.Describe(candidates, &remarks))
	default:
		store.Load(ctx, c.Env, candidates[0], args.Full, result, &remarks)
		render.AdviseOnStream(result)
		if len(all) > 1 {
			result.Available = store.Describe(all, &remarks)
		}
	}
	render.AddRemarks(&result.Notes, remarks)
	render.FitStream(result, c.budget)
	return result, nil
}
