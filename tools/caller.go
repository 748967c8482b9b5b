package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"mcp-recover/evidence/clients"
	"mcp-recover/evidence/history"
)

const (
	// bytesPerToken is the most that render lets a result take for each token of its budget.
	bytesPerToken = 4
	// frameBytes is the room for what an MCP result holds beside its JSON: member names, _meta and seeStructure.
	frameBytes   = 300
	seeStructure = "The result is in structuredContent."
	// clineCore starts the name of the Cline that is known to show its model the structured content.
	// The older extension and Roo Code share its row in the table of clients, and may show only the text.
	clineCore = "@cline/"
)

// mcpClient is the client that sent a request.
type mcpClient struct {
	clients.Client        // empty for an unknown client
	name           string // what it calls itself, in lower case
	offersRoots    bool
	// isModern is true from the revision of 2026-07-28 on, in which the server may send it no request.
	isModern bool
}

// callingClient goes by what the client says of itself: a modern one with each request, an older one in the handshake.
func callingClient(ctx context.Context) mcpClient {
	var info mcp.Implementation
	var capabilities mcp.ClientCapabilities
	if request := server.RequestProtocolInfoFromContext(ctx); request != nil && request.Modern {
		info = *cmp.Or(request.ClientInfo, &info)
		capabilities = *cmp.Or(request.ClientCapabilities, &capabilities)
	} else if session, ok := server.ClientSessionFromContext(ctx).(server.SessionWithClientInfo); ok {
		info = session.GetClientInfo()
		capabilities = session.GetClientCapabilities()
	}
	name := strings.ToLower(strings.TrimSpace(info.Name))
	return mcpClient{recogniseClient(name), name, capabilities.Roots != nil, mcp.IsModernProtocol(server.RequestProtocolVersion(ctx))}
}

func recogniseClient(name string) clients.Client {
	for _, row := range clients.All() {
		if slices.ContainsFunc(row.MCPNames, func(start string) bool { return startsWithWords(name, start) }) {
			return row
		}
	}
	return clients.Client{}
}

// startsWithWords is strings.HasPrefix that splits no word: "pi" starts "pi-agent", but not "pilot".
func startsWithWords(text, start string) bool {
	rest, ok := strings.CutPrefix(text, start)
	last, _ := utf8.DecodeLastRuneInString(start)
	next, _ := utf8.DecodeRuneInString(rest)
	splitsWord := unicode.IsLetter(last) && unicode.IsLetter(next)
	return ok && !splitsWord
}

// session gathers what a request reveals about the session that sent it.
func (c mcpClient) session(request mcp.CallToolRequest) history.Caller {
	caller := history.Caller{Client: c.ID, Tool: request.Params.Name, Meta: map[string]string{}}
	if request.Params.Meta != nil {
		for key, value := range request.Params.Meta.AdditionalFields {
			if text, ok := value.(string); ok {
				caller.Meta[key] = text
			}
		}
	}
	return caller
}

// maxBudget is the largest budget whose results the client passes on whole, or 0 if it has no limit.
func (c mcpClient) maxBudget() int {
	if c.CountsBothForms {
		return (c.ResultBytes - frameBytes) / bytesPerToken
	}
	return c.ResultBytes / bytesPerToken
}

// toolResult gives a result as structured content and again as text, since most
// clients show their model only one. A client that shows both, within one limit, gets it once.
func (c mcpClient) toolResult(encoded []byte) *mcp.CallToolResult {
	text := string(encoded)
	if c.CountsBothForms && strings.HasPrefix(c.name, clineCore) {
		text = seeStructure
	}
	return mcp.NewToolResultStructured(json.RawMessage(encoded), text)
}
