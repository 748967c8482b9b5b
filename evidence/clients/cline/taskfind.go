package cline

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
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

func (s source) findTasks(ctx context.Context, root string, scope history.Scope, listing *history.Listing) []history.Session {
	tasks := s.catalogOf(ctx, root, scope, listing)
	var found []history.Session
	for _, id := range tasks.ids {
		if !scope.AdmitsID(id) || tasks.threadOf(id) != id || ctx.Err() != nil {
			continue
		}
		path := tasks.uiPath(id)
		dir := tasks.infos[id].dir
		if dir == "" {
			dir = dirInFirstRequest(ctx, path)
		}
		if !scope.AdmitsDir(dir) {
			continue
		}
		if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
			found = append(found, s.taskSession(tasks, id, dir))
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
		entries, err := s.openSettled(ctx, root, path, index.key)
		if err == nil {
			for entry := range entries.All {
				indexed[entry.Get("id").Text()] = taskInfoOf(entry)
			}
			err = entries.Err()
			entries.close()
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			listing.Problems = append(listing.Problems, kit.Problem(path, err))
		}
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
func (s source) taskSession(tasks taskCatalog, id, dir string) history.Session {
	task := history.Session{Client: client, ID: id, Path: tasks.uiPath(id), Dir: dir, Unattended: tasks.infos[id].parent != ""}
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
	const key = `"ts":`
	tail, modified, _ := readTail(filepath.Dir(path), path, 32<<10)
	at := bytes.LastIndex(tail, []byte(key))
	if at < 0 {
		return modified
	}
	rest := tail[at+len(key):]
	end := bytes.IndexAny(rest, ",}")
	if end < 0 {
		return modified
	}
	number, _ := jsonl.Parse(rest[:end])
	return kit.Millis(number)
}

// dirInFirstRequest returns the folder that the client named to the model, for a task that no index knows.
func dirInFirstRequest(ctx context.Context, uiPath string) string {
	const mostRecords = 8
	folder := filepath.Dir(uiPath)
	if messages, err := openDocument(ctx, folder, apiFile, ""); err == nil {
		defer messages.close()
		first, _ := messages.Next()
		if dir := dirInEnvironment(history.TextOf(first.Get("content"))); dir != "" {
			return dir
		}
	}
	records, err := openDocument(ctx, folder, uiPath, "")
	if err != nil {
		return ""
	}
	defer records.close()
	for range mostRecords {
		if record, _ := records.Next(); kindOf(record).Is(requestKind) {
			return dirInEnvironment(record.Get("text").Embedded().Get("request").Text())
		}
	}
	return ""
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
	first := firstRecord(ctx, path)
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
		dir := cmp.Or(taskInfoOf(item).dir, dirInFirstRequest(ctx, path))
		return []history.Session{{Client: client, ID: id, Path: path, Dir: dir, Modified: lastRecordTime(path)}}
	}
	tasks := s.catalogOf(ctx, root, history.Scope{}, &history.Listing{})
	tasks.folder = filepath.Dir(folder)
	return []history.Session{s.taskSession(tasks, id, cmp.Or(tasks.infos[id].dir, dirInFirstRequest(ctx, path)))}
}

// firstRecord is absent if the file has none that can be read.
func firstRecord(ctx context.Context, uiPath string) jsonl.Value {
	records, err := openDocument(ctx, filepath.Dir(uiPath), uiPath, "")
	if err != nil {
		return jsonl.Value{}
	}
	defer records.close()
	first, _ := records.Next()
	return first
}
