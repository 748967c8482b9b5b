package tools

import (
	"context"
	"slices"
	"strings"

	"mcp-recover/evidence/host"
	"mcp-recover/evidence/project/stream"
	"mcp-recover/evidence/search"
	"mcp-recover/render"
	"mcp-recover/schemas"
)

// SaveStream writes a stream that load_stream and the load-context skill both read.
var SaveStream = Tool[schemas.SaveStreamArgs, *schemas.SavedStream]{
	name: "save_stream", title: "Save a work stream", budget: streamBudget, run: saveStream, writes: true,
	description: "Save a snapshot for load_stream, when the user asks to save context or park work. Omitted fields keep their saved value; [] clears one.",
}

func saveStream(ctx context.Context, c *call, args schemas.SaveStreamArgs) (*schemas.SavedStream, error) {
	args.Stream = strings.TrimSpace(args.Stream)
	if err := stream.CheckName(args.Stream); err != nil {
		return nil, err
	}
	edited := c.editedByCaller(ctx) // reading the caller's session also learns its secrets
	if args.HotFiles != nil {
		edited = nil
	}
	removedSecret := redactStream(ctx, &args, c.Secrets)
	var remarks host.Remarks
	result, err := stream.Save(ctx, c.Env, c.Workspace, args, edited, &remarks)
	if err != nil {
		return nil, err
	}
	remarks.AddIf(removedSecret, host.Remark{Kind: host.SecretsWithheld})
	render.AddRemarks(&result.Notes, remarks)
	c.fit(ctx, result)
	return result, nil
}

// redactStream reports whether it changed anything. The caller's lists are not written to.
func redactStream(ctx context.Context, args *schemas.SaveStreamArgs, secrets *search.Secrets) (changed bool) {
	texts := []*string{&args.Focus, &args.Goal}
	for _, list := range []*[]string{
		&args.NextTasks, &args.HotFiles, &args.Progression, &args.Decisions, &args.Thinking, &args.Unexpected,
		&args.Learnings, &args.Standing, &args.DeadEnds, &args.Ignore, &args.Refs,
	} {
		*list = slices.Clone(*list)
		for i := range *list {
			texts = append(texts, &(*list)[i])
		}
	}
	for _, text := range texts {
		secrets.Learn(*text)
	}
	secrets.Examine(ctx, render.Each(texts, func(text *string) string { return *text }))
	for _, text := range texts {
		// The text is stored on one line, which can bring a name and its secret together.
		folded := strings.Join(strings.Fields(strings.ToValidUTF8(*text, "\uFFFD")), " ")
		*text = secrets.Text(folded)
		changed = changed || *text != folded
	}
	return changed
}

// editedByCaller lists the calling session's files that still exist, or none if it is not recognised.
func (c *call) editedByCaller(ctx context.Context) []string {
	own := c.ownOrSkipped(ctx, &schemas.Notes{})
	if own == nil {
		return nil
	}
	var paths []string
	for _, file := range own.Files {
		if !file.Deleted && file.State != schemas.FileMissing {
			paths = append(paths, file.Path)
		}
	}
	return paths
}
