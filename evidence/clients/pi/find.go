// Package pi reads the history of the pi coding agent.
package pi

import (
	"path"
	"path/filepath"
	"strings"
	"time"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
)

type source struct {
	*kit.Logs
	home history.Home
}

// New returns the source for one home folder.
func New(home history.Home) history.Source {
	s := source{home: home}
	s.Logs = &kit.Logs{
		Name: "pi", Program: "pi", Resume: "pi --session ", Caller: home.Var("PI_SESSION_ID"),
		List: s.list, Start: start, End: end, Translate: kit.Each(s.read),
		Children: children, Siblings: "*.jsonl",
	}
	return s
}

func (s source) list(search *kit.Search) (paths []string) {
	agent := kit.Root(s.home, "PI_CODING_AGENT_DIR", ".pi/agent", "sessions/--*--")
	folders := kit.ConfiguredFolders(s.home, search.Scope, s.home.Var("PI_CODING_AGENT_SESSION_DIR"))
	if search.Enter(agent, "sessions") {
		setting := kit.Setting(filepath.Join(agent, "settings.json"), "sessionDir")
		folders = append(folders, kit.ConfiguredFolders(s.home, search.Scope, setting)...)
		folders = append(folders, search.Root)
	}
	for _, folder := range folders {
		if search.Enter(folder, "") {
			paths = append(paths, search.Glob(folder, "*.jsonl")...)
			paths = append(paths, search.Glob(folder, "--*/*.jsonl")...)
		}
	}
	return search.Named(paths)
}

// children are where extensions put the subagents that start afresh: in a folder named after the parent's file.
func children(session history.Session) []string {
	if idIn(session.Path) != session.ID { // a base's cannot be tied to a call
		return nil
	}
	return kit.Glob(filepath.Dir(session.Path), kit.Stem(session.Path)+"/**/*.jsonl")
}

// header is the record that opens a session file.
type header struct {
	id, dir string
	started time.Time
	base    string // the id of the session that it was made from
}

func headerOf(record jsonl.Value) header {
	if !record.Get("type").Is("session") || !record.Get("timestamp").IsString() {
		return header{}
	}
	return header{
		id:      record.Get("id").Text(),
		dir:     record.Get("cwd").Text(),
		started: record.Get("timestamp").Time(),
		base:    idIn(history.SubjectOf(record, "parentSession", "branchedFrom")),
	}
}

// idIn takes the id from a path such as /x/2025-03-01T08-00-00-000Z_1a1a.jsonl. A bare id stays as it is.
func idIn(location string) string {
	name, isFile := strings.CutSuffix(path.Base(files.CleanPath(location)), ".jsonl")
	if !isFile {
		return location
	}
	if _, id, hasTime := strings.Cut(name, "Z_"); hasTime {
		return id
	}
	return name
}

func start(file *kit.File) (found kit.Header) {
	const maxRecordsBeforeHeader = 1 // some forks of pi put a title first
	var first header
	file.First(1+maxRecordsBeforeHeader, func(record jsonl.Value) bool {
		if record.Get("type").Is("title") {
			found.Title = record.Get("title").Text()
		}
		first = headerOf(record)
		return first.id != ""
	})
	found.ID = first.id
	found.Dir = first.dir
	if first.base != "" && file.Scope.AdmitsDir(first.dir) {
		if call, isSubagent := callBehind(file, first.started); isSubagent {
			found.Parent = first.base
			found.Call = call
		}
	}
	return found
}

const (
	subagentName = "subagent-" // begins the name that an extension gives a child
	briefLabel   = "Task: "    // begins a child's first prompt
)

// callBehind tells a fork that an extension started as a subagent from a user's. It bears
// a subagent's name, or its first prompt is a brief for the call at which the copied entries end.
func callBehind(file *kit.File, forked time.Time) (call string, isSubagent bool) {
	const maxCopiedRecords = 100_000
	file.First(maxCopiedRecords, func(entry jsonl.Value) bool {
		message := entry.Get("message")
		isOwn := !entry.Get("timestamp").Time().Before(forked)
		switch role := message.Get("role"); {
		case entry.Get("type").Is("session_info"):
			isSubagent = strings.HasPrefix(entry.Get("name").Text(), subagentName)
		case role.Is("assistant") && !isOwn:
			call = delegationIn(message)
		case role.Is("user") && isOwn:
			isSubagent = isSubagent || call != "" && strings.HasPrefix(history.TextOf(message.Get("content")), briefLabel)
		}
		return isOwn && message.Get("role").Is("assistant")
	})
	return call, isSubagent
}

// end looks for the session's name, which is given once, at any point. Most files are within reach.
func end(file *kit.File, header *kit.Header) {
	const reach = 1 << 20
	isName := func(entry jsonl.Value) bool { return entry.Get("type").Is("session_info") }
	if name := file.Last(`_info"`, reach, isName); name.Exists() {
		header.Title = name.Get("name").Text()
	} else if _, named, isThere := strings.Cut(string(file.Start()), `"session_info"`); isThere {
		header.Title = jsonl.Peek([]byte(named), "name")
	}
	header.Unattended = strings.HasPrefix(header.Title, subagentName)
}

// Identify knows the session only when we run as one of pi's shell commands.
// An MCP server is not told; if it has the variable, that is from an outer pi.
func (s source) Identify(caller history.Caller, machine history.Machine) string {
	if caller.Client != "" {
		return ""
	}
	return s.Logs.Identify(caller, machine)
}
