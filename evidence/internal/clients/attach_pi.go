package clients

import "mcp-recover/evidence/internal/readers/pi"

func init() { attach("pi", pi.New) }
