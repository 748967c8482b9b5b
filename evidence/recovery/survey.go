package recovery

import (
	"context"

	"mcp-recover/schemas"
)

// List gives the threads, the latest first, that fit some anchors, and the Unfinished, AllProjects and Limit of args.
func List(ctx context.Context, setting Setting, anchors Anchors, args schemas.ListSessionsArgs) *schemas.Sessions {
	filter := Filter{Anchors: anchors, AllProjects: args.AllProjects, Unfinished: args.Unfinished}
	return listSessions(ctx, newSearch(ctx, setting), filter, args.Limit)
}

// Diagnose says where each client's history was looked for and how well it reads.
func Diagnose(ctx context.Context, setting Setting) *schemas.Diagnosis {
	return diagnose(ctx, newSearch(ctx, setting))
}
