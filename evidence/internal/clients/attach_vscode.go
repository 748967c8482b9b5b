package clients

import "mcp-recover/evidence/internal/readers/vscode"

func init() { attach("vscode", vscode.New) }
