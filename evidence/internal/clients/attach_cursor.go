package clients

import "mcp-recover/evidence/internal/readers/cursor"

func init() { attach("cursor", cursor.New) }
