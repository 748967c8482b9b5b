package kit

import (
	"fmt"
	"testing"

	"mcp-recover/internal/jsonl"
)

func TestSeenRemembersTheFirstIDsAndInventsNone(t *testing.T) {
	const remembered, asked = 196_608, 200_000
	var seen Seen
	var parser jsonl.Parser
	for _, isSecondTime := range []bool{false, true} {
		for n := range asked {
			id, _ := parser.Parse(fmt.Appendf(nil, `"record-%d"`, n))
			if got := seen.Repeats(id); got != (isSecondTime && n < remembered) {
				t.Fatalf("id %d, second time %v: Repeats = %v", n, isSecondTime, got)
			}
		}
	}
}
