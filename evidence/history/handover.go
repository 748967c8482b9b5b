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

// A handover prompt is kept in a file of this name, in a temporary folder whose name begins so.
const (
	HandoverFolder = "mcp-recover-"
	HandoverFile   = "handover.md"
)

// NamesHandoverFile reports whether a command or a path holds that of a handover prompt.
func NamesHandoverFile(text string) bool {
	_, rest, found := strings.Cut(text, HandoverFolder)
	return found && strings.Contains(rest, HandoverFile)
}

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
