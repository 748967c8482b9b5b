package cline

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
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

// taskCatalog is the tasks of one root.
type taskCatalog struct {
	folder   string // ROOT/tasks
	entries  map[string]taskEntry
	subtasks map[string][]string // of each task that is a thread, at any depth
}

// taskEntry is what an index, or its history_item.json, says of a task.
type taskEntry struct {
	dir, parent string
	children    []string
	active      time.Time
}

func taskEntryOf(record jsonl.Value) taskEntry {
	entry := taskEntry{
		dir:    history.SubjectOf(record, "cwdOnTaskInitialization", "workspace", "shadowGitConfigWorkTree"),
		parent: record.Get("parentTaskId").Text(),
		active: kit.Millis(record.Get("ts")),
	}
	for child := range record.Get("childIds").Items() {
		entry.children = append(entry.children, child.Text())
	}
	return entry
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

func (s source) findTasks(ctx context.Context, root string, scope history.Scope, listing *history.Listing) (found []history.Session) {
	tasks := s.catalogOf(ctx, root, scope, listing)
	for _, id := range slices.Sorted(maps.Keys(tasks.entries)) {
		if dir := tasks.entries[id].dir; !scope.AdmitsID(id) || tasks.threadOf(id) != id || dir != "" && !scope.AdmitsDir(dir) || ctx.Err() != nil {
			continue
		}
		if written := editor.Written(tasks.uiPath(id)); written.IsZero() || written.Before(scope.Since) && len(tasks.subtasks[id]) == 0 {
			continue
		}
		if task := s.taskSession(ctx, tasks, id, tasks.uiPath(id)); scope.AdmitsDir(task.Dir) {
			found = append(found, task)
		}
	}
	return found
}

// catalogOf is empty, and costs one listing, if no task has an id in scope.
func (s source) catalogOf(ctx context.Context, root string, scope history.Scope, listing *history.Listing) taskCatalog {
	tasks := taskCatalog{folder: filepath.Join(root, "tasks"), entries: map[string]taskEntry{}, subtasks: map[string][]string{}}
	var ids []string
	for _, entry := range listing.ReadDir(tasks.folder) {
		if entry.IsDir() && history.ValidID(entry.Name()) {
			ids = append(ids, entry.Name())
		}
	}
	if !slices.ContainsFunc(ids, scope.AdmitsID) {
		return tasks
	}
	indexed := map[string]taskEntry{}
	for _, index := range []struct{ file, key string }{{"state/taskHistory.json", ""}, {"tasks/_index.json", "entries"}} { // Cline's, and Roo's
		path := filepath.Join(root, index.file)
		listing.Problem(path, s.readList(ctx, root, path, index.key, func(records *kit.List) {
			for record := range records.All {
				indexed[record.Get("id").Text()] = taskEntryOf(record)
			}
		}))
	}
	claimedBy := map[string]string{} // a link counts from either end
	for _, id := range ids {
		if _, isListed := indexed[id]; !isListed && ctx.Err() == nil {
			indexed[id] = taskEntryOf(kit.ReadJSON(tasks.folder, filepath.Join(id, historyItemFile)))
		}
		for _, child := range indexed[id].children {
			claimedBy[child] = cmp.Or(claimedBy[child], id)
		}
	}
	for _, id := range ids {
		entry := indexed[id]
		entry.parent = cmp.Or(entry.parent, claimedBy[id])
		tasks.entries[id] = entry
	}
	for _, id := range ids {
		if thread := tasks.threadOf(id); thread != id {
			tasks.subtasks[thread] = append(tasks.subtasks[thread], id)
		}
	}
	return tasks
}

// threadOf returns a task's topmost ancestor that still exists. A task in a ring of links is its own thread.
func (c taskCatalog) threadOf(id string) string {
	const mostLevels = 32
	top := id
	for range mostLevels {
		parent := c.entries[top].parent
		if _, exists := c.entries[parent]; !exists {
			return top
		}
		top = parent
	}
	return id
}

func (c taskCatalog) uiPath(id string) string { return filepath.Join(c.folder, id, uiFile) }

// taskSession has no Resume: only CLI 2 had a flag that reopens a task, and CLI 3 rejects it.
func (s source) taskSession(ctx context.Context, tasks taskCatalog, id, path string) history.Session {
	entry := tasks.entries[id]
	task := history.Session{Client: client, ID: id, Path: path, Dir: entry.dir, Unattended: entry.parent != ""}
	if task.Dir == "" {
		task.Dir = s.dirInFirstRequest(ctx, path)
	}
	task.Modified = kit.Later(entry.active, lastRecordTime(path))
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
		if dir, _, found := strings.Cut(kit.LineAfter(details, heading), ") Files"); found {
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
	if history.ValidID(id) && path == filepath.Join(root, "tasks", id, uiFile) {
		return []history.Session{s.taskSession(ctx, s.catalogOf(ctx, root, history.Scope{}, &history.Listing{}), id, path)}
	}
	// A copy has lost its id. Cline's is the time at which the task began.
	item := kit.ReadJSON(folder, historyItemFile)
	if id = item.Get("id").Text(); !history.ValidID(id) {
		id = strconv.FormatInt(began.UnixMilli(), 10)
	}
	return []history.Session{s.taskSession(ctx, taskCatalog{entries: map[string]taskEntry{id: {dir: taskEntryOf(item).dir}}}, id, path)}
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
