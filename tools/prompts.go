package tools

import (
	"context"
	"strings"

	"mcp-recover/render"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// prompts are what clients show as slash commands.
func prompts() []server.ServerPrompt {
	return []server.ServerPrompt{
		{
			Prompt: mcp.NewPrompt("recover", mcp.WithPromptDescription("Carry on work that another agent or session left unfinished"),
				mcp.WithArgument("about", mcp.ArgumentDescription("Remembered words, a file or an error (optional)"))),
			Handler: func(_ context.Context, request mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
				text := `Carry on the interrupted work in this project. Call recover_session with intent "continue" and follow its mode and recommendation. ` + render.HowToTakeOver
				if about := strings.TrimSpace(request.Params.Arguments["about"]); about != "" {
					text += " Pass this as its query: " + about
				}
				return userMessage(text), nil
			},
		},
		{
			Prompt: mcp.NewPrompt("resume", mcp.WithPromptDescription("Restore this conversation's context after a compaction")),
			Handler: func(context.Context, mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
				return userMessage("Call resume_context, then tell me in a few lines where the work stands and what comes next."), nil
			},
		},
	}
}

func userMessage(text string) *mcp.GetPromptResult {
	return mcp.NewGetPromptResult("", []mcp.PromptMessage{mcp.NewPromptMessage(mcp.RoleUser, mcp.NewTextContent(text))})
}
