package history

import (
	"fmt"
	"strings"

	"mcp-recover/schemas"
)

// These words are stored in users' histories, so they must not change.
const (
	openingStart = "Handover by mcp-recover from "
	// NoteOpening is the first line of a handover prompt that has no session to name.
	NoteOpening = openingStart + "a recovery note."
)

// HandoverOpening returns the first line of a handover prompt.
func HandoverOpening(client schemas.Client, sessionID string) string {
	return fmt.Sprintf("%s%s session %s.", openingStart, client, sessionID)
}

// ParseHandoverOpening reports whether a prompt begins with a HandoverOpening, and whose.
func ParseHandoverOpening(prompt string) (client schemas.Client, sessionID string, ok bool) {
	// OpenCode stores a prompt from the command line in quotes.
	prompt = strings.TrimPrefix(prompt, `"`)
	rest, ok := strings.CutPrefix(prompt, openingStart)
	if !ok || strings.HasPrefix(prompt, NoteOpening) {
		return "", "", ok
	}
	name, rest, named := strings.Cut(rest, " session ")
	sessionID, _, ended := strings.Cut(rest, ".")
	return schemas.Client(name), sessionID, named && ended && !strings.ContainsAny(name+sessionID, " \n")
}
