// Package cline reads the history of Cline and of its forks Roo Code, Zoo Code and early Kilo Code.
//
// There are two stores. The SDK store has sessions, and is written by CLI 3 and
// extension 4. The classic store has tasks, and is written by earlier releases and
// by the forks. Both roots also hold API keys, so files are opened by exact name only.
package cline

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"mcp-recover/evidence/clients/editor"
	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

// The files of SESSIONS/ID, after a session's or a subagent's id.
const (
	manifestSuffix = ".json"
	messagesSuffix = ".messages.json"
)

// The files of ROOT/tasks/ID.
const (
	uiFile          = "ui_messages.json"              // what the user saw
	apiFile         = "api_conversation_history.json" // what the model saw
	metadataFile    = "task_metadata.json"
	historyItemFile = "history_item.json" // Roo only
)

// source is no history.Follower, since the files are rewritten.
type source struct {
	history.Source
	logs     *kit.Logs
	home     history.Home
	data     string // the CLI's data folder, which is also a root of the classic store
	sessions string // the SDK store
}

// New returns the source for one home folder.
func New(home history.Home) history.Source {
	base := cmp.Or(home.Var("CLINE_DIR"), filepath.Join(home.Dir, ".cline"))
	s := source{home: home, data: cmp.Or(home.Var("CLINE_DATA_DIR"), filepath.Join(base, "data"))}
	s.sessions = cmp.Or(home.Var("CLINE_SESSION_DATA_DIR"), filepath.Join(s.data, "sessions"))
	s.logs = &kit.Logs{
		Name: program, Resume: program + " --id ",
		List: s.list, Threads: s.recognize, Translate: s.translate, PidFiles: s.pidFiles, Hosts: s.hosts,
		Children: subagentsOf, Child: subagentIn, End: func(file *kit.File, header *kit.Header) { header.Modified = lastWritten(file.Path) },
	}
	s.Source = s.logs
	return s
}

func (s source) translate(ctx context.Context, thread *kit.Thread) {
	r := reader{ctx, s.home}
	if isTask(thread.Session.Path) {
		r.readTask(thread)
	} else {
		r.readSession(thread)
	}
}

func isTask(path string) bool {
	return filepath.Base(path) == uiFile || bytes.HasPrefix(bytes.TrimLeft(readStart(path), "\uFEFF \t\r\n"), []byte("["))
}

// list gives as the Root the first place that has a session, else the first that exists.
func (s source) list(search *kit.Search) []string {
	search.Root = s.data
	isEmpty := true
	for _, root := range s.roots() {
		var found []kit.Header
		if root == filepath.Clean(s.sessions) {
			found = s.sessionsIn(search)
		} else {
			found = reader{search.Context(), s.home}.tasksIn(search, root)
		}
		if !search.Installed || isEmpty && len(found) > 0 {
			search.Root, search.Installed, isEmpty = root, true, len(found) == 0
		}
		search.Add(found...)
	}
	return nil
}

// roots lists the SDK store and the roots of the classic one, as far as they exist.
func (s source) roots() []string {
	roots := []string{s.sessions, s.data}
	for _, user := range editor.UserFolders(s.home, editor.All()...) {
		for _, extension := range editor.Extensions() {
			root := filepath.Join(user, "globalStorage", extension.Folder)
			roots = append(roots, root)
			if extension.StorageSetting == "" || s.home.Foreign || !kit.Installed(root) {
				continue
			}
			if moved := kit.Setting(filepath.Join(user, "settings.json"), extension.StorageSetting); filepath.IsAbs(moved) {
				roots = append(roots, moved)
			}
		}
	}
	return editor.Existing(roots...)
}

// recognize accepts a session's messages or manifest, or one of a task's files.
func (s source) recognize(search *kit.Search, path string) {
	r := reader{search.Context(), s.home}
	if slices.Contains([]string{apiFile, historyItemFile, metadataFile}, filepath.Base(path)) {
		path = filepath.Join(filepath.Dir(path), uiFile)
	} else if jsonl.Peek(readStart(path), "session_id") == kit.Stem(path) {
		path = strings.TrimSuffix(path, manifestSuffix) + messagesSuffix
	}
	if start := readStart(path); isTask(path) {
		r.recognizeTask(search, path)
	} else if jsonl.Peek(start, "agent") != "" && jsonl.Peek(start, "updated_at") != "" {
		search.Add(sessionAt(path, jsonl.Peek(start, "sessionId")))
	}
}

// lastWritten returns the time in the head of a messages file, or that of a UI file's last record, else the file's own.
func lastWritten(path string) time.Time {
	if filepath.Base(path) != uiFile {
		if at, err := time.Parse(time.RFC3339, jsonl.Peek(readStart(path), "updated_at")); err == nil {
			return at
		}
	}
	tail, modified := kit.Tail(path, 32<<10)
	_, rest, _ := kit.CutLast(string(tail), `"ts":`) // inside a string its quotes would be escaped
	number, _ := jsonl.Parse([]byte(rest[:max(strings.IndexAny(rest, ",}"), 0)]))
	return cmp.Or(kit.Millis(number), modified)
}

// manifests visits the id and the start of the manifest of each session whose id is in scope.
func (s source) manifests(search *kit.Search, visit func(id string, start []byte)) {
	for _, entry := range search.ReadDir(s.sessions) {
		if id := entry.Name(); entry.IsDir() && history.ValidID(id) && search.Scope.AdmitsID(id) {
			visit(id, readStart(filepath.Join(s.sessions, id, id+manifestSuffix)))
		}
	}
}

func (s source) messagesOf(id string) string { return filepath.Join(s.sessions, id, id+messagesSuffix) }

func (s source) sessionsIn(search *kit.Search) (found []kit.Header) {
	s.manifests(search, func(id string, start []byte) {
		dir := jsonl.Peek(start, "cwd")
		if dir != "" && !search.Scope.AdmitsDir(dir) || !kit.Written(s.messagesOf(id)).After(search.Scope.Since) {
			return
		}
		session := sessionAt(s.messagesOf(id), id)
		if session.Dir = cmp.Or(session.Dir, dir); session.Dir == "" {
			search.Problem(filepath.Join(s.sessions, id, id+manifestSuffix), errors.New("missing or damaged, so the session's folder is unknown"))
		}
		found = append(found, session)
	})
	return found
}

// manifestOf is absent if the file beside a session's messages is missing or damaged.
func manifestOf(messages, id string) jsonl.Value {
	return kit.ReadJSON(filepath.Dir(messages), id+manifestSuffix)
}

func sessionAt(messages, id string) (session kit.Header) {
	manifest := manifestOf(messages, id)
	interactive := manifest.Get("interactive")
	session.Session = history.Session{ID: id, Path: messages, Dir: manifest.Get("cwd").Text(), Modified: lastWritten(messages)}
	session.Unattended = interactive.Exists() && !interactive.Bool() || manifest.Get("metadata", "sessionHistoryOrigin", "mode").Is("automation")
	// Until the user names it, its title is the start of the prompt.
	if title := manifest.Get("metadata", "title").Text(); !strings.Contains(manifest.Get("prompt").Text(), strings.TrimRight(title, ".…")) {
		session.Title = title
	}
	return session
}

// subagentsOf returns the other messages files in a session's own folder. A copy's neighbours need not be its children.
func subagentsOf(session history.Session) []string {
	folder, name := filepath.Split(session.Path)
	if filepath.Base(folder) != session.ID || name != session.ID+messagesSuffix {
		return nil
	}
	return slices.DeleteFunc(kit.Glob(filepath.Clean(folder), "*"+messagesSuffix), func(path string) bool { return filepath.Base(path) == name })
}

func subagentIn(path string) (child kit.Header) {
	child.ID = strings.TrimSuffix(filepath.Base(path), messagesSuffix)
	return child
}

// catalog is the tasks of one root, by id.
type catalog map[string]*kit.Header

// note takes what an index, or its history_item.json, says of a task. A link to a subtask counts from either end.
func (c catalog) note(task *kit.Header, record jsonl.Value) {
	task.Dir = history.SubjectOf(record, "cwdOnTaskInitialization", "workspace", "shadowGitConfigWorkTree")
	task.Modified = kit.Millis(record.Get("ts"))
	parent := record.Get("parentTaskId").Text()
	task.Unattended = parent != ""
	c.link(c[parent], task)
	for id := range record.Get("childIds").Items() {
		if child := c[id.Text()]; child != nil && child.Parent == "" {
			c.link(task, child)
		}
	}
}

// link makes no ring of a damaged index, since none of a ring's tasks would be listed.
func (c catalog) link(parent, child *kit.Header) {
	for above := parent; above != child; above = c[above.Parent] {
		if above == nil {
			return
		}
		if above.Parent == "" {
			child.Parent = parent.ID
			return
		}
	}
}

// catalogOf costs one listing if no task has an id in scope.
func (r reader) catalogOf(search *kit.Search, root string) catalog {
	tasks := catalog{}
	isWanted := false
	for _, entry := range search.ReadDir(filepath.Join(root, "tasks")) {
		if id := entry.Name(); entry.IsDir() {
			tasks[id] = &kit.Header{Session: history.Session{ID: id, Path: filepath.Join(root, "tasks", id, uiFile)}}
			isWanted = isWanted || search.Scope.AdmitsID(id)
		}
	}
	if !isWanted {
		return nil
	}
	for _, index := range []*kit.List{r.open(filepath.Join(root, "state", "taskHistory.json"), ""), r.open(filepath.Join(root, "tasks", "_index.json"), "entries")} {
		for record := range index.All {
			if task := tasks[record.Get("id").Text()]; task != nil {
				tasks.note(task, record)
			}
		}
		search.Problem(index.Path, index.Close())
	}
	for _, task := range tasks {
		if task.Dir == "" && task.Modified.IsZero() && r.ctx.Err() == nil {
			tasks.note(task, kit.ReadJSON(filepath.Dir(task.Path), historyItemFile))
		}
	}
	return tasks
}

// tasksIn returns the tasks that may be in scope, and the subtasks.
func (r reader) tasksIn(search *kit.Search, root string) (found []kit.Header) {
	tasks := r.catalogOf(search, root)
	hasSubtasks := map[string]bool{}
	for _, task := range tasks {
		if task.Parent != "" {
			hasSubtasks[task.Parent] = true
			found = append(found, *task)
		}
	}
	for id, task := range tasks {
		if task.Parent != "" || !search.Scope.AdmitsID(id) || task.Dir != "" && !search.Scope.AdmitsDir(task.Dir) {
			continue
		}
		if written := kit.Written(task.Path); written.After(search.Scope.Since) || !written.IsZero() && hasSubtasks[id] {
			found = append(found, r.completed(*task))
		}
	}
	return found
}

// completed adds what a task's own files say. It cannot be resumed: only CLI 2 had a flag for that, and CLI 3 rejects it.
func (r reader) completed(task kit.Header) kit.Header {
	const mostRecords = 8
	task.Modified = kit.Later(task.Modified, lastWritten(task.Path))
	task.NoResume, task.Parent = true, ""
	if task.Dir == "" { // What is wrong with the files is reported when they are read.
		task.Dir = dirInRequest(history.TextOf(r.first(filepath.Join(filepath.Dir(task.Path), apiFile)).Get("content")))
	}
	if task.Dir == "" {
		records := r.open(task.Path, "")
		for range mostRecords {
			record, _ := records.Next()
			task.Dir = cmp.Or(task.Dir, dirInRequest(shownIn(record).details.Get("request").Text()))
		}
		_ = records.Close()
	}
	return task
}

// dirInRequest returns the folder that the client named to the model.
func dirInRequest(request string) string {
	details := request[max(strings.LastIndex(request, "<environment_details>"), 0):]
	line := cmp.Or(kit.LineAfter(details, "Current Working Directory ("), kit.LineAfter(details, "Current Workspace Directory ("))
	return line[:max(strings.Index(line, ") Files"), 0)]
}

func (r reader) recognizeTask(search *kit.Search, path string) {
	first := shownIn(r.first(path))
	if first.kind == "" || first.isAsk || first.at.IsZero() {
		return
	}
	folder := filepath.Dir(path)
	tasks := r.catalogOf(search, filepath.Dir(filepath.Dir(folder)))
	task := tasks[filepath.Base(folder)]
	if task == nil || task.Path != path { // A copy has lost its id. Cline's is the time at which the task began.
		item := kit.ReadJSON(folder, historyItemFile)
		task = &kit.Header{Session: history.Session{ID: cmp.Or(item.Get("id").Text(), strconv.FormatInt(first.at.UnixMilli(), 10)), Path: path}}
		catalog{}.note(task, item)
	}
	search.Add(r.completed(*task))
	for _, other := range tasks {
		if other.Parent != "" && other != task {
			search.Add(*other)
		}
	}
}

// reader opens the files of either store, each of which is one JSON document with one long array.
type reader struct {
	ctx  context.Context
	home history.Home
}

// open takes the array's key as kit.OpenList does. The client rewrites these files in
// place, so one that is unfinished and was written within a second gets a moment.
func (r reader) open(path, key string) *kit.List {
	const tries, pause = 4, 50 * time.Millisecond
	for range tries {
		end, modified := kit.Tail(path, 16)
		end = bytes.TrimSpace(end)
		if bytes.HasSuffix(end, []byte("]")) || bytes.HasSuffix(end, []byte("}")) || r.home.Env.Now().Sub(modified).Abs() > time.Second {
			break
		}
		time.Sleep(pause)
	}
	return kit.OpenList(r.ctx, filepath.Dir(path), path, key)
}

// closeList reports what kept a list, or part of it, from being read. One that is optional may be missing.
func closeList(thread *kit.Thread, list *kit.List, isOptional bool) {
	if err := list.Close(); err != nil && (!isOptional || !errors.Is(err, fs.ErrNotExist)) {
		thread.Problem(list.Path, err)
	}
}

// first returns a list's first item, which is absent if it cannot be read.
func (r reader) first(path string) jsonl.Value {
	list := r.open(path, "")
	first, _ := list.Next()
	_ = list.Close()
	return first
}

// readStart returns a file's first bytes, or none if it cannot be read.
func readStart(path string) []byte {
	start, _ := jsonl.Start(path, 2048)
	return start
}
