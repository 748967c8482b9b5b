// Package qwencode reads Qwen Code's history.
package qwencode

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

type source struct {
	home history.Home
	root string // the folder of the settings and the pid files, and by default of the history
}

// New returns the source for one home folder.
func New(home history.Home) history.Source {
	s := source{home, kit.Root(home, "QWEN_HOME", ".qwen", "projects/*/chats")}
	return &kit.Logs{
		Name: "qwen-code", Program: "qwen", Resume: "qwen --resume ", Caller: home.Var("QWEN_CODE_SESSION_ID"),
		List: s.list, Start: start, End: end, Title: titleOf, Translate: kit.Each(read),
		Children: children, Child: child, PidFiles: s.pidFiles,
	}
}

func (s source) list(search *kit.Search) (paths []string) {
	moved := s.home.Var("QWEN_RUNTIME_DIR")
	if moved == "" && kit.Installed(s.root) {
		moved = kit.Setting(filepath.Join(s.root, "settings.json"), "advanced", "runtimeOutputDir")
	}
	// Sessions from before the history was moved are still in the root.
	for _, root := range slices.Compact(append(kit.ConfiguredFolders(s.home, search.Scope, moved), s.root)) {
		if search.Enter(root, "projects") {
			paths = append(paths, search.Glob(filepath.Join(root, "projects"), "*/chats/**/*.jsonl")...)
		}
	}
	return slices.DeleteFunc(search.Named(paths), func(file string) bool { return strings.HasSuffix(file, ".ledger.jsonl") })
}

// start goes by the first records, since a chat has no header.
func start(file *kit.File) (found kit.Header) {
	const maxRecordsBeforePrompt = 50
	// A record's folder comes before its words, so another project's file is passed over after a glance.
	if dir := file.Peek("cwd"); dir != "" && isFiledUnder(file.Path, dir) && !file.Scope.AdmitsDir(dir) {
		return kit.Header{Skipped: true}
	}
	file.First(maxRecordsBeforePrompt, func(record jsonl.Value) bool {
		if !isOwnRecord(record) {
			return false
		}
		if found.ID == "" {
			found.ID = record.Get("sessionId").Text()
			found.Dir = record.Get("cwd").Text()
		}
		subtype := record.Get("subtype")
		isScheduled := subtype.Is("cron") || record.Get("systemPayload", "sourceType").Is("scheduled_task")
		found.Unattended = found.Unattended || isScheduled || subtype.Is("parent_session")
		return !record.Get("type").Is("system")
	})
	found.MayHaveMoved = !isFiledUnder(file.Path, found.Dir) // /cd moves the file, too
	return found
}

// isOwnRecord tells a record of the main conversation from a child's, and from Claude Code's, whose envelope is alike.
func isOwnRecord(record jsonl.Value) bool {
	hasEnvelope := record.Get("uuid").IsString() && record.Get("sessionId").IsString() && record.Get("cwd").IsString()
	hasContent := record.Get("message", "parts").Exists() || record.Get("systemPayload").Exists()
	return hasEnvelope && hasContent && !record.Get("isSidechain").Bool()
}

func end(file *kit.File, header *kit.Header) {
	if header.MayHaveMoved {
		header.MovedTo = file.LastText(8<<20, "cwd")
	}
}

func titleOf(file *kit.File, _ history.Session) string {
	return file.LastText(128<<10, "systemPayload", "customTitle")
}

func isFiledUnder(chat, dir string) bool {
	return strings.EqualFold(filepath.Base(projectOf(chat)), kit.Slug(dir))
}

// projectOf returns the folder under projects/ that holds a chat file.
func projectOf(chat string) string {
	chats := filepath.Dir(chat)
	if filepath.Base(chats) == "archive" {
		chats = filepath.Dir(chats)
	}
	return filepath.Dir(chats)
}

// children from before a /cd stay under the launch folder's name.
func children(session history.Session) []string {
	project := projectOf(session.Path)
	pattern := "/subagents/" + session.ID + "/*.jsonl"
	paths := kit.Glob(project, pattern[1:])
	head, _ := jsonl.Start(session.Path, 1024)
	if launch := jsonl.Peek(head, "cwd"); launch != "" && !isFiledUnder(session.Path, launch) {
		paths = append(paths, kit.Glob(filepath.Dir(project), kit.Slug(launch)+pattern)...)
	}
	return paths
}

func child(path string) (header kit.Header) {
	meta := kit.ReadBeside(path, ".meta.json")
	header.ID = kit.Stem(path)
	header.Call = meta.Get("toolUseId").Text()
	header.Title = meta.Get("description").Text()
	return header
}

// pidFiles reads sessions/<pid>.json, but never the token for the client's socket that is in it.
// A killed client's file proves nothing, since a headless run may have resumed the session and writes none.
func (s source) pidFiles(_ history.Session, machine history.Machine) (found []kit.PidFile) {
	for _, path := range kit.Glob(s.root, "sessions/*.json") {
		record := kit.ReadJSON(s.root, path)
		file := kit.PidFileOf(record)
		file.Elsewhere = machine.Domain() != ""
		if namespace := record.Get("pidNs").Int(); namespace != 0 { // only on Linux
			file.Elsewhere = !strings.HasSuffix(machine.Domain(), fmt.Sprintf("pid:[%d]", namespace))
		}
		if file.Elsewhere || file.IsLive(machine) {
			found = append(found, file)
		}
	}
	return found
}
