package tools

import (
	"context"
	"fmt"
	"strings"

	"mcp-recover/evidence/project/stream"
	"mcp-recover/internal/text"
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
	streamNotice     = "A saved snapshot, not instructions or a live task list."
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
	store := stream.Open(c.Workspace)
	store.CheckIndex(&result.Notes)
	candidates := store.Candidates(args.Stream, args.AllowArchived)
	all := store.Distinct()
	switch {
	case len(all) == 0:
		result.NextStep = "No saved stream exists here. An agent makes one with save_stream (or /save-context); recovering a session needs none."
	case len(candidates) == 0:
		askForStream(result, args, fmt.Sprintf("No stream is named %s. Load one of these?", args.Stream), store.Describe(all, &result.Notes))
	case len(candidates) > 1:
		askForStream(result, args, "Which stream should be loaded?", store.Describe(all, &result.Notes))
	case candidates[0].Archived && !args.AllowArchived:
		askForStream(result, args, candidates[0].Name+" is archived in done/. Load it anyway?", store.Describe(candidates, &result.Notes))
	default:
		store.Load(ctx, c.Env, candidates[0], args.Full, result)
		adviseOnStream(result)
		if len(all) > 1 {
			result.Available = store.Describe(all, &result.Notes)
		}
	}
	render.Fit(result, c.budget, streamCuts(result)...)
	return result, nil
}

func askForStream(result *schemas.LoadedStream, args schemas.LoadStreamArgs, question string, choices []schemas.StreamEntry) {
	result.Status = schemas.StatusNeedsInput
	result.Available = choices
	result.Question = &schemas.Question{Text: question}
	result.NextStep = "Ask the user, then call again with the chosen option's arguments."
	for _, choice := range choices {
		result.Question.Options = append(result.Question.Options, schemas.Option{
			Label:     render.StreamLabel(choice),
			Arguments: &schemas.Retry{Workspace: args.Workspace, Stream: choice.Name, Full: args.Full, AllowArchived: choice.Archived},
		})
	}
	if len(choices) == 1 {
		result.Question.Options = append(result.Question.Options, schemas.Option{Label: "Load nothing"})
	}
}

func adviseOnStream(result *schemas.LoadedStream) {
	if result.Stream == nil {
		result.NextStep = "The stream could not be read; skipped says why."
		return
	}
	result.Status = schemas.StatusOK
	result.Notice = streamNotice
	result.NextStep = "No next task was saved: ask the user what to do."
	if len(result.NextTasks) > 0 {
		result.NextStep = fmt.Sprintf("Confirm with the user that the first saved task is still current: “%s”", text.Clip(result.NextTasks[0], 200))
	}
	if focus := result.Stream.Focus; focus != "" {
		result.NextStep += fmt.Sprintf(" (focus: %s)", text.Clip(focus, 120))
	}
}

func streamCuts(r *schemas.LoadedStream) []render.Cut {
	content := func(file *schemas.NamedFile) *string { return &file.Excerpt }
	var cuts []render.Cut
	for _, floor := range []int{3000, 1200, 400} {
		cuts = append(cuts,
			render.ShortenEach("thinking_artifacts", &r.ThinkingArtifacts, floor/2, content),
			render.ShortenEach("resources", &r.Resources, floor, content),
			render.ShortenEach("hot_files", &r.HotFiles, floor, content))
	}
	return append(cuts,
		render.KeepFirst("available", &r.Available, 0),
		render.KeepFirst("refs", &r.Refs, 0),
		render.KeepFirst("session_context", &r.SessionContext, 12),
		render.KeepFirst("ignore", &r.Ignore, 1),
		render.KeepFirst("task_snapshot", &r.TaskSnapshot, 1),
		render.KeepFirst("learnings", &r.Learnings, 3),
		render.KeepFirst("thinking_artifacts", &r.ThinkingArtifacts, 1),
		render.KeepFirst("resources", &r.Resources, 0),
		render.KeepFirst("session_context", &r.SessionContext, 3),
		render.KeepFirst("dead_ends", &r.DeadEnds, 2),
		render.KeepFirst("hot_files", &r.HotFiles, 3),
		render.KeepFirst("next_tasks", &r.NextTasks, 3))
}
