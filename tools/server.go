package tools

import (
	"bufio"
	"context"
	_ "embed"
	"io"
	"log"
	"slices"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"mcp-recover/render"
	"mcp-recover/schemas"
)

//go:embed instructions.md
var instructions string

// Serve speaks MCP on in and out until in ends or ctx is cancelled. mcp-go allows one such server at a time.
func (s *Service) Serve(ctx context.Context, version string, in io.Reader, out io.Writer) error {
	stdio := &pipes{in: bufio.NewReaderSize(in, 64<<10), out: out}
	mcpServer := server.NewMCPServer("mcp-recover", version,
		server.WithInstructions(instructions),
		server.WithToolCapabilities(false),
		server.WithPromptCapabilities(false),
		server.WithToolHandlerMiddleware(stdio.outliveInput(ctx)),
	)
	mcpServer.AddTools(s.tools()...)
	addPrompts(mcpServer)
	listener := server.NewStdioServer(mcpServer)
	listener.SetErrorLogger(log.New(s.Log, "", 0))
	if err := listener.Listen(ctx, stdio, stdio); ctx.Err() == nil {
		return err
	}
	return nil
}

func (s *Service) tools() []server.ServerTool {
	return []server.ServerTool{
		RecoverSession.serve(s),
		RestoreEdits.serve(s),
		ResumeContext.serve(s),
		LoadStream.serve(s),
		SaveStream.serve(s),
		CompactStats.serve(s),
		ProgressCheck.serve(s),
		ReadEvidence.serve(s),
		ListSessions.serve(s),
		SaveRecoveryNote.serve(s),
	}
}

// serve offers the tool over MCP. A failure is told in the result, where the
// model reads it, and never as a protocol error.
func (t Tool[A, R]) serve(s *Service) server.ServerTool {
	tool := mcp.NewToolWithRawSchema(t.name, t.description, schemas.Input(t.name))
	tool.RawOutputSchema = schemas.Output(t.name)
	tool.Annotations = mcp.ToolAnnotation{
		Title:           t.title,
		ReadOnlyHint:    new(!t.writes),
		DestructiveHint: new(t.writes),
		IdempotentHint:  new(true),
		OpenWorldHint:   new(false),
	}
	if t.alwaysLoad {
		tool.Meta = mcp.NewMetaFromMap(map[string]any{"anthropic/alwaysLoad": true})
	}
	handler := func(ctx context.Context, request mcp.CallToolRequest) (reply *mcp.CallToolResult, _ error) {
		started := time.Now()
		defer func() {
			// A panic's value may hold recovered text, so only its type is told.
			if cause := recover(); cause != nil {
				s.Log.Error().Str("tool", t.name).Type("panic", cause).Msg("call failed")
				reply = mcp.NewToolResultError(t.name + " failed on an internal error; other calls are unaffected")
			}
			s.Log.Debug().Str("tool", t.name).Bool("error", reply.IsError).Dur("took", time.Since(started)).Msg("call")
		}()
		return t.answer(ctx, *s, request), nil
	}
	return server.ServerTool{Tool: tool, Handler: handler}
}

// answer runs one call, in the calling client's project and within its limit.
func (t Tool[A, R]) answer(ctx context.Context, s Service, request mcp.CallToolRequest) *mcp.CallToolResult {
	args, err := decodeArguments[A](request.Params.RawArguments)
	if err != nil {
		return mcp.NewToolResultError(render.Redact(err.Error()))
	}
	client := callingClient(ctx)
	s.Caller = client.session(request)
	s.maxDefaultBudget = client.maxBudget()
	var warning string
	if s.lacksProject(args.Shared()) {
		if client.mustBeAskedForRoots(request) {
			return server.NewInputRequestBuilder(rootsKey).Roots(rootsKey).ToolResult()
		}
		s.Workspace, warning = chooseRoot(client.folders(ctx, request))
	}
	if warning != "" {
		added := render.JSON(&schemas.Notes{Warnings: []string{warning}})
		s.reservedTokens = max(render.Tokens(added), len(added)/bytesPerToken) + 1
	}
	result, err := t.Call(ctx, &s, args)
	if err != nil {
		return mcp.NewToolResultError(render.Redact(render.Join("\n", render.Error(err), warning)))
	}
	if warning != "" {
		result.Footer().Warnings = slices.Insert(result.Footer().Warnings, 0, warning)
	}
	return client.toolResult(render.JSON(result))
}

// addPrompts adds what clients show as slash commands.
func addPrompts(to *server.MCPServer) {
	const (
		carryOn = `Carry on the interrupted work in this project. Call recover_session with intent "continue" and follow its mode and recommendation. `
		resume  = "Call resume_context, then tell me in a few lines where the work stands and what comes next."
	)
	add := func(prompt mcp.Prompt, text func(about string) string) {
		to.AddPrompt(prompt, func(_ context.Context, request mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
			content := mcp.NewTextContent(text(strings.TrimSpace(request.Params.Arguments["about"])))
			return mcp.NewGetPromptResult("", []mcp.PromptMessage{mcp.NewPromptMessage(mcp.RoleUser, content)}), nil
		})
	}
	add(mcp.NewPrompt("recover", mcp.WithPromptDescription("Carry on work that another agent or session left unfinished"),
		mcp.WithArgument("about", mcp.ArgumentDescription("Remembered words, a file or an error (optional)"))),
		func(about string) string {
			return carryOn + render.HowToTakeOver + render.If(about != "", " Pass this as its query: "+about)
		})
	add(mcp.NewPrompt("resume", mcp.WithPromptDescription("Restore this conversation's context after a compaction")),
		func(string) string { return resume })
}
