package clients

import "mcp-recover/evidence/internal/readers/qwencode"

func init() { attach("qwen-code", qwencode.New) }
