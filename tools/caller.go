package tools

import (
	"context"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"mcp-recover/evidence/history"
	"mcp-recover/schemas"
)

// callerOf gathers what a request reveals about the session that sent it.
func callerOf(ctx context.Context, request mcp.CallToolRequest) history.Caller {
	caller := history.Caller{Client: clientNamed(clientName(ctx)), Tool: request.Params.Name, Meta: map[string]string{}}
	if request.Params.Meta != nil {
		for key, value := range request.Params.Meta.AdditionalFields {
			if text, ok := value.(string); ok {
				caller.Meta[key] = text
			}
		}
	}
	return caller
}

func clientName(ctx context.Context) string {
	if info := server.RequestProtocolInfoFromContext(ctx); info != nil && info.ClientInfo != nil {
		return info.ClientInfo.Name
	}
	if session, ok := server.ClientSessionFromContext(ctx).(server.SessionWithClientInfo); ok {
		return session.GetClientInfo().Name
	}
	return ""
}

// clientNamed relies on each client's MCP name starting with ours for it, as in codex-mcp-client.
func clientNamed(name string) schemas.Client {
	for _, client := range schemas.Client("").Values() {
		if strings.HasPrefix(name, client) {
			return schemas.Client(client)
		}
	}
	return ""
}
