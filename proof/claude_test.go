//go:build proof && linux

package proof

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"

	"mcp-recover/schemas"
)

// claudeCode signs in as a subscriber, since only a subscription has a usage limit.
func claudeCode(m *machine) *agent {
	scripted := m.startModel("claude-code", &messagesAPI{project: m.project, server: "mcp-recover"})
	m.write(filepath.Join(m.home, ".claude.json"), fmt.Sprintf(
		`{"hasCompletedOnboarding": true, "hasSeenAutoDefaultNudge": true, "theme": "dark", "projects": {%s: {"hasTrustDialogAccepted": true}}}`,
		encode(m.project)))
	m.write(filepath.Join(m.home, ".claude", "settings.json"),
		`{"permissions": {"defaultMode": "acceptEdits", "allow": ["Bash", "mcp__mcp-recover", "mcp__plugin_mcp-recover_mcp-recover"]}}`)
	return &agent{
		terminal: terminal{machine: m}, model: scripted, client: schemas.ClientClaudeCode,
		argv:  []string{"ANTHROPIC_BASE_URL=" + scripted.url, "CLAUDE_CODE_OAUTH_TOKEN=unused", "CLAUDE_CODE_MAX_RETRIES=1", "claude"},
		ready: "❯", atLimit: "hit your", compacted: "Compacted", exit: "/exit", hookText: claudeHookText,
		histories: filepath.Join(m.home, ".claude", "projects", "*", "*.jsonl"),
	}
}

type messagesAPI struct {
	project string
	server  string // as it appears in tool names
}

type messagesRequest struct {
	Tools    []json.RawMessage
	Messages []struct{ Content json.RawMessage }
}

func (api *messagesAPI) aside(w http.ResponseWriter, r *http.Request, body []byte) bool {
	var request messagesRequest
	switch {
	case r.URL.Path != "/v1/messages" || json.Unmarshal(body, &request) != nil:
		http.NotFound(w, r)
	case len(request.Tools) == 0 || bytes.Contains(body, []byte("SUGGESTION MODE")):
		api.answer(w, "aside", reply{say: `{"title": "Text kit"}`})
	default:
		return false
	}
	return true
}

func (api *messagesAPI) answer(w http.ResponseWriter, id string, r reply) {
	if r.limit {
		refuse(w, map[string]string{
			"anthropic-ratelimit-unified-status":               "rejected",
			"anthropic-ratelimit-unified-overage-status":       "rejected",
			"anthropic-ratelimit-unified-representative-claim": "five_hour",
			"anthropic-ratelimit-unified-reset":                r.reset(),
			"x-should-retry":                                   "false",
		}, `{"type": "error", "error": {"type": "rate_limit_error", "message": "Over the limit."}}`)
		return
	}
	event(w, "message_start", `"message":{"id":"msg_%s","type":"message","role":"assistant","model":"claude-opus-5-6",`+
		`"content":[],"usage":{"input_tokens":20000,"output_tokens":1}}`, id)
	index, stop := 0, "end_turn"
	block := func(opening, delta string) {
		event(w, "content_block_start", `"index":%d,"content_block":%s`, index, opening)
		event(w, "content_block_delta", `"index":%d,"delta":%s`, index, delta)
		event(w, "content_block_stop", `"index":%d`, index)
		index++
	}
	if r.say != "" {
		block(`{"type":"text","text":""}`, fmt.Sprintf(`{"type":"text_delta","text":%s}`, encode(r.say)))
	}
	if tool, input := api.toolUse(r); tool != "" {
		stop = "tool_use"
		block(fmt.Sprintf(`{"type":"tool_use","id":"toolu_proof%s","name":%q,"input":{}}`, id, tool),
			fmt.Sprintf(`{"type":"input_json_delta","partial_json":%s}`, encode(string(input))))
	}
	event(w, "message_delta", `"delta":{"stop_reason":%q},"usage":{"output_tokens":50}`, stop)
	event(w, "message_stop", "")
}

func (api *messagesAPI) toolUse(r reply) (tool string, input json.RawMessage) {
	type fields = map[string]string
	prefix := "mcp__" + api.server + "__"
	switch {
	case r.run != "":
		return "Bash", encode(fields{"command": r.run})
	case r.read != "":
		return "Read", encode(fields{"file_path": filepath.Join(api.project, r.read)})
	case r.edit != nil && r.edit.old == "":
		return "Write", encode(fields{"file_path": filepath.Join(api.project, r.edit.path), "content": r.edit.text + "\n"})
	case r.edit != nil:
		return "Edit", encode(fields{"file_path": filepath.Join(api.project, r.edit.path), "old_string": r.edit.old, "new_string": r.edit.text})
	case r.find != "":
		return "ToolSearch", encode(fields{"query": "select:" + prefix + r.find})
	case r.call != nil:
		return prefix + r.call.tool, r.call.arguments
	}
	return "", nil
}

func (*messagesAPI) lastResult(body []byte) (result string) {
	var request messagesRequest
	_ = json.Unmarshal(body, &request) // aside has parsed it before.
	for _, message := range request.Messages {
		var blocks []struct {
			Type    string
			Content json.RawMessage
		}
		_ = json.Unmarshal(message.Content, &blocks) // A plain string holds no result.
		for _, block := range blocks {
			if block.Type == "tool_result" {
				result = plainText(block.Content)
			}
		}
	}
	return result
}

// claudeHookText returns the reminders that Claude Code labels as a hook's.
func claudeHookText(body []byte) (texts []string) {
	var request messagesRequest
	_ = json.Unmarshal(body, &request) // An empty result fails the test.
	for _, message := range request.Messages {
		for part := range strings.SplitSeq(plainText(message.Content), "<system-reminder>") {
			if _, text, found := strings.Cut(part, "hook additional context:"); found {
				text, _, _ = strings.Cut(text, "</system-reminder>")
				texts = append(texts, text)
			}
		}
	}
	return texts
}
