package cursor

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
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
		if !exists || chat.modified.Before(f.scope.Since) {
			continue
		}
		if len(chat.workspace.Roots) == 0 {
			chat = f.askStore(chat, path)
		}
		if _, inScope := chat.workspace.Dir(f.scope); isProject && !inScope && len(chat.workspace.Roots) > 0 {
			return
		}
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
		id:        filepath.Base(filepath.Dir(store)),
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
	state, err := stateOf(f.ctx, path)
	chat.isChild = chat.isChild || state.parent != ""
	chat.add(state)
	if len(chat.workspace.Roots) == 0 {
		f.Problem(path, err)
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

var errNoState = errors.New("its latest state is missing or damaged")

// storeState is the latest state of a chat in the CLI's store. Earlier ones stay in the table.
type storeState struct {
	id, parent, name string
	workspace        editor.Workspace
	root             message
}

func stateOf(ctx context.Context, store string) (state storeState, err error) {
	err = databaseFile(store).ReadSettled(ctx, func(db *sqlite.DB) error {
		state, err = readState(database{db, store})
		return err
	})
	return state, err
}

func readState(db database) (storeState, error) {
	text, err := db.Value(storeMeta, "0", 1<<20)
	if err != nil {
		return storeState{}, err
	}
	if decoded, err := hex.DecodeString(string(text)); err == nil {
		text = decoded
	}
	meta, _ := jsonl.Parse(text)
	state := storeState{id: meta.Get("agentId").Text(), parent: meta.Get("subagentInfo", "parentAgentId").Text(), name: meta.Get("name").Text()}
	if state.id == "" {
		return state, errNoState
	}
	latest := meta.Get("latestRootBlobId").Text()
	if latest == "" {
		return state, nil // nothing was said yet
	}
	root, err := db.Value(storeBlobs, latest, sqlite.MaxValue)
	if err != nil || root == nil {
		return state, cmp.Or(err, errNoState)
	}
	state.root, err = parseMessage(root)
	for _, uri := range state.root.all(rootWorkspaces) {
		if folder := editor.ParseURI(validText(uri)); folder.Path != "" {
			state.workspace.Roots = append(state.workspace.Roots, folder.Path)
		}
	}
	return state, err
}

// siblingStores returns the ids of the newest stores beside the thread's own that name a chat as their parent.
func (r *reader) siblingStores(parent string) []string {
	if filepath.Base(r.session.Path) != storeName {
		return nil
	}
	var siblings []chatHeader
	for _, store := range kit.Glob(filepath.Dir(filepath.Dir(r.session.Path)), "*/"+storeName) {
		if chat, exists := sideHeader(store); exists && chat.modified.Before(r.session.Modified.Add(24*time.Hour)) {
			siblings = append(siblings, chat)
		}
	}
	slices.SortStableFunc(siblings, newestFirst)
	var ids []string
	for _, chat := range siblings[:min(len(siblings), rechecked)] {
		// A store that cannot be read is reported when it is listed.
		if state, _ := stateOf(r.ctx, r.storeOf(chat.id)); state.parent == parent {
			ids = append(ids, chat.id)
		}
	}
	return ids
}
