package recovery

import (
	"mcp-recover/evidence/internal/clients"
	"mcp-recover/internal/client"
)

// Clients lists every supported coding client.
func Clients() []client.Client { return clients.All() }
