package tools

import (
	"context"
	_ "embed"
	"errors"
	"io"
	"log"

	"github.com/mark3labs/mcp-go/server"
)

//go:embed instructions.md
var instructions string

// Serve speaks MCP on in and out until in ends or ctx is cancelled. mcp-go
// allows one stdio server per process.
func (s *Service) Serve(ctx context.Context, version string, in io.Reader, out io.Writer) error {
	stdio := server.NewStdioServer(s.newServer(version))
	stdio.SetErrorLogger(log.New(s.Log, "", 0))
	wire := newWire(ctx, in, out)
	err := stdio.Listen(ctx, wire, wire)
	if errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}

func (s *Service) newServer(version string) *server.MCPServer {
	mcpServer := server.NewMCPServer("mcp-recover", version,
		server.WithInstructions(instructions), server.WithToolCapabilities(false), server.WithPromptCapabilities(false))
	mcpServer.AddTools(s.tools()...)
	mcpServer.AddPrompts(prompts()...)
	return mcpServer
}

func (s *Service) tools() []server.ServerTool {
	return []server.ServerTool{
		serve(s, recoverSession, s.RecoverSession),
		serve(s, resumeContextTool, s.ResumeContext),
		serve(s, loadStreamTool, s.LoadStream),
		serve(s, saveStreamTool, s.SaveStream),
		serve(s, compactStatsTool, s.CompactStats),
		serve(s, progressCheckTool, s.ProgressCheck),
		serve(s, readEvidence, s.ReadEvidence),
		serve(s, saveRecoveryNote, s.SaveRecoveryNote),
	}
}
