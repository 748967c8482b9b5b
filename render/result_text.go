package render

import (
	"fmt"
	"strings"

	"mcp-recover/evidence/task"
	"mcp-recover/internal/text"
)

// How many bytes of a text a field shows. The conversation has the rest, at the same ref.
const (
	labelBytes    = 70
	titleBytes    = 100
	sentenceBytes = 200
	saidBytes     = 320
	commandBytes  = 400
)

// firstFew names the first few of some files.
func firstFew(names []string) string {
	const most = 3
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

// code gives a command between backticks. Its lines stay apart, so that it runs as it ran.
func code(command string) string { return "`" + text.Redacted(command, commandBytes) + "`" }

func inQuotes(content string, limit int) string { return "“" + text.Line(content, limit) + "”" }

func goalLine(goal *task.Request) string {
	if goal == nil {
		return "(no goal on record)"
	}
	return text.Line(goal.Text, titleBytes)
}

var sentenceEnd = text.Regexp(`\pL\pL[)*` + "`" + `]*[.!?]\s|[。！？\n]`)

// lastSentences returns the end of a message on one line: as many whole sentences as fit limit bytes, or both ends of the last.
func lastSentences(message string, limit int) string {
	message = text.Redacted(message, 8*limit)
	from := 0
	for _, end := range sentenceEnd().FindAllStringIndex(message, -1) {
		if len(message)-from <= limit || end[1] == len(message) {
			break
		}
		from = end[1]
	}
	return If(from > 0, text.Ellipsis+" ") + text.Line(message[from:], limit)
}

// nonEmpty returns the texts that are not "".
func nonEmpty(texts ...string) []string {
	var kept []string
	for _, content := range texts {
		if content != "" {
			kept = append(kept, content)
		}
	}
	return kept
}
