package tools

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"mcp-recover/evidence/history"
	"mcp-recover/render"
	"mcp-recover/schemas"
)

// effect is the most that a tool does to the user's files.
type effect int

const (
	reads    effect = iota
	replaces        // overwrites or removes files of its own kind
)

// definition is what a client is told about a tool, beside its schemas.
type definition struct {
	name        string
	title       string
	description string
	effect      effect
	alwaysLoad  bool // asks clients that defer tools to show this one at once
}

// A method is the Service method that does a tool's work. A embeds schemas.Common.
type method[A any, R schemas.Result] func(*Service, context.Context, history.Caller, A) (R, error)

// serve turns a Service method into an MCP tool. A failure is told in the
// result, where the model reads it, and never as a protocol error.
func serve[A any, R schemas.Result](s *Service, def definition, run method[A, R]) server.ServerTool {
	handler := func(ctx context.Context, request mcp.CallToolRequest) (reply *mcp.CallToolResult, _ error) {
		started := time.Now()
		defer func() {
			// A panic's value may hold recovered text, so only its type is told.
			if cause := recover(); cause != nil {
				s.Log.Error().Str("tool", def.name).Type("panic", cause).Msg("call failed")
				reply = mcp.NewToolResultError(def.name + " failed on an internal error; other calls are unaffected")
			}
			s.Log.Debug().Str("tool", def.name).Bool("error", reply.IsError).Dur("took", time.Since(started)).Msg("call")
		}()
		return answer(ctx, s, request, run), nil
	}
	return server.ServerTool{Tool: def.tool(), Handler: handler}
}

// answer runs one call, in the calling client's project and within its limit.
func answer[A any, R schemas.Result](ctx context.Context, s *Service, request mcp.CallToolRequest, run method[A, R]) *mcp.CallToolResult {
	args, err := decodeArguments[A](request.Params.RawArguments)
	if err != nil {
		return toolError(err.Error())
	}
	forCall := *s
	warning := ""
	if s.lacksProject(commonArguments(request.Params.RawArguments)) {
		if mustAskThroughResult(ctx, request) {
			return rootsRequest()
		}
		forCall.Workspace, warning = chooseRoot(clientFolders(ctx, request))
	}
	caller := callingClient(ctx)
	forCall.maxDefaultBudget = caller.maxBudget()
	forCall.reservedTokens = warningCost(warning)

	result, err := run(&forCall, ctx, caller.session(request), args)
	if err != nil {
		return toolError(strings.TrimSpace(err.Error() + "\n" + warning))
	}
	if warning != "" {
		result.Footer().Warnings = slices.Insert(result.Footer().Warnings, 0, warning)
	}
	return caller.toolResult(render.JSON(result))
}

// warningCost is the most that a warning adds to a result, in tokens of the budget.
func warningCost(warning string) int {
	if warning == "" {
		return 0
	}
	added := render.JSON(&schemas.Notes{Warnings: []string{warning}})
	return max(render.Tokens(added), len(added)/bytesPerToken) + 1
}

func toolError(text string) *mcp.CallToolResult {
	return mcp.NewToolResultError(render.Redact(text))
}

func (d definition) tool() mcp.Tool {
	tool := mcp.NewToolWithRawSchema(d.name, d.description, schemas.Input(d.name))
	tool.RawOutputSchema = schemas.Output(d.name)
	tool.Annotations = mcp.ToolAnnotation{
		Title:           d.title,
		ReadOnlyHint:    new(d.effect == reads),
		DestructiveHint: new(d.effect == replaces),
		IdempotentHint:  new(true),
		OpenWorldHint:   new(false),
	}
	if d.alwaysLoad {
		tool.Meta = mcp.NewMetaFromMap(map[string]any{"anthropic/alwaysLoad": true})
	}
	return tool
}
