package clients

import "mcp-recover/evidence/internal/readers/cline"

func init() { attach("cline", cline.New) }
