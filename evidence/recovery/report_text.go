package recovery

import (
	"fmt"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/task"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

// How many bytes of a text a field shows. The conversation has the rest, at the same ref.
const (
	labelBytes    = 70
	titleBytes    = 100
	sentenceBytes = 200
	saidBytes     = 320
	commandBytes  = 400
)

// condition is a sentence that is said only if it applies.
type condition struct {
	applies bool
	text    string
}

func applying(conditions []condition) []string {
	var texts []string
	for _, c := range conditions {
		if c.applies {
			texts = append(texts, c.text)
		}
	}
	return texts
}

// FirstFew names the first few of some files.
func FirstFew(names []string) string {
	const most = 3
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

func factOf(quote task.Quote, limit int) *schemas.Fact {
	if quote.Text == "" {
		return nil
	}
	return &schemas.Fact{Text: text.Line(quote.Text, limit), Ref: quote.At.Ref()}
}

func factsOf(quotes []task.Quote, limit int) []schemas.Fact {
	var facts []schemas.Fact
	for _, quote := range quotes {
		facts = append(facts, *factOf(quote, limit))
	}
	return facts
}

// code gives a command between backticks. Its lines stay apart, so that it runs as it ran.
func code(command string) string { return "`" + text.Redacted(command, commandBytes) + "`" }

func quoted(content string, limit int) string { return "“" + text.Line(content, limit) + "”" }

// pathsIn gives recorded paths as results show them.
func pathsIn(t *task.Task, recorded []string) []string {
	var paths []string
	for _, path := range recorded {
		paths = append(paths, pathIn(t, path))
	}
	return paths
}

func pathIn(t *task.Task, recorded string) string {
	if rel, ok := history.Under(t.Timeline.Launch, recorded); ok && rel == "." {
		return rel
	}
	if rel, ok := t.Workspace.Locate(recorded); ok {
		return rel
	}
	return recorded
}
