package kit

import (
	"fmt"

	"mcp-recover/evidence/history"
)

var stateWords = map[history.State]string{
	history.Gone:     "has exited",
	history.Attached: "is running",
	history.Idle:     "is open and waiting",
	history.Working:  "is busy",
}

// PresenceOf words what a pid file or a lock shows. state is Gone, Attached, Idle or Working.
func PresenceOf(state history.State, pid int) history.Presence {
	return history.Presence{State: state, Evidence: fmt.Sprintf("its client (pid %d) %s", pid, stateWords[state])}
}
