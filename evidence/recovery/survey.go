package recovery

import (
	"context"

	"mcp-recover/evidence/internal/report"
	"mcp-recover/evidence/internal/search"
	"mcp-recover/schemas"
)

// Sessions lists up to limit of the workspace's threads, the latest first.
func Sessions(ctx context.Context, setting Setting, limit int) *schemas.Sessions {
	return List(ctx, setting, Anchors{}, schemas.ListSessionsArgs{Limit: limit})
}

// List is Sessions for the threads that fit some anchors, and the Unfinished, AllProjects and Limit of args.
func List(ctx context.Context, setting Setting, anchors Anchors, args schemas.ListSessionsArgs) *schemas.Sessions {
	filter := search.Filter{Anchors: search.Anchors(anchors), AllProjects: args.AllProjects, Unfinished: args.Unfinished}
	return report.Sessions(ctx, search.New(ctx, search.Setting(setting)), filter, args.Limit)
}

// Diagnose says where each client's history was looked for and how well it reads.
func Diagnose(ctx context.Context, setting Setting) *schemas.Diagnosis {
	return report.Diagnosis(ctx, search.New(ctx, search.Setting(setting)))
}
