package tools

import (
	"bufio"
	"context"
	_ "embed"
	"io"
	"log"

	"github.com/mark3labs/mcp-go/server"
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
	mcpServer.AddPrompts(prompts()...)
	listener := server.NewStdioServer(mcpServer)
	listener.SetErrorLogger(log.New(s.Log, "", 0))
	if err := listener.Listen(ctx, stdio, stdio); ctx.Err() == nil {
		return err
	}
	return nil
}

func (s *Service) tools() []server.ServerTool {
	return []server.ServerTool{
		serve(s, recoverSession, (*Service).RecoverSession),
		serve(s, restoreEdits, (*Service).RestoreEdits),
		serve(s, resumeContextTool, (*Service).ResumeContext),
		serve(s, loadStreamTool, (*Service).LoadStream),
		serve(s, saveStreamTool, (*Service).SaveStream),
		serve(s, compactStatsTool, (*Service).CompactStats),
		serve(s, progressCheckTool, (*Service).ProgressCheck),
		serve(s, readEvidence, (*Service).ReadEvidence),
		serve(s, listSessions, (*Service).ListSessions),
		serve(s, saveRecoveryNote, (*Service).SaveRecoveryNote),
	}
}
