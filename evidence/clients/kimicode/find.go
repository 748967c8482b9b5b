// Package kimicode reads the history of Moonshot's Kimi Code.
package kimicode

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

// mainLog is a thread's transcript, within its session's folder.
const mainLog = "agents/main/wire.jsonl"

type source struct {
	root    string
	foreign bool
}

// New returns the source for one home folder.
func New(home history.Home) history.Source {
	s := source{kit.Root(home, "KIMI_CODE_HOME", ".kimi-code", "session_index.jsonl"), home.Foreign}
	return &kit.Logs{
		Name: "kimi-code", Program: "kimi-code", Resume: "kimi --session ",
		List: s.list, Start: start, End: end, Translate: kit.Each(read),
		Children: children, Child: kit.ChildByFolder,
		PidFiles: s.locks, Caller: home.Var("KIMI_CODE_SESSION_ID"),
	}
}

func (s source) list(search *kit.Search) []string {
	if !search.Enter(s.root, "sessions") {
		return nil
	}
	return search.Named(search.Glob(search.Root, "*/*/"+mainLog))
}

// folderOf returns the session's folder for any of its agents' logs.
func folderOf(log string) string { return filepath.Dir(filepath.Dir(filepath.Dir(log))) }

// isInSession is false for a log that was copied out of its session.
func isInSession(log string) bool { return strings.HasSuffix(filepath.ToSlash(log), mainLog) }

func stateOf(log string) jsonl.Value {
	if !isInSession(log) {
		return jsonl.Value{}
	}
	return kit.ReadJSON(folderOf(log), "state.json")
}

func start(file *kit.File) (header kit.Header) {
	const maxRecordsBeforeFolder = 12
	var version string
	if record := file.Head(); record.Get("type").Is("metadata") && record.Get("created_at").Exists() {
		version = cmp.Or(record.Get("min_protocol_version").Ends(maxName), record.Get("protocol_version").Ends(maxName))
	}
	if !strings.HasPrefix(version, "1.") {
		if version != "" {
			file.Reject(version)
		}
		return header
	}
	header.ID = kit.Stem(file.Path)
	if header.NoResume = !isInSession(file.Path); !header.NoResume {
		header.ID = filepath.Base(folderOf(file.Path))
	}
	state := stateOf(file.Path)
	if !state.Get("titleKind").Is("replaceable") { // that one is only the first prompt
		header.Title = state.Get("title").Text()
	}
	if header.Dir = cmp.Or(state.Get("cwd").Text(), state.Get("workDir").Text()); header.Dir == "" {
		file.First(maxRecordsBeforeFolder, func(record jsonl.Value) bool {
			header.Dir = cmp.Or(record.Get("environmentDisclosure", "cwd").Text(), record.Get("cwd").Text())
			return header.Dir != ""
		})
	}
	return header
}

// end passes over what the client writes when a session is merely opened again.
func end(file *kit.File, header *kit.Header) {
	for record := range file.Backward() {
		switch familyOf(record.Get("type")) {
		case "context", "turn", "task", "interaction", "prompt", "usage", "file_history":
			header.Modified = kit.Millis(record.Get("time"))
			return
		case "forked": // /fork leaves the user in the original, and nobody has worked in this copy
			header.Skipped = file.Listed && file.Scope.IDPrefix == ""
		}
	}
}

func children(session history.Session) []string {
	if !isInSession(session.Path) {
		return nil
	}
	return slices.DeleteFunc(kit.Glob(folderOf(session.Path), "agents/*/wire.jsonl"), func(log string) bool { return kit.ChildByFolder(log).ID == "main" })
}

func (s source) locks(session history.Session, _ history.Machine) (found []kit.PidFile) {
	host, _ := os.Hostname()
	for _, path := range kit.Glob(s.root, "locks/sessions/"+cmp.Or(session.ID, "*")+".lock") {
		if lock := kit.ReadJSON(s.root, path); lock.Get("pid").Int() > 0 {
			file := kit.PidFileOf(lock)
			file.Session = kit.Stem(path)
			file.Elsewhere = s.foreign || !lock.Get("hostname").Is(host)
			found = append(found, file)
		}
	}
	return found
}
