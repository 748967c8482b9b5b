package tools

import (
	"context"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

const progressInterval = time.Second

// reportProgress tells a client that asked for it, once per interval, that the
// call is alive. The returned function ends the reports.
func reportProgress(ctx context.Context, request mcp.CallToolRequest, interval time.Duration) (stop func()) {
	mcpServer := server.ServerFromContext(ctx)
	if request.Params.Meta == nil || request.Params.Meta.ProgressToken == nil || mcpServer == nil {
		return func() {}
	}
	ticking, stop := context.WithCancel(ctx)
	go func() {
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		for ticks := 1; ; ticks++ {
			select {
			case <-ticking.Done():
				return
			case <-ticker.C:
				// A lost report costs nothing.
				_ = mcpServer.SendNotificationToClient(ctx, "notifications/progress", map[string]any{
					"progressToken": request.Params.Meta.ProgressToken, "progress": ticks, "message": "still reading",
				})
			}
		}
	}()
	return stop
}
