package cline

import (
	"cmp"
	"strconv"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

// vendorLimits are the words, in lower case, in which Cline's own service says that credit or an allowance is used up.
var vendorLimits = []string{"insufficient_credits", "clinepass limit", "free limit reached on model"}

func causeOfError(status int, text string) schemas.Cause {
	if mentions(text, vendorLimits) {
		return schemas.CauseUsageLimit
	}
	return history.CauseOfError(status, text)
}

// requestFailure returns the TurnEnd for an error of the classic store. Cline
// records {message, status, code} as JSON; Roo records text that begins with the status.
func requestFailure(recorded string) history.Event {
	details, _ := jsonl.Parse([]byte(recorded))
	message := cmp.Or(details.Get("message").Text(), recorded)
	message, _, _ = strings.Cut(message, "<retry_timer>")
	words := strings.Fields(message)
	status := details.Get("status").Int()
	if status == 0 && len(words) > 0 {
		status, _ = strconv.Atoi(strings.TrimSuffix(words[0], ":"))
	}
	if len(words) > 1 && words[0] == words[1] { // Roo puts the status before a message that has it already
		words = words[1:]
	}
	return history.Event{Kind: history.TurnEnd, Cause: causeOfError(status, recorded), Text: strings.Join(words, " ")}
}
