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
		chat, exists := sideHeader(filepath.Join(folder, id, storeName))
		if !exists || chat.Modified.Before(f.scope.Since) {
			continue
		}
		if len(chat.workspace.Roots) == 0 {
			f.askStore(&chat)
		}
		if isProject && chat.workspace.Excludes(f.scope) {
			return
		}
		if isProject {
			chat.Resume = []string{"cursor-agent", "--resume", id}
		}
		chats = append(chats, chat)
	}
	slices.SortStableFunc(chats, newestFirst)
	for i, chat := range chats {
		// Only the store itself is sure to say that it is a subagent's, and opening one is slow.
		if _, inScope := chat.workspace.Dir(f.scope); inScope && i < rechecked {
			f.askStore(&chat)
		}
		f.addChat(chat)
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
		Session:   history.Session{ID: filepath.Base(filepath.Dir(store)), Path: store, Title: history.SubjectOf(meta, "title", "name")},
		isChild:   meta.Get("isSubagent").Bool(),
		workspace: editor.WorkspaceAt(editor.Location{Path: editor.CleanPath(meta.Get("cwd").Text())}),
	}
	chat.Modified = kit.Later(cmp.Or(kit.Millis(meta.Get("updatedAtMs")), written), logWritten(store))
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
func (f *finder) askStore(chat *chatHeader) {
	meta, root, err := stateOf(f.ctx, chat.Path)
	chat.isChild = chat.isChild || parentIn(meta) != ""
	chat.add(meta, root)
	if len(chat.workspace.Roots) == 0 {
		f.Problem(chat.Path, err)
	}
}

// storeChat describes a store that was named by its path, wherever it lies and whoever started it.
func storeChat(db *sqlite.DB) ([]chatHeader, error) {
	meta, root, err := readState(db)
	if err != nil {
		return nil, err
	}
	chat, _ := sideHeader(db.Path)
	chat.ID, chat.Path, chat.isChild = meta.Get("agentId").Text(), db.Path, false
	chat.add(meta, root)
	return []chatHeader{chat}, nil
}

func (c *chatHeader) add(meta jsonl.Value, root message) {
	if name := meta.Get("name").Text(); name != "New Agent" { // until a chat gets a name
		c.Title = cmp.Or(name, c.Title)
	}
	if len(c.workspace.Roots) > 0 {
		return
	}
	for _, uri := range root[rootWorkspaces] {
		if folder := editor.ParseURI(validText(uri)); folder.Path != "" {
			c.workspace.Roots = append(c.workspace.Roots, folder.Path)
		}
	}
}

func parentIn(meta jsonl.Value) string { return meta.Get("subagentInfo", "parentAgentId").Text() }

func stateOf(ctx context.Context, store string) (meta jsonl.Value, root message, err error) {
	err = databaseFile(store).ReadSettled(ctx, func(db *sqlite.DB) error {
		meta, root, err = readState(db)
		return err
	})
	return meta, root, err
}

// readState returns the latest state of a chat in the CLI's store. Earlier ones stay in the table.
func readState(db *sqlite.DB) (meta jsonl.Value, root message, err error) {
	text, err := db.Value(storeMeta, "0", 1<<20)
	if decoded, err := hex.DecodeString(string(text)); err == nil {
		text = decoded
	}
	if meta, _ = jsonl.Parse(text); meta.Get("agentId").Text() == "" {
		return meta, nil, cmp.Or(err, errNoState)
	}
	latest := meta.Get("latestRootBlobId").Text()
	if latest == "" {
		return meta, nil, nil // nothing was said yet
	}
	blob, err := db.Value(storeBlobs, latest, sqlite.MaxValue)
	if root = parseMessage(blob); blob == nil || root == nil {
		return meta, nil, cmp.Or(err, errNoState)
	}
	return meta, root, nil
}

var errNoState = errors.New("its latest state is missing or damaged")

// siblingStores returns the ids of the newest stores beside the thread's own that name a chat as their parent.
func (r *reader) siblingStores(parent string) []string {
	if filepath.Base(r.session.Path) != storeName {
		return nil
	}
	var siblings []chatHeader
	for _, store := range kit.Glob(filepath.Dir(filepath.Dir(r.session.Path)), "*/"+storeName) {
		if chat, exists := sideHeader(store); exists && chat.Modified.Before(r.session.Modified.Add(24*time.Hour)) {
			siblings = append(siblings, chat)
		}
	}
	slices.SortStableFunc(siblings, newestFirst)
	var ids []string
	for _, chat := range siblings[:min(len(siblings), rechecked)] {
		// A store that cannot be read is reported when it is listed.
		if meta, _, _ := stateOf(r.ctx, chat.Path); parentIn(meta) == parent {
			ids = append(ids, chat.ID)
		}
	}
	return ids
}
