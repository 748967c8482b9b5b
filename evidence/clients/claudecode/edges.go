package claudecode

import (
	"context"
	"time"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/internal/jsonl"
)

// opening is what a transcript's first conversation record says.
type opening struct {
	session, dir string
	follows      string // the uuid of a record that is in another file, if anywhere
}

// readOpening finds the first conversation record, however much bookkeeping precedes it.
func readOpening(ctx context.Context, path string) (first opening, problems []string) {
	const patience = 500
	problems = kit.ScanStart(ctx, path, patience, func(record jsonl.Value) bool {
		if isConversation(record) {
			first = opening{session: record.Get("sessionId").Text(), dir: record.Get("cwd").Text(), follows: parentOf(record)}
		}
		return first.dir != ""
	})
	return first, problems
}

func isConversation(record jsonl.Value) bool {
	// Qwen Code's records have the same envelope around other content.
	isQwen := record.Get("message", "parts").Exists() || record.Get("systemPayload").Exists()
	return record.Get("uuid").IsString() && record.Get("cwd").IsString() && !isQwen
}

// parentOf also sees across a compaction, whose boundary has no ordinary parent.
func parentOf(record jsonl.Value) string {
	if parent := record.Get("parentUuid"); parent.IsString() {
		return parent.Text()
	}
	return record.Get("logicalParentUuid").Text()
}

// ending is what a transcript's last records say, from its last message on.
type ending struct {
	at          time.Time
	lastSession string
	lastDir     string
	relocatedTo string // by /cd; the client repeats this at the end of the file
	continuedIn string // the session that took the conversation over
	unattended  bool
}

func readEnding(edges *jsonl.Edges) ending {
	var end ending
	for record := range edges.Backward() {
		switch string(record.Get("type").Word()) {
		case "relocated":
			if end.relocatedTo == "" {
				end.relocatedTo = record.Get("relocatedCwd").Text()
			}
		case "continued-in":
			end.continuedIn = record.Get("continuedInSessionId").Text()
		case "system", "attachment", "progress":
			end.at = kit.Later(end.at, record.Get("timestamp").Time())
		case "user", "assistant":
			end.at = kit.Later(end.at, record.Get("timestamp").Time())
			end.lastSession = record.Get("sessionId").Text()
			end.lastDir = record.Get("cwd").Text()
			end.unattended = isUnattended(record)
			return end.dated(edges)
		}
	}
	return end.dated(edges)
}

func (e ending) dated(edges *jsonl.Edges) ending {
	if e.at.IsZero() {
		e.at = edges.FileTime()
	}
	return e
}

func lastActivity(edges *jsonl.Edges) time.Time { return readEnding(edges).at }

// isUnattended goes by a session's last message, so that a headless run which a
// person has since resumed does not count. The SDKs' entry points do not: their hosts have a person at them.
func isUnattended(record jsonl.Value) bool {
	entrypoint := record.Get("entrypoint")
	agent := record.Get("agentName")
	isTeammate := record.Get("teamName").IsString() && agent.IsString() && !agent.Is("team-lead")
	return isTeammate || entrypoint.Is("sdk-cli") || entrypoint.Is("mcp") || entrypoint.Is("claude-code-github-action")
}
