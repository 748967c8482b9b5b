//go:build proof && linux

package proof

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"
)

// A reply is one answer of the model: words, at most one action, or a refusal at the usage limit.
type reply struct {
	say   string
	run   string // a shell command
	read  string // a project file
	edit  *edit
	find  string // a tool of the server, to be looked up
	call  *call
	limit bool
	// resetsIn is how long the limit lasts, if not for hours.
	resetsIn time.Duration
}

// reset is when the limit ends, as the APIs give it.
func (r reply) reset() string {
	return strconv.FormatInt(time.Now().Add(cmp.Or(r.resetsIn, 3*time.Hour)).Unix(), 10)
}

// An edit replaces one line of a project file, or creates the file if old is empty.
type edit struct{ path, old, text string }

type call struct {
	tool      string
	arguments json.RawMessage
}

// A protocol is one vendor's model API.
type protocol interface {
	// aside answers a request that is not part of the conversation, such as one for a title.
	aside(w http.ResponseWriter, r *http.Request, body []byte) bool
	answer(w http.ResponseWriter, id string, r reply)
	// lastResult returns the newest tool output in a request.
	lastResult(body []byte) string
}

// A model plays back replies in order and keeps the requests, also on disk.
type model struct {
	protocol
	url, logDir string

	mu       sync.Mutex
	replies  []reply
	limit    *reply    // the refusal that holds
	refused  time.Time // when it was first given
	requests [][]byte
}

func (m *machine) startModel(name string, api protocol) *model {
	scripted := &model{protocol: api, logDir: filepath.Join(m.dir, name+"-requests")}
	m.must(os.Mkdir(scripted.logDir, 0o700))
	scripted.url = httptest.NewServer(scripted).URL // It ends with the process: clients hold connections open.
	return scripted
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil || r.Method != http.MethodPost {
		http.NotFound(w, r)
		return
	}
	if m.aside(w, r, body) {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests = append(m.requests, body)
	id := fmt.Sprintf("%03d", len(m.requests))
	_ = os.WriteFile(filepath.Join(m.logDir, id+".json"), body, 0o600) // Only for reading after a failure.
	switch {
	case m.limit != nil:
		m.answer(w, id, *m.limit)
	case len(m.replies) == 0:
		http.Error(w, "the script has no reply left", http.StatusBadRequest)
	default:
		if m.replies[0].limit {
			m.limit = &m.replies[0]
			m.refused = time.Now()
		}
		m.answer(w, id, m.replies[0])
		m.replies = m.replies[1:]
	}
}

func (m *model) script(replies ...reply) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.replies = append(m.replies, replies...)
}

// liftLimit lets the model answer again.
func (m *model) liftLimit(replies ...reply) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.limit = nil
	m.replies = append(m.replies, replies...)
}

func (m *model) limitedAt() time.Time {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.refused
}

func (m *model) played() bool { return m.left() == 0 }

func (m *model) left() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.replies)
}

func (m *model) lastRequest() []byte {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.requests[len(m.requests)-1]
}

// encode is for the script's own values, which always encode.
func encode(value any) json.RawMessage {
	data, _ := json.Marshal(value)
	return data
}

// event writes one server-sent event; fields is the rest of its JSON object.
func event(w http.ResponseWriter, kind, fields string, args ...any) {
	if fields != "" {
		fields = "," + fmt.Sprintf(fields, args...)
	}
	w.Header().Set("Content-Type", "text/event-stream")
	_, _ = fmt.Fprintf(w, "event: %s\ndata: {\"type\":%q%s}\n\n", kind, kind, fields)
}

func refuse(w http.ResponseWriter, headers map[string]string, body string) {
	for key, value := range headers {
		w.Header().Set(key, value)
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(http.StatusTooManyRequests)
	_, _ = io.WriteString(w, body)
}

// plainText reads content that both APIs give either as a string or as a list of text parts.
func plainText(content json.RawMessage) string {
	var text string
	var parts []struct{ Text string }
	if json.Unmarshal(content, &text) != nil && json.Unmarshal(content, &parts) == nil {
		for _, part := range parts {
			text += part.Text + "\n"
		}
	}
	return text
}
