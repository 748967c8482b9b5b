package cline

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

// report is what the client told the model about one call.
type report struct {
	name    string // of the tool, as the model knows it
	subject string // the command, or text that names the files
	dir     string // where a command ran, if the model chose that
	text    string
	isError bool
	taken   bool // a call has been matched with it
}

// request is what the client sent to the model after a step.
type request struct {
	reports []report
	other   []string // prompts, reminders and the like
}

// apiLog reads a task's API file in step with its UI file.
type apiLog struct {
	*reader
	path     string
	messages document
	next     jsonl.Value // absent at the end, and if there is no file
}

func (r *reader) openAPILog(folder string) *apiLog {
	log := &apiLog{reader: r, path: filepath.Join(folder, apiFile)}
	messages, err := r.openSettled(r.ctx, folder, log.path, "")
	if err == nil {
		log.messages = messages
		log.advance()
	} else if !errors.Is(err, fs.ErrNotExist) {
		r.Problem(log.path, err)
	}
	return log
}

func (l *apiLog) advance() {
	for more := true; more; {
		l.next, more = l.messages.Next()
		if l.next.IsObject() && !l.next.Get("isSummary").Bool() {
			return
		}
	}
}

func (l *apiLog) close() {
	if l.messages.List == nil {
		return
	}
	if err := l.messages.Err(); err != nil {
		l.Problem(l.path, err)
	}
	l.messages.close()
}

func (l *apiLog) atReply() bool { return l.next.Get("role").Is("assistant") }

// requestAfter returns the user messages that follow the model's reply in the
// step between two times. A zero until is no bound. Messages of early releases
// have no time, and are passed over.
func (l *apiLog) requestAfter(since, until time.Time) request {
	for l.next.Exists() && kit.Millis(l.next.Get("ts")).Before(since) {
		l.advance()
	}
	var reply jsonl.Value
	if l.atReply() && (until.IsZero() || !kit.Millis(l.next.Get("ts")).After(until)) {
		reply = l.next.Get("content")
		l.advance()
	}
	var sent request
	for l.next.Exists() && !l.atReply() {
		sent.addMessage(l.next.Get("content"), reply)
		l.advance()
	}
	if !reply.Exists() {
		sent.reports = nil // they answer an earlier step
	}
	return sent
}

func (r *request) addMessage(content, reply jsonl.Value) {
	if content.IsString() {
		r.addText(content.Ends(history.MaxOutput), reply)
	}
	for block := range content.Items() {
		switch kind := block.Get("type"); {
		case kind.Is("text"):
			r.addText(block.Get("text").Ends(history.MaxOutput), reply)
		case kind.Is("tool_result"):
			r.reports = append(r.reports, nativeReport(block, reply))
		}
	}
}

// addText reads a text block. A result is one with a header; early releases put its text in the next block.
func (r *request) addText(text string, reply jsonl.Value) {
	last := len(r.reports) - 1
	found, isReport := headedReport(text)
	switch {
	case isReport:
		if found.name == "execute_command" {
			found.dir = history.Tagged(history.TextOf(reply), "cwd")
		}
		r.reports = append(r.reports, found)
	case last >= 0 && r.reports[last].text == "":
		r.reports[last].text = text
	default:
		r.other = append(r.other, text)
	}
}

func nativeReport(block, reply jsonl.Value) report {
	text := history.TextOf(block.Get("content"))
	found, headed := headedReport(text)
	if !headed {
		found = report{text: text}
	}
	found.isError = block.Get("is_error").Bool()
	for use := range reply.Items() {
		if use.Get("type").Is("tool_use") && use.Get("id").Text() == block.Get("tool_use_id").Text() {
			input := use.Get("input")
			found.name = use.Get("name").Text()
			found.subject = cmp.Or(history.SubjectOf(input, "command", "regex", "path", "file_path", "absolutePath"), found.subject)
			found.dir = input.Get("cwd").Ends(maxSubject)
		}
	}
	return found
}

// headedReport reads "[execute_command for 'make'] Result:\nTEXT". Some headers have no subject.
func headedReport(text string) (found report, ok bool) {
	rest, opens := strings.CutPrefix(text, "[")
	if !opens {
		return found, false
	}
	header, body, closes := strings.Cut(rest, "] Result:")
	name, subject, _ := strings.Cut(header, " ")
	isToolName := name != "" && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz_") == ""
	if !closes || !isToolName {
		return found, false
	}
	found = report{name: name, text: strings.TrimSpace(body)}
	if quoted, isQuoted := strings.CutPrefix(subject, "for '"); isQuoted {
		found.subject = strings.TrimSuffix(quoted, "'")
	}
	return found, true
}

// requestTrailers begin what the client appends to the results in a request.
var requestTrailers = []string{"\n<environment_details>", "\n# task_progress ", "\n# TODO LIST UPDATE"}

// requestFromText reads the copy of a request in a UI record: its blocks, joined by empty lines.
func requestFromText(text string) request {
	for _, trailer := range requestTrailers {
		if at := strings.LastIndex(text, trailer); at >= 0 {
			text = text[:at]
		}
	}
	sent := request{other: []string{text}}
	pieces := strings.Split("\n\n"+strings.ReplaceAll(text, "[Tool]\n[", "["), "\n\n[")
	var body []string // of the last report
	closeReport := func() {
		if last := len(sent.reports) - 1; last >= 0 {
			sent.reports[last].text = strings.TrimSpace(strings.Join(body, "\n\n["))
		}
	}
	for _, piece := range pieces[1:] {
		if found, isReport := headedReport("[" + piece); isReport {
			closeReport()
			sent.reports = append(sent.reports, found)
			body = []string{found.text}
		} else {
			body = append(body, piece)
		}
	}
	closeReport()
	return sent
}

// commandBody returns what a slash command stood for, which only the request has.
func (r request) commandBody() string {
	texts := r.other
	for _, told := range r.reports {
		if reportedTools[told.name] == history.Question {
			texts = append(texts, told.text)
		}
	}
	for _, text := range texts {
		for _, tag := range []string{"explicit_instructions", "command"} { // Cline's, and Roo's
			_, rest, _ := strings.Cut(text, "<"+tag+" ")
			_, rest, _ = strings.Cut(rest, ">")
			if body, _, closed := strings.Cut(rest, "</"+tag+">"); closed {
				return strings.TrimSpace(body)
			}
		}
	}
	return ""
}
