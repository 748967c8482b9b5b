package cursor

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"time"

	"mcp-recover/evidence/clients/editor"
	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/sqlite"
)

// addStores lists a folder with one store in each subfolder. In a project's
// folder all chats share their launch folder, so one of them settles the scope.
func (f *finder) addStores(folder string, isProject bool) {
	var chats []chatHeader
	for _, entry := range f.ReadDir(folder) {
		id := entry.Name()
		if !entry.IsDir() || !history.ValidID(id) || !f.scope.AdmitsID(id) || f.ctx.Err() != nil {
			continue
		}
		path := filepath.Join(folder, id, storeName)
		chat, exists := sideHeader(path)
		if !exists {
			continue
		}
		if len(chat.workspace.Roots) == 0 {
			chat = f.askStore(chat, path)
		}
		if _, inScope := chat.workspace.Dir(f.scope); isProject && !inScope && len(chat.workspace.Roots) > 0 {
			return
		}
		chat.id = id
		if isProject {
			chat.resume = "cursor-agent --resume " + id
		}
		chats = append(chats, chat)
	}
	slices.SortStableFunc(chats, newestFirst)
	for i, chat := range chats {
		path := filepath.Join(folder, chat.id, storeName)
		// Only the store itself is sure to say that it is a subagent's, and opening one is slow.
		if _, inScope := chat.workspace.Dir(f.scope); inScope && i < rechecked {
			chat = f.askStore(chat, path)
		}
		f.addChat(chat, path)
	}
}

// sideHeader reads the meta.json beside a store. It reports false if there is no conversation.
func sideHeader(store string) (chat chatHeader, exists bool) {
	written := editor.Written(store)
	if written.IsZero() {
		return chatHeader{}, false
	}
	text, _ := jsonl.Start(filepath.Join(filepath.Dir(store), "meta.json"), 8<<10)
	meta, _ := jsonl.Parse(text)
	chat = chatHeader{
		title:     history.SubjectOf(meta, "title", "name"),
		isChild:   meta.Get("isSubagent").Bool(),
		workspace: editor.WorkspaceAt(editor.Location{Path: editor.CleanPath(meta.Get("cwd").Text())}),
		modified:  kit.Later(kit.Millis(meta.Get("updatedAtMs")), logWritten(store)),
	}
	if !meta.Get("updatedAtMs").Exists() {
		chat.modified = kit.Later(chat.modified, written)
	}
	isUnused := meta.Get("hasConversation").Exists() && !meta.Get("hasConversation").Bool()
	return chat, !isUnused
}

// logWritten returns when a store that is open, or was left so by a crash, last changed.
func logWritten(store string) time.Time {
	if log, err := os.Lstat(store + "-wal"); err == nil && log.Size() > 0 {
		return log.ModTime()
	}
	return time.Time{}
}

// askStore adds what the store itself knows. If it cannot be read, Read will say so.
func (f *finder) askStore(chat chatHeader, path string) chatHeader {
	err := databaseFile(path).ReadSettled(f.ctx, func(file *sqlite.DB) error {
		state, err := readState(database{DB: file})
		chat.isChild = chat.isChild || state.parent != ""
		chat.add(state)
		return err
	})
	if len(chat.workspace.Roots) == 0 {
		f.problem(path, err)
	}
	return chat
}

// storeChat describes a store that was named by its path, wherever it lies.
func storeChat(db database) ([]chatHeader, error) {
	state, err := readState(db)
	if err != nil {
		return nil, err
	}
	chat, _ := sideHeader(db.path)
	chat.id = state.id
	chat.isChild = false // it was asked for by name
	chat.add(state)
	return []chatHeader{chat}, nil
}

func (c *chatHeader) add(state storeState) {
	if state.name != "New Agent" { // until a chat gets a name
		c.title = cmp.Or(state.name, c.title)
	}
	if len(c.workspace.Roots) == 0 {
		c.workspace = state.workspace
	}
}
