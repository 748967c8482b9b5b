// Package grok reads the history of xAI's Grok Build.
package grok

import (
	"cmp"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

// logName is the transcript in a session's folder. The chat_history.jsonl beside it loses what is compacted.
const logName = "updates.jsonl"

type source struct {
	root    string
	foreign bool
}

// New returns the source for one home folder.
func New(home history.Home) history.Source {
	s := source{kit.Root(home, "GROK_HOME", ".grok", "sessions/session_search.sqlite"), home.Foreign}
	return &kit.Logs{
		Name: "grok", Program: "grok", Resume: "grok --resume ",
		List: s.list, Start: start, End: end, Translate: kit.Each(read),
		Children: children, Child: kit.ChildByFolder,
		PidFiles: s.openSessions, Caller: home.Var("GROK_SESSION_ID"),
	}
}

func (s source) list(search *kit.Search) []string {
	if !search.Enter(s.root, "sessions") {
		return nil
	}
	var logs []string
	for _, project := range search.ReadDir(search.Root) {
		if dir := dirOf(project.Name()); project.IsDir() && (dir == "" || search.Scope.AdmitsDir(dir)) {
			logs = append(logs, search.Glob(filepath.Join(search.Root, project.Name()), "*/"+logName)...)
		}
	}
	return search.Named(logs)
}

// dirOf returns the launch folder that a project's folder is named after, or "" if it was too long for that.
func dirOf(project string) string {
	dir, _ := url.PathUnescape(project)
	if !strings.ContainsAny(dir, `/\`) {
		return ""
	}
	return dir
}

// summaryOf is absent for a transcript that was copied out of its session.
func summaryOf(log string) jsonl.Value { return kit.ReadJSON(filepath.Dir(log), "summary.json") }

func start(file *kit.File) (header kit.Header) {
	const knownFormat = 1
	summary := summaryOf(file.Path)
	if format := summary.Get("chat_format_version").Int(); file.Peek("sessionUpdate") == "" {
		if format > knownFormat {
			file.Reject(strconv.Itoa(format))
		}
		return header
	}
	header.ID = cmp.Or(summary.Get("info", "id").Text(), file.Peek("sessionId"))
	header.Dir = cmp.Or(summary.Get("info", "cwd").Text(), dirOf(filepath.Base(filepath.Dir(filepath.Dir(file.Path)))))
	header.Title = cmp.Or(summary.Get("generated_title").Text(), summary.Get("session_summary").Text())
	kind := summary.Get("session_kind").Ends(maxName)
	header.Unattended = kind == "headless"
	header.Skipped = file.Listed && (strings.HasPrefix(kind, "subagent") || summary.Get("hidden").Bool())
	return header
}

// end passes over the recaps and notes that the client adds while nobody works.
func end(file *kit.File, header *kit.Header) {
	for record := range file.Backward() {
		if !isBookkeeping(record.Get("params", "update", "sessionUpdate")) {
			header.Modified = timeOf(record)
			return
		}
	}
}

// children finds the sessions that a thread's folder names. One that had a worktree is filed under that.
func children(session history.Session) []string {
	project := filepath.Dir(filepath.Dir(session.Path))
	var logs []string
	for _, named := range kit.Glob(project, session.ID+"/subagents/*") {
		log := filepath.Base(named) + "/" + logName
		found := kit.Glob(project, log)
		if len(found) == 0 {
			found = kit.Glob(filepath.Dir(project), "*/"+log)
		}
		logs = append(logs, found...)
	}
	return logs
}

// openSessions knows only the terminal interface: a headless run is not listed.
func (s source) openSessions(history.Session, history.Machine) (found []kit.PidFile) {
	for open := range kit.ReadJSON(s.root, "active_sessions.json").Items() {
		file := kit.PidFileOf(open)
		file.Elsewhere = s.foreign
		found = append(found, file)
	}
	return found
}
