package tools

import (
	"context"
	_ "embed"
	"io"

	"github.com/mark3labs/mcp-go/server"

	"mcp-recover/tools/internal/wire"
)

//go:embed instructions.md
var instructions string

// Serve speaks MCP on in and out until in ends or ctx is cancelled.
func (s *Service) Serve(ctx context.Context, version string, in io.Reader, out io.Writer) error {
	mcpServer := server.NewMCPServer("mcp-recover", version,
		server.WithInstructions(instructions), server.WithToolCapabilities(false), server.WithPromptCapabilities(false))
	mcpServer.AddTools(s.tools()...)
	mcpServer.AddPrompts(prompts()...)
	return wire.Serve(ctx, mcpServer, in, out)
}

func (s *Service) tools() []server.ServerTool {
	return []server.ServerTool{
		serve(s, recoverSession, (*Service).RecoverSession),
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
