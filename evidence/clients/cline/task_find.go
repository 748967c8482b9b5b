package cline

import (
	"cmp"
	"context"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"mcp-recover/evidence/clients/editor"
	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
)

// The files of ROOT/tasks/ID.
const (
	uiFile          = "ui_messages.json"              // what the user saw
	apiFile         = "api_conversation_history.json" // what the model saw
	metadataFile    = "task_metadata.json"
	historyItemFile = "history_item.json" // Roo only
)

// taskIndexes list a root's tasks: Cline's, and Roo's.
var taskIndexes = []struct{ path, key string }{
	{"state/taskHistory.json", ""},
	{"tasks/_index.json", "entries"},
}

// taskInfo is a task's entry in an index, or its history_item.json.
type taskInfo struct {
	dir      string
	parent   string
	children []string
	active   time.Time
}

func taskInfoOf(entry jsonl.Value) taskInfo {
	info := taskInfo{
		dir:    history.SubjectOf(entry, "cwdOnTaskInitialization", "workspace", "shadowGitConfigWorkTree"),
		parent: entry.Get("parentTaskId").Text(),
		active: kit.Millis(entry.Get("ts")),
	}
	for child := range entry.Get("childIds").Items() {
		info.children = append(info.children, child.Text())
	}
	return info
}

// taskCatalog is the tasks of one root.
type taskCatalog struct {
	folder   string   // ROOT/tasks
	ids      []string // sorted
	infos    map[string]taskInfo
	subtasks map[string][]string // of each task that is a thread, at any depth
}

// taskRoots lists the roots of the classic store that exist.
func (s source) taskRoots() []string {
	roots := []string{s.data}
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

func (s source) findTasks(ctx context.Context, root string, scope history.Scope, listing *history.Listing) []history.Session {
	tasks := s.catalogOf(ctx, root, scope, listing)
	var found []history.Session
	for _, id := range tasks.ids {
		if !scope.AdmitsID(id) || tasks.threadOf(id) != id || ctx.Err() != nil {
			continue
		}
		path := tasks.uiPath(id)
		if dir := tasks.infos[id].dir; dir != "" && !scope.AdmitsDir(dir) {
			continue
		}
		if written := editor.Written(path); written.IsZero() || written.Before(scope.Since) && len(tasks.subtasks[id]) == 0 {
			continue
		}
		if task := s.taskSession(ctx, tasks, id); scope.AdmitsDir(task.Dir) {
			found = append(found, task)
		}
	}
	return found
}

// catalogOf is empty, and costs one listing, if no task has an id in scope.
func (s source) catalogOf(ctx context.Context, root string, scope history.Scope, listing *history.Listing) taskCatalog {
	tasks := taskCatalog{folder: filepath.Join(root, "tasks"), infos: map[string]taskInfo{}, subtasks: map[string][]string{}}
	wanted := false
	for _, entry := range listing.ReadDir(tasks.folder) {
		if entry.IsDir() && history.ValidID(entry.Name()) {
			tasks.ids = append(tasks.ids, entry.Name())
			wanted = wanted || scope.AdmitsID(entry.Name())
		}
	}
	if !wanted {
		return taskCatalog{}
	}
	indexed := s.readIndexes(ctx, root, listing)
	for _, id := range tasks.ids {
		info, listed := indexed[id]
		if !listed && ctx.Err() == nil {
			info = taskInfoOf(kit.ReadJSON(tasks.folder, filepath.Join(id, historyItemFile)))
		}
		tasks.infos[id] = info
	}
	tasks.linkSubtasks()
	return tasks
}

func (s source) readIndexes(ctx context.Context, root string, listing *history.Listing) map[string]taskInfo {
	indexed := map[string]taskInfo{}
	for _, index := range taskIndexes {
		path := filepath.Join(root, filepath.FromSlash(index.path))
		listing.Problem(path, s.readList(ctx, root, path, index.key, func(entries *kit.List) {
			for entry := range entries.All {
				indexed[entry.Get("id").Text()] = taskInfoOf(entry)
			}
		}))
	}
	return indexed
}

// linkSubtasks accepts a link from either end.
func (c taskCatalog) linkSubtasks() {
	for _, id := range c.ids {
		for _, child := range c.infos[id].children {
			if info, exists := c.infos[child]; exists {
				info.parent = cmp.Or(info.parent, id)
				c.infos[child] = info
			}
		}
	}
	for _, id := range c.ids {
		if thread := c.threadOf(id); thread != id {
			c.subtasks[thread] = append(c.subtasks[thread], id)
		}
	}
}

// threadOf returns a task's topmost ancestor that still exists. A task in a ring of links is its own thread.
func (c taskCatalog) threadOf(id string) string {
	const mostLevels = 32
	top := id
	for range mostLevels {
		parent := c.infos[top].parent
		if _, exists := c.infos[parent]; !exists {
			return top
		}
		top = parent
	}
	return id
}

func (c taskCatalog) uiPath(id string) string { return filepath.Join(c.folder, id, uiFile) }

// taskSession has no Resume: only CLI 2 had a flag that reopens a task, and CLI 3 rejects it.
func (s source) taskSession(ctx context.Context, tasks taskCatalog, id string) history.Session {
	task := history.Session{Client: client, ID: id, Path: tasks.uiPath(id), Dir: tasks.infos[id].dir, Unattended: tasks.infos[id].parent != ""}
	if task.Dir == "" {
		task.Dir = s.dirInFirstRequest(ctx, task.Path)
	}
	task.Modified = kit.Later(tasks.infos[id].active, lastRecordTime(task.Path))
	for _, subtask := range tasks.subtasks[id] {
		task.Parts = append(task.Parts, tasks.uiPath(subtask))
		task.Modified = kit.Later(task.Modified, lastRecordTime(tasks.uiPath(subtask)))
	}
	return task
}

// lastRecordTime finds the last "ts" in a UI file's tail; inside a string its quotes would be escaped.
// After a record that is longer than the tail, it returns the file's time.
func lastRecordTime(path string) time.Time {
	tail, modified := editor.End(path, 32<<10)
	_, rest, _ := kit.CutLast(string(tail), `"ts":`)
	number, _ := jsonl.Parse([]byte(rest[:max(strings.IndexAny(rest, ",}"), 0)]))
	return cmp.Or(kit.Millis(number), modified)
}

// dirInFirstRequest returns the folder that the client named to the model, for a task that no index knows.
func (s source) dirInFirstRequest(ctx context.Context, uiPath string) string {
	const mostRecords = 8
	// What is wrong with the files is reported when they are read.
	_, first, _ := s.readFirst(ctx, filepath.Join(filepath.Dir(uiPath), apiFile), "")
	dir := dirInEnvironment(history.TextOf(first.Get("content")))
	if dir != "" {
		return dir
	}
	_ = s.readList(ctx, filepath.Dir(uiPath), uiPath, "", func(records *kit.List) {
		for range mostRecords {
			record, _ := records.Next()
			dir = cmp.Or(dir, dirInEnvironment(record.Get("text").Embedded().Get("request").Text()))
		}
	})
	return dir
}

func dirInEnvironment(request string) string {
	details := request[max(strings.LastIndex(request, "<environment_details>"), 0):]
	for _, heading := range []string{"Current Working Directory (", "Current Workspace Directory ("} {
		_, rest, _ := strings.Cut(details, heading)
		line, _, _ := strings.Cut(rest, "\n")
		if dir, _, found := strings.Cut(line, ") Files"); found {
			return dir
		}
	}
	return ""
}

func (s source) recognizeTask(ctx context.Context, path string) []history.Session {
	_, first, _ := s.readFirst(ctx, path, "")
	began := kit.Millis(first.Get("ts"))
	if !first.Get("type").Is("say") || !kindOf(first).IsString() || began.IsZero() {
		return nil
	}
	folder := filepath.Dir(path)
	id := filepath.Base(folder)
	root := filepath.Dir(filepath.Dir(folder))
	if !history.ValidID(id) || path != filepath.Join(root, "tasks", id, uiFile) {
		// A copy has lost its id. Cline's is the time at which the task began.
		item := kit.ReadJSON(folder, historyItemFile)
		id = item.Get("id").Text()
		if !history.ValidID(id) {
			id = strconv.FormatInt(began.UnixMilli(), 10)
		}
		dir := cmp.Or(taskInfoOf(item).dir, s.dirInFirstRequest(ctx, path))
		return []history.Session{{Client: client, ID: id, Path: path, Dir: dir, Modified: lastRecordTime(path)}}
	}
	tasks := s.catalogOf(ctx, root, history.Scope{}, &history.Listing{})
	tasks.folder = filepath.Dir(folder)
	return []history.Session{s.taskSession(ctx, tasks, id)}
}

// taskPresence has only the process list to go by: a task's files name no process.
func (s source) taskPresence(task history.Session, machine history.Machine) history.Presence {
	hosts := editor.Holding(s.home, task.Path)
	isHost := func(process history.Process) bool { return editor.Runs(process, hosts...) }
	title := "Cline"
	if len(hosts) == 1 {
		title = hosts[0].Title
	}
	if _, isCLIs := files.Under(files.CleanPath(s.data), files.CleanPath(task.Path)); isCLIs {
		if presence := history.PresenceByProgram(programName, task, machine, nil); presence.State != history.Gone {
			return presence
		}
		isHost = func(process history.Process) bool { return process.Runs("cline-core") } // the JetBrains plugin's back end
	}
	return editor.Presence(title, task, machine, isHost)
}
