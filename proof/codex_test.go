//go:build proof && linux

package proof

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"

	"mcp-recover/schemas"
)

// Codex's own sandbox cannot always nest in our namespaces; the script's commands are all that it runs.
const codexConfig = `model = "gpt-6.2-sol"
model_provider = "scripted"
check_for_update_on_startup = false
sandbox_mode = "danger-full-access"
approval_policy = "never"

[analytics]
enabled = false

[features]
plugins = false
daemon_updates = false

[model_providers.scripted]
name = "scripted"
base_url = "%s/v1"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0

[projects.%s]
trust_level = "trusted"
`

func codex(m *machine) *agent {
	scripted := m.startModel("codex", responsesAPI{})
	m.write(filepath.Join(m.home, ".codex", "config.toml"), fmt.Sprintf(codexConfig, scripted.url, encode(m.project)))
	return &agent{
		terminal: terminal{machine: m}, model: scripted, client: schemas.ClientCodex,
		argv: []string{"codex"}, ready: "›", atLimit: "usage limit", compacted: "compacted", exit: "/quit", hookText: codexHookText,
		histories: filepath.Join(m.home, ".codex", "sessions", "*", "*", "*", "rollout-*.jsonl"),
	}
}

// responsesAPI answers in code mode, as Codex's default models do: every action is a line of JavaScript.
type responsesAPI struct{}

func (api responsesAPI) aside(w http.ResponseWriter, r *http.Request, _ []byte) bool {
	switch {
	case r.URL.Path != "/v1/responses":
		http.NotFound(w, r)
	case strings.Contains(r.Header.Get("x-codex-turn-metadata"), "thread_title"):
		api.answer(w, "aside", reply{say: `{"title": "Text kit"}`})
	default:
		return false
	}
	return true
}

func (api responsesAPI) answer(w http.ResponseWriter, id string, r reply) {
	if r.limit {
		reset := r.reset()
		refuse(w, map[string]string{
			"x-codex-primary-used-percent": "100", "x-codex-primary-window-minutes": "300", "x-codex-primary-reset-at": reset,
		}, `{"error": {"type": "usage_limit_reached", "message": "Over the limit.", "plan_type": "plus", "resets_at": `+reset+`}}`)
		return
	}
	event(w, "response.created", `"response":{"id":"resp_%s"}`, id)
	program, phase := api.program(r), "commentary"
	if program == "" {
		phase = "final_answer"
	}
	if r.say != "" {
		event(w, "response.output_item.done", `"item":{"id":"msg_%s","type":"message","role":"assistant","phase":%q,`+
			`"content":[{"type":"output_text","text":%s}]}`, id, phase, encode(r.say))
	}
	if program != "" {
		event(w, "response.output_item.done", `"item":{"id":"ctc_%[1]s","call_id":"call_%[1]s","type":"custom_tool_call",`+
			`"status":"completed","name":"exec","input":%[2]s}`, id, encode(program))
	}
	event(w, "response.completed", `"response":{"id":"resp_%s","usage":{"input_tokens":20000,"output_tokens":50,"total_tokens":20050}}`, id)
}

func (api responsesAPI) program(r reply) string {
	switch {
	case r.run != "":
		return fmt.Sprintf("text(await tools.exec_command({cmd: %s}));", encode(r.run))
	case r.read != "":
		return api.program(reply{run: "cat " + r.read})
	case r.edit != nil:
		head := "*** Add File: " + r.edit.path
		if r.edit.old != "" {
			head = "*** Update File: " + r.edit.path + "\n@@\n-" + r.edit.old
		}
		patch := "*** Begin Patch\n" + head + strings.ReplaceAll("\n"+r.edit.text, "\n", "\n+") + "\n*** End Patch\n"
		return fmt.Sprintf("text(await tools.apply_patch(%s));", encode(patch))
	case r.find != "":
		return fmt.Sprintf("text(ALL_TOOLS.map(t => t.name).filter(name => name.endsWith(%q)));", r.find)
	case r.call != nil:
		return fmt.Sprintf("const r = await tools.mcp__mcp_recover__%s(%s);\ntext(r.structuredContent ?? r);", r.call.tool, r.call.arguments)
	}
	return ""
}

func (responsesAPI) lastResult(body []byte) (result string) {
	var request struct {
		Input []struct {
			Type   string
			Output json.RawMessage
		}
	}
	_ = json.Unmarshal(body, &request) // An empty result fails the test.
	for _, item := range request.Input {
		if item.Type == "custom_tool_call_output" {
			result = plainText(item.Output)
		}
	}
	return result
}

// codexHookText returns the developer messages that follow a prompt. Codex's own come before,
// and the prompts themselves, which it keeps through a compaction, prove nothing.
func codexHookText(body []byte) (texts []string) {
	var request struct {
		Input []struct {
			Role    string
			Content json.RawMessage
		}
	}
	_ = json.Unmarshal(body, &request) // An empty result fails the test.
	prompted := false
	for _, item := range request.Input {
		if prompted = prompted || item.Role == "user"; prompted && item.Role == "developer" {
			texts = append(texts, plainText(item.Content))
		}
	}
	return texts
}
