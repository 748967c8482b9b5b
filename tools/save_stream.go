package tools

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/project/stream"
	"mcp-recover/evidence/search"
	"mcp-recover/render"
	"mcp-recover/schemas"
)

var saveStreamTool = definition{
	name: "save_stream", title: "Save a work stream", effect: replaces,
	description: "Save a snapshot for load_stream, when the user asks to save context or park work. Omitted fields keep their saved value; [] clears one.",
}

// SaveStream writes a stream that load_stream and the load-context skill both read.
func (s *Service) SaveStream(ctx context.Context, caller history.Caller, args schemas.SaveStreamArgs) (*schemas.SavedStream, error) {
	args.Stream = strings.TrimSpace(args.Stream)
	c, err := begin(s, args, args.Common, streamBudget)
	if err := cmp.Or(err, stream.CheckName(args.Stream)); err != nil {
		return nil, err
	}
	edited := s.editedByCaller(ctx, c, caller) // reading the caller's session also learns its secrets
	if args.HotFiles != nil {
		edited = nil
	}
	removedSecret := redactStream(ctx, &args, c.secrets)
	result, err := stream.Save(ctx, s.Env, c.workspace, args, edited)
	if err != nil {
		return nil, err
	}
	result.Root = c.workspace.Root
	if removedSecret {
		result.Warn("secrets were replaced by [redacted]")
	}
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
func (s *Service) editedByCaller(ctx context.Context, c call, caller history.Caller) []string {
	own := s.ownOrSkipped(ctx, c, caller, &schemas.Notes{}).Findings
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
