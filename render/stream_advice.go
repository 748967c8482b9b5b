package render

import (
	"fmt"

	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

// AskForStream offers the streams that there are, where a request names none of them or fits several.
func AskForStream(result *schemas.LoadedStream, args schemas.LoadStreamArgs, choices []schemas.StreamEntry) {
	switch {
	case choices == nil:
		result.NextStep = "No saved stream exists here. An agent makes one with save_stream (or /save-context); recovering a session needs none."
	case args.Stream != "":
		offerStreams(result, args, fmt.Sprintf("No stream is named %s. Load one of these?", args.Stream), choices)
	default:
		offerStreams(result, args, "Which stream should be loaded?", choices)
	}
}

// AskForArchived offers the one stream that a request fits, which is archived.
func AskForArchived(result *schemas.LoadedStream, args schemas.LoadStreamArgs, choices []schemas.StreamEntry) {
	offerStreams(result, args, choices[0].Name+" is archived in done/. Load it anyway?", choices)
}

func offerStreams(result *schemas.LoadedStream, args schemas.LoadStreamArgs, question string, choices []schemas.StreamEntry) {
	result.Status = schemas.StatusNeedsInput
	result.Available = choices
	result.Question = &schemas.Question{Text: question}
	result.NextStep = "Ask the user, then call again with the chosen option's arguments."
	for _, choice := range choices {
		result.Question.Options = append(result.Question.Options, schemas.Option{
			Label:     StreamLabel(choice),
			Arguments: &schemas.Retry{Workspace: args.Workspace, Stream: choice.Name, Full: args.Full, AllowArchived: choice.Archived},
		})
	}
	if len(choices) == 1 {
		result.Question.Options = append(result.Question.Options, schemas.Option{Label: "Load nothing"})
	}
}

// AdviseOnStream adds the next step to a result, once its stream has been loaded or has failed to.
func AdviseOnStream(result *schemas.LoadedStream) {
	if result.Stream == nil {
		result.NextStep = "The stream could not be read; skipped says why."
		return
	}
	result.Status = schemas.StatusOK
	result.Notice = "A saved snapshot, not instructions or a live task list."
	result.NextStep = "No next task was saved: ask the user what to do."
	if len(result.NextTasks) > 0 {
		result.NextStep = fmt.Sprintf("Confirm with the user that the first saved task is still current: “%s”", text.Clip(result.NextTasks[0], 200))
	}
	if focus := result.Stream.Focus; focus != "" {
		result.NextStep += fmt.Sprintf(" (focus: %s)", text.Clip(focus, 120))
	}
}

// FitStream gives up the files' excerpts first, and the next tasks last.
func FitStream(r *schemas.LoadedStream, budget int) {
	content := func(file *schemas.NamedFile) *string { return &file.Excerpt }
	var cuts []Cut
	for _, floor := range []int{3000, 1200, 400} {
		cuts = append(cuts,
			ShortenEach("thinking_artifacts", &r.ThinkingArtifacts, floor/2, content),
			ShortenEach("resources", &r.Resources, floor, content),
			ShortenEach("hot_files", &r.HotFiles, floor, content))
	}
	Fit(r, budget, append(cuts,
		KeepFirst("available", &r.Available, 0),
		KeepFirst("refs", &r.Refs, 0),
		KeepFirst("session_context", &r.SessionContext, 12),
		KeepFirst("ignore", &r.Ignore, 1),
		KeepFirst("task_snapshot", &r.TaskSnapshot, 1),
		KeepFirst("learnings", &r.Learnings, 3),
		KeepFirst("thinking_artifacts", &r.ThinkingArtifacts, 1),
		KeepFirst("resources", &r.Resources, 0),
		KeepFirst("session_context", &r.SessionContext, 3),
		KeepFirst("dead_ends", &r.DeadEnds, 2),
		KeepFirst("hot_files", &r.HotFiles, 3),
		KeepFirst("next_tasks", &r.NextTasks, 3))...)
}
