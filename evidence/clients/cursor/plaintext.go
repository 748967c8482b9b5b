package cursor

import (
	"context"
	"encoding/json"
	"path/filepath"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
)

// plainRecord is a message of the oldest transcripts, in the shape of the later ones.
type plainRecord struct {
	Role    string `json:"role"`
	Message struct {
		Content []plainBlock `json:"content"`
	} `json:"message"`
}

type plainBlock struct {
	Type  string            `json:"type"`
	Text  string            `json:"text,omitempty"`
	Name  string            `json:"name,omitempty"`
	Input map[string]string `json:"input,omitempty"`
}

// scanPlainText reads a transcript in which a line "user:" or "assistant:" begins each message.
func scanPlainText(ctx context.Context, path string, visit func(jsonl.Value) bool) (problems []string) {
	file, err := files.Read(filepath.Dir(path), path)
	if err != nil {
		return []string{kit.Problem(path, err)}
	}
	var role string
	var lines []string
	flush := func() bool {
		if role == "" {
			return true
		}
		record := plainRecord{Role: role}
		record.Message.Content = plainBlocks(role, lines)
		text, _ := json.Marshal(record) // strings always encode
		value, _ := jsonl.Parse(text)
		return visit(value)
	}
	inQuery := false // the user may paste anything
	for line := range strings.SplitSeq(file.Text, "\n") {
		if ctx.Err() != nil {
			return []string{kit.Problem(path, ctx.Err())}
		}
		if inQuery || line != "user:" && line != "assistant:" {
			lines = append(lines, line)
			inQuery = role == "user" && (inQuery || strings.Contains(line, "<user_query>")) && !strings.Contains(line, "</user_query>")
			continue
		}
		if !flush() {
			return nil
		}
		role = strings.TrimSuffix(line, ":")
		lines = nil
	}
	flush()
	return nil
}

// plainBlocks splits a reply into text and calls. Arguments are not escaped
// there, so only the first line of each is read, and no edit's text.
func plainBlocks(role string, lines []string) []plainBlock {
	var blocks []plainBlock
	var text []string
	isText := true
	for _, line := range lines {
		name, isCall := strings.CutPrefix(line, "[Tool call] ")
		switch {
		case role == "user":
			text = append(text, line)
		case isCall:
			blocks = append(blocks, plainBlock{Type: "tool_use", Name: name, Input: map[string]string{}})
			isText = false
		case strings.HasPrefix(line, "[Tool result]"), strings.HasPrefix(line, "[Thinking]"):
			isText = false
		case isText:
			text = append(text, line)
		case len(blocks) == 0:
			isText = line == "" // the end of a thought
		default:
			key, value, _ := strings.Cut(strings.TrimPrefix(line, "  "), ": ")
			input := blocks[len(blocks)-1].Input
			isSubject := key == "path" || key == "command" || key == "pattern" || key == "description"
			if isSubject && input[key] == "" {
				input[key] = value
			}
		}
	}
	return append([]plainBlock{{Type: "text", Text: strings.Join(text, "\n")}}, blocks...)
}
