package clients

import "mcp-recover/evidence/internal/readers/droid"

func init() { attach("droid", droid.New) }
