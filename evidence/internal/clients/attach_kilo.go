package clients

import "mcp-recover/evidence/internal/readers/opencode"

func init() { attach("kilo", opencode.NewKilo) }
