//go:build proof && linux

package proof

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
)

const geminiSettings = `{"model": {"name": "gemini-2.5-pro"}, "privacy": {"usageStatisticsEnabled": false},
"general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
"security": {"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": false}}}`

func TestGeminiIsTold(t *testing.T) {
	isolated(t, func(m *machine) {
		scripted := m.startModel("gemini-cli", geminiAPI{})
		m.write(filepath.Join(m.home, ".gemini", "settings.json"), geminiSettings)
		first := &agent{
			terminal: terminal{machine: m}, model: scripted, client: "gemini-cli", ready: "Type your message", exit: "/quit",
			argv: []string{"GEMINI_API_KEY=unused", "GOOGLE_GEMINI_BASE_URL=" + scripted.url, "gemini"},
		}
		withHooks(first).start()
		first.ask(goal, reply{read: "index.js"}, reply{say: "I have read the code, and will write it next time."})

		second := claudeCode(m)
		second.install()
		second.start()
		finishByRecoverSession(second)
		wantNotices := func(what string, count int) {
			m.Helper()
			want(m, what, strings.Count(string(scripted.lastRequest()), "session "+second.session()+" took it over"), count)
		}
		first.ask("Go on.", reply{say: "I am back."})
		wantNotices("notices", 1)
		first.ask("Is anything left?", reply{say: "Nothing is left."})
		wantNotices("notices after another prompt", 1)

		first.leave(first.exit)
		second.ask("Add notes too.", reply{edit: &edit{path: "NOTES.md", text: "Dashes."}}, reply{say: "The notes are written."})
		first.argv = append(first.argv, "--resume", "latest")
		first.start()
		first.ask("What has happened?", reply{say: "There are notes."})
		m.wantText("the request after a resume", string(scripted.lastRequest()), `it has changed \"NOTES.md\"`)
	})
}

// geminiAPI can speak and read a file.
type geminiAPI struct{}

func (geminiAPI) aside(w http.ResponseWriter, r *http.Request, _ []byte) bool {
	isAside := !strings.Contains(r.URL.Path, ":streamGenerateContent")
	if isAside {
		http.NotFound(w, r)
	}
	return isAside
}

func (geminiAPI) answer(w http.ResponseWriter, _ string, r reply) {
	part := fmt.Sprintf(`{"text":%s}`, encode(r.say))
	if r.read != "" {
		part = fmt.Sprintf(`{"functionCall":{"name":"read_file","args":{"file_path":%s}}}`, encode(r.read))
	}
	w.Header().Set("Content-Type", "text/event-stream")
	_, _ = fmt.Fprintf(w, `data: {"candidates":[{"content":{"role":"model","parts":[%s]},"finishReason":"STOP"}],`+
		`"usageMetadata":{"promptTokenCount":900,"candidatesTokenCount":40,"totalTokenCount":940}}`+"\n\n", part)
}

func (geminiAPI) lastResult([]byte) string { return "" }
