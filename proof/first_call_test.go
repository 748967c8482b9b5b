//go:build proof && linux

package proof

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

const (
	// openingPrompt begins like a flag, to show that Start keeps it text.
	openingPrompt = "--version is no flag here: carry on with the hedge."
	// emptyRecovery is in the result of recover_session where there is no history.
	emptyRecovery = "searched"
)

var handoverFile = regexp.MustCompile(`/[\w./-]*/handover\.md`)

// waysToCall are tried in order. If the request shows the sign, the model calls the tool that the sign's group names.
var waysToCall = []struct {
	id        string
	sign      *regexp.Regexp
	arguments string
}{
	{"call_direct", regexp.MustCompile(`"name":\s*"([\w-]*recover_session)"`), `{}`},
	{"call_search", regexp.MustCompile(`"name":\s*"(ToolSearch)"`), `{"query":"select:mcp-recover___recover_session"}`},        // Droid
	{"call_use", regexp.MustCompile(`"name":\s*"(use_tool)"`), `{"tool_name":"mcp-recover__recover_session","tool_input":{}}`}, // Grok Build
}

// A toolCall with no tool stands for a reply in words.
type toolCall struct{ id, tool, arguments string }

func nextCall(request []byte) toolCall {
	for _, way := range waysToCall {
		hasCalled := bytes.Contains(request, []byte(way.id)) || bytes.Contains(request, []byte(`"functionResponse"`))
		if hasCalled {
			break
		}
		if match := way.sign.FindSubmatch(request); match != nil {
			return toolCall{id: way.id, tool: string(match[1]), arguments: way.arguments}
		}
	}
	return toolCall{}
}

// A firstCallModel calls recover_session as soon as it is offered, over OpenAI's chat completions or Gemini's API.
type firstCallModel struct {
	url, logDir string
	// read is how the client's tool reads the file of a handover, which {file} stands for.
	read  toolCall
	isOut atomic.Bool // of quota

	mu       sync.Mutex
	requests [][]byte
}

func (m *machine) startFirstCallModel(read toolCall) *firstCallModel {
	model := &firstCallModel{logDir: filepath.Join(m.dir, "requests"), read: read}
	m.must(os.Mkdir(model.logDir, 0o700))
	model.url = httptest.NewServer(model).URL // It ends with the process: clients hold connections open.
	return model
}

// heard reports whether one request held all of the phrases.
func (m *firstCallModel) heard(phrases ...string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.ContainsFunc(m.requests, func(request []byte) bool { return holdsAll(request, phrases) })
}

func holdsAll(request []byte, phrases []string) bool {
	return !slices.ContainsFunc(phrases, func(phrase string) bool { return !bytes.Contains(request, []byte(phrase)) })
}

func (m *firstCallModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil || r.Method != http.MethodPost {
		http.NotFound(w, r)
		return
	}
	m.mu.Lock()
	m.requests = append(m.requests, body)
	_ = os.WriteFile(filepath.Join(m.logDir, fmt.Sprintf("%03d.json", len(m.requests))), body, 0o600) // Only for reading after a failure.
	m.mu.Unlock()

	if m.isOut.Load() {
		refuse(w, map[string]string{"x-should-retry": "false"},
			`{"error": {"type": "insufficient_quota", "code": "insufficient_quota", "message": "You exceeded your current quota, please check your plan and billing details."}}`)
		return
	}
	next := nextCall(body)
	if file := handoverFile.Find(body); file != nil && m.read.tool != "" && !bytes.Contains(body, []byte(m.read.id)) && bytes.Contains(body, []byte(`"tools"`)) {
		next = m.read
		next.arguments = strings.ReplaceAll(next.arguments, "{file}", string(file))
	}
	if strings.HasSuffix(r.URL.Path, "/chat/completions") {
		answerChat(w, next)
	} else {
		answerGemini(w, r, next)
	}
}

func answerChat(w http.ResponseWriter, next toolCall) {
	delta := `"content":"Done."`
	finish := "stop"
	if next.tool != "" {
		delta = fmt.Sprintf(`"tool_calls":[{"index":0,"id":%q,"type":"function","function":{"name":%q,"arguments":%q}}]`, next.id, next.tool, next.arguments)
		finish = "tool_calls"
	}
	const chunk = `data: {"id":"c1","object":"chat.completion.chunk","created":1,"model":"scripted","choices":[{"index":0,%s}]%s}` + "\n\n"
	w.Header().Set("Content-Type", "text/event-stream")
	_, _ = fmt.Fprintf(w, chunk, `"delta":{"role":"assistant",`+delta+`},"finish_reason":null`, "")
	_, _ = fmt.Fprintf(w, chunk, `"delta":{},"finish_reason":"`+finish+`"`, `,"usage":{"prompt_tokens":900,"completion_tokens":9,"total_tokens":909}`)
	_, _ = io.WriteString(w, "data: [DONE]\n\n")
}

func answerGemini(w http.ResponseWriter, r *http.Request, next toolCall) {
	part := `{"text":"Done."}`
	if next.tool != "" {
		part = fmt.Sprintf(`{"functionCall":{"name":%q,"args":%s}}`, next.tool, next.arguments)
	}
	reply := `{"candidates":[{"content":{"role":"model","parts":[` + part + `]},"finishReason":"STOP"}],"usageMetadata":{"promptTokenCount":900}}`
	if !strings.HasSuffix(r.URL.Path, ":streamGenerateContent") {
		_, _ = io.WriteString(w, reply)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	_, _ = io.WriteString(w, "data: "+reply+"\n\n")
}
