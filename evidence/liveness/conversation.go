package liveness

import (
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/schemas"
)

// recentWrite is how lately a transcript must have grown for a client in its folder to be taken for its writer.
const recentWrite = 2 * time.Minute

// Conversation judges a thread from its client's presence, whether its record ends in mid-turn, and how long ago.
func Conversation(presence history.Presence, midTurn bool, silence time.Duration) schemas.Activity {
	activity := unknown(presence.Evidence)
	state := presence.State
	hasSession := state == history.Attached || state == history.RunsInFolder && silence < recentWrite
	switch {
	case state == history.Gone:
		activity.Status = schemas.LiveInactive
	case state == history.Working:
		activity.Status = schemas.LiveActive
	case midTurn && hasSession:
		activity.Status = schemas.LiveActive
		activity.Evidence = append(activity.Evidence, "a turn is open")
	}
	return activity
}
