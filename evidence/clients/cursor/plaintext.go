package cursor

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/text"
)

// plainBlock is a piece of a message of the oldest transcripts, in the shape of the later ones.
type plainBlock struct {
	Type  string                     `json:"type"`
	Text  string                     `json:"text,omitempty"`
	Name  string                     `json:"name,omitempty"`
	Input map[string]json.RawMessage `json:"input,omitempty"`
}

// scanPlainText reads a transcript in which a line "user:" or "assistant:" begins each message.
func scanPlainText(ctx context.Context, path string, visit func(record jsonl.Value, isLast bool) bool) []history.Problem {
	file, err := files.Read(filepath.Dir(path), path)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return []history.Problem{history.ProblemOf(path, err)}
	}
	var messages [][]string // each begins with its role's line
	inQuery := false        // the user may paste anything
	for line := range strings.SplitSeq(file.Text, "\n") {
		if !inQuery && (line == "user:" || line == "assistant:") {
			messages = append(messages, []string{line})
		} else if last := len(messages) - 1; last >= 0 {
			messages[last] = append(messages[last], line)
			inQuery = messages[last][0] == "user:" && (inQuery || strings.Contains(line, "<user_query>")) && !strings.Contains(line, "</user_query>")
		}
	}
	for i, lines := range messages {
		role := strings.TrimSuffix(lines[0], ":")
		content, _ := json.Marshal(plainBlocks(role, strings.Join(lines[1:], "\n"))) // strings always encode
		record, _ := jsonl.Parse(fmt.Appendf(nil, `{"role":%q,"message":{"content":%s}}`, role, content))
		if !visit(record, i == len(messages)-1) {
			break
		}
	}
	return nil
}

var (
	plainMark     = text.Regexp(`(?m)^\[(Thinking|Tool call|Tool result)\] ?`)
	plainArgument = text.Regexp(`(?m)^  (\w+): `)
	// A line that leads on, or that follows on, in Markdown: after or before it, a single line break is usual.
	leadsOn   = text.Regexp("^(?:#|```|\\*\\*.*\\*\\*$)|[:：]\\s*$")
	followsOn = text.Regexp("^(?:\\s|[-*+•|>]\\s|\\||\\d+[.)]\\s|```)")
)

// plainBlocks splits a message into its text, thoughts and calls.
func plainBlocks(role, message string) []plainBlock {
	if role == "user" {
		return []plainBlock{{Type: "text", Text: message}}
	}
	pieces := plainMark().Split(message, -1)
	blocks := []plainBlock{{Type: "text", Text: pieces[0]}}
	for i, mark := range plainMark().FindAllStringSubmatch(message, -1) {
		switch piece := pieces[i+1]; mark[1] {
		case "Thinking":
			blocks = append(blocks, plainBlock{Type: "thinking"}, plainBlock{Type: "text", Text: replyAfterThought(piece)})
		case "Tool call":
			name, arguments, _ := strings.Cut(piece, "\n")
			blocks = append(blocks, plainBlock{Type: "tool_use", Name: name, Input: plainArguments(arguments)})
		}
	}
	return blocks
}

// replyAfterThought returns what the agent said aloud. Nothing but a single line break parts
// that from the thought, so it is taken from the last one that Markdown does not explain.
func replyAfterThought(both string) string {
	lines := strings.Split(both, "\n")
	start := len(lines)
	inCode := false
	for i, line := range lines[1:] {
		previous := lines[i]
		inCode = inCode != strings.HasPrefix(strings.TrimSpace(previous), "```")
		if !inCode && line != "" && previous != "" && !leadsOn().MatchString(previous) && !followsOn().MatchString(line) {
			start = i + 1
		}
	}
	return strings.Join(lines[start:], "\n")
}

// plainArguments reads "  key: value", whose later lines are neither indented nor
// escaped. So an edit's texts cannot be told exactly, and are left out.
func plainArguments(lines string) map[string]json.RawMessage {
	arguments := map[string]json.RawMessage{}
	values := plainArgument().Split(lines, -1)
	for i, match := range plainArgument().FindAllStringSubmatch(lines, -1) {
		key, value := match[1], strings.TrimRight(values[i+1], "\n")
		switch {
		case arguments[key] != nil, key == "contents", strings.HasSuffix(key, "_string"):
		case slices.Contains([]string{"todos", "merge", "questions"}, key) && json.Valid([]byte(value)):
			arguments[key] = json.RawMessage(value)
		default:
			arguments[key], _ = json.Marshal(value) // strings always encode
		}
	}
	return arguments
}
