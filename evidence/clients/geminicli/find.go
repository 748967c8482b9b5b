// Package geminicli reads Gemini CLI's history.
package geminicli

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

type source struct {
	roots      []string
	workingDir string
}

// New returns the source for one home folder. The client keeps no pid file and
// tells a server nothing, so a caller shows only as an open call in its chat file.
func New(home history.Home) history.Source {
	home.Dir = cmp.Or(home.Var("GEMINI_CLI_HOME"), home.Dir)
	s := source{roots: []string{kit.Root(home, "", ".gemini", "tmp/*/chats")}, workingDir: home.Env.Dir}
	if runtime.GOOS == "darwin" || home.Foreign {
		s.roots = append(s.roots, filepath.Join(home.Dir, ".cache", ".gemini")) // under the macOS sandbox
	}
	return &kit.Logs{
		Name: schemas.ClientGeminiCLI, Program: "gemini", Resume: "gemini --resume ",
		List: s.list, Start: s.start, End: end, Title: titleOf, Order: fullestFirst, Translate: kit.Each(read),
		Children: children, Siblings: "session-*.json",
		Prompts: kit.PromptLog{
			Session: "sessionId", Text: "message", Time: "timestamp",
			ReadTime: jsonl.Value.Time, Commands: []string{"/"},
		},
	}
}

func (s source) list(search *kit.Search) (paths []string) {
	// A file's name ends in the first eight characters of the id.
	sought := "-" + search.Scope.IDPrefix[:min(len(search.Scope.IDPrefix), 8)]
	for _, root := range s.roots {
		if !search.Enter(root, "tmp") {
			continue
		}
		known := s.projects(root, search.Scope.Roots)
		for _, entry := range search.ReadDir(filepath.Join(root, "tmp")) {
			project := filepath.Join(root, "tmp", entry.Name())
			if dir := known.dirOf(project); entry.IsDir() && search.Scope.AdmitsDir(dir) {
				search.Dirs[filepath.Join(project, "chats")] = dir
				search.PromptLogs = append(search.PromptLogs, kit.PromptFile{Path: filepath.Join(project, "logs.json"), Dir: dir})
				paths = append(paths, search.Glob(project, "chats/session-*")...)
			}
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool {
		return !strings.HasSuffix(strings.TrimSuffix(path, "l"), ".json") || !strings.Contains(kit.Stem(path), sought)
	})
}

func children(session history.Session) []string {
	return kit.Glob(filepath.Dir(session.Path), session.ID+"/*.jsonl")
}

func (s source) start(file *kit.File) (header kit.Header) {
	fields, isWhole := headerFields(file.Start())
	hash := jsonl.Peek(fields, "projectHash")
	if hash == "" || !bytes.HasPrefix(bytes.TrimLeft(fields, "\uFEFF \r\n"), []byte("{")) {
		return header
	}
	header.ID = jsonl.Peek(fields, "sessionId")
	header.Dir = file.Dir
	if !file.Listed {
		project := filepath.Dir(filepath.Dir(file.Path))
		known := s.projects(filepath.Dir(filepath.Dir(project)), nil)
		header.Dir = cmp.Or(known.dirOf(project), known()[hash])
		return header
	}
	folder := filepath.Base(filepath.Dir(file.Path))
	isMarked := jsonl.Peek(fields, "kind") == "subagent" || isWhole && jsonl.Peek(lastFields(file.Path), "kind") == "subagent"
	switch {
	case folder != "chats":
		header.Parent = folder
	case isMarked, isWhole && isUnmarkedSubagent(file):
		header.Parent = header.ID // in the older layout it bears its parent's id
	default:
		return header
	}
	header.ID = kit.Stem(file.Path)
	return header
}

// headerFields returns the part of a file's start that precedes its messages.
// isWhole is true of the older layout: one object that holds every message.
func headerFields(start []byte) (fields []byte, isWhole bool) {
	fields, _, hasMessages := bytes.Cut(start, []byte(`"messages"`))
	if line, _, isLine := bytes.Cut(fields, []byte("}\n")); isLine {
		return line, false
	}
	return fields, hasMessages && !bytes.Contains(fields, []byte(`"$set"`))
}

// lastFields returns what follows the messages in the older layout.
func lastFields(path string) []byte {
	last, _ := kit.Tail(path, 1024)
	return last[bytes.LastIndexByte(last, ']')+1:]
}

// isUnmarkedSubagent recognises the file of a subagent from before the client wrote a kind. None of the
// model's replies is in it, and it either holds a delegation's objective or began while another file of its id was in use.
func isUnmarkedSubagent(file *kit.File) bool {
	if bytes.Contains(file.Start(), []byte(`"gemini"`)) {
		return false
	}
	id := file.Peek("sessionId")
	started := file.Peek("startTime")
	hasParent, isWithin := false, false
	for _, other := range kit.Glob(filepath.Dir(file.Path), "session-*-"+id[:min(len(id), 8)]+".json") {
		// Times are in UTC and of one length, so they compare as text.
		if head, _ := jsonl.Start(other, 1024); jsonl.Peek(head, "sessionId") == id && jsonl.Peek(head, "startTime") < started {
			hasParent = true
			isWithin = isWithin || jsonl.Peek(head, "lastUpdated") > started
		}
	}
	if !hasParent {
		return false
	}
	messages := slices.Collect(kit.ReadJSON(filepath.Dir(file.Path), file.Path).Get("messages").Items())
	isReply := func(message jsonl.Value) bool { return !message.Get("type").Is("user") }
	if len(messages) == 0 || slices.ContainsFunc(messages, isReply) {
		return false
	}
	return isWithin || history.Tagged(history.TextOf(messages[0].Get("content")), "objective") != ""
}

func end(file *kit.File, header *kit.Header) {
	fields, isWhole := headerFields(file.Start())
	if isWhole {
		updated, _ := time.Parse(time.RFC3339, jsonl.Peek(fields, "lastUpdated"))
		header.Modified = cmp.Or(updated, file.FileTime())
	} else {
		header.Modified = file.Latest(4, timeOf) // a message that is written again keeps its first time
	}
	if header.ID != "" && header.Dir == "" {
		header.Dir = folderByHash(file.Path, jsonl.Peek(fields, "projectHash"))
	}
}

func timeOf(record jsonl.Value) time.Time {
	at := kit.Later(record.Get("timestamp").Time(), record.Get("$set", "lastUpdated").Time())
	for call := range record.Get("toolCalls").Items() {
		at = kit.Later(at, call.Get("timestamp").Time())
	}
	return at
}

func titleOf(file *kit.File, _ history.Session) string {
	if _, isWhole := headerFields(file.Start()); isWhole {
		return jsonl.Peek(lastFields(file.Path), "summary")
	}
	return file.LastText(64<<10, "$set", "summary")
}

// fullestFirst makes the largest file of the newest layout a session's transcript, so never a stub.
func fullestFirst(a, b kit.Header) int {
	newerLayoutFirst := strings.Compare(filepath.Ext(b.Path), filepath.Ext(a.Path))
	if order := cmp.Or(strings.Compare(a.ID, b.ID), newerLayoutFirst); order != 0 {
		return order
	}
	return cmp.Compare(sizeOf(b.Path), sizeOf(a.Path))
}

func sizeOf(path string) int64 {
	if info, err := os.Stat(path); err == nil {
		return info.Size()
	}
	return 0
}

// projects maps the name of a folder under tmp/, a slug or a hash, to its launch folder, which chat files do not record.
type projects func() map[string]string

// projects can undo a hash only by trying folders: the registered ones, and those at or above a guess.
func (s source) projects(root string, guesses []string) projects {
	return sync.OnceValue(func() map[string]string {
		names := map[string]string{}
		for _, dir := range append(slices.Clone(guesses), s.workingDir) {
			for ; names[hashOf(dir)] == "" && dir != ""; dir = filepath.Dir(dir) {
				names[hashOf(dir)] = dir
			}
		}
		for dir, slug := range kit.ReadJSON(root, "projects.json").Get("projects").Fields() {
			names[slug.Text()] = dir
			names[hashOf(dir)] = dir
		}
		return names
	})
}

func hashOf(dir string) string {
	sum := sha256.Sum256([]byte(dir))
	return hex.EncodeToString(sum[:])
}

// dirOf returns "" where the launch folder cannot be told.
func (p projects) dirOf(project string) string {
	if marker, _, err := files.Open(project, ".project_root"); err == nil {
		defer marker.Close()
		if dir, _ := io.ReadAll(io.LimitReader(marker, 4096)); len(dir) > 0 {
			return strings.TrimSpace(string(dir))
		}
	}
	return p()[filepath.Base(project)]
}

// folderByHash finds the launch folder of a chat from another machine among the folders of the paths near
// its start. If the hash fits none, it is the folder that an edit's relative path was taken from.
func folderByHash(chat, hash string) (likely string) {
	const reach = 1 << 20
	const keyEnd = `ath"` // of path, file_path, filePath and the like
	start, _ := jsonl.Start(chat, int(min(sizeOf(chat), reach)))
	previous := ""
	for piece := range bytes.SplitSeq(start, []byte(keyEnd)) {
		recorded := jsonl.Peek(append([]byte(`""`), piece[:min(len(piece), 1024)]...), "")
		for dir := recorded; dir != ""; dir = dir[:max(strings.LastIndexAny(dir, `/\`), 0)] {
			if hashOf(dir) == hash {
				return dir
			}
		}
		recorded = files.CleanPath(recorded)
		if dir, wasRelative := strings.CutSuffix(recorded, "/"+previous); wasRelative && previous != "" {
			likely = cmp.Or(likely, dir)
		}
		previous = recorded
	}
	return likely
}
