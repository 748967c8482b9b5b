package cursor

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"mcp-recover/evidence/clients/editor"
	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/sqlite"
)

// editorList gathers the headers of an editor database's chats. The list has
// moved twice between releases, and a database that was upgraded has all three.
type editorList struct {
	*finder
	db      *sqlite.DB
	storage string          // the folder workspaceStorage
	missing map[string]bool // the chats in the database that no list has named yet
	windows map[string]editor.Workspace
	chats   []chatHeader

	childWritten map[string]time.Time // by the parent's id
}

func (f *finder) editorChats(db *sqlite.DB) ([]chatHeader, error) {
	ids, err := keysAfter(db, chatPrefix, -1)
	if ids = slices.DeleteFunc(ids, func(id string) bool { return !f.Scope.AdmitsID(id) }); len(ids) == 0 || err != nil {
		return nil, err
	}
	l := editorList{
		finder:  f,
		db:      db,
		storage: filepath.Join(filepath.Dir(filepath.Dir(db.Path)), "workspaceStorage"),
		missing: make(map[string]bool, len(ids)),
		windows: map[string]editor.Workspace{},

		childWritten: map[string]time.Time{},
	}
	for _, id := range ids {
		l.missing[id] = true
	}
	f.Problem(db.Path, eachHeader(db, l.addHeader)) // the chats themselves may still be readable
	l.addWindowLists()
	err = errors.Join(l.addUnlisted(ids), l.recheckNewest())
	return l.chats, err
}

// eachHeader visits the entries of the two lists that the global database has had, the newer first.
func eachHeader(db *sqlite.DB, visit func(window string, header jsonl.Value)) error {
	var tableErr error
	if db.Has(chatHeaders.Table) {
		tableErr = db.Each("SELECT workspaceId, CAST(value AS BLOB) FROM composerHeaders", func(row sqlite.Row) error {
			header, _ := jsonl.Parse(row.Bytes(1))
			visit(row.Text(0), header)
			return nil
		})
	}
	if !db.Has(editor.Settings.Table) {
		return tableErr
	}
	list, err := db.JSON(editor.Settings, "composer.composerHeaders")
	for header := range list.Get("allComposers").Items() {
		visit("", header)
	}
	return cmp.Or(tableErr, err)
}

// addHeader takes a list's entry, or a chat's own record, which has the same fields.
func (l *editorList) addHeader(window string, header jsonl.Value) {
	id := header.Get("composerId").Text()
	parent := header.Get("subagentInfo", "parentComposerId").Text()
	if parent != "" {
		l.childWritten[parent] = kit.Later(l.childWritten[parent], lastWritten(header))
	}
	if !l.missing[id] {
		return
	}
	chat := chatHeader{
		Session:   history.Session{ID: id, Path: l.db.Path, Title: header.Get("name").Text(), Modified: lastWritten(header)},
		isChild:   parent != "" || header.Get("isSubagent").Bool(),
		workspace: workspaceIn(header),
	}
	if len(chat.workspace.Roots) == 0 {
		chat.workspace = l.window(cmp.Or(window, header.Get("workspaceIdentifier", "id").Text()))
	}
	// An entry that names no folder gives way to a later list's. The chat's own record is the last word.
	isRecord := header.Get("fullConversationHeadersOnly").Exists() || header.Get("conversation").Exists()
	if len(chat.workspace.Roots) > 0 || chat.isChild || isRecord {
		delete(l.missing, id)
		l.chats = append(l.chats, chat)
	}
}

func workspaceIn(header jsonl.Value) editor.Workspace {
	uri := header.Get("workspaceIdentifier", "uri")
	folder := editor.Locate(uri)
	folder.Path = cmp.Or(folder.Path, editor.CleanPath(uri.Get("fsPath").Text()))
	return editor.WorkspaceAt(folder)
}

// lastWritten is zero for a tab that was never used.
func lastWritten(header jsonl.Value) time.Time {
	return kit.Later(kit.Millis(header.Get("lastUpdatedAt")), kit.Millis(header.Get("conversationCheckpointLastUpdatedAt")))
}

func (l *editorList) window(id string) editor.Workspace {
	workspace, isKnown := l.windows[id]
	if !isKnown && history.ValidID(id) {
		workspace = editor.ReadWorkspace(filepath.Join(l.storage, id), l.home)
		l.windows[id] = workspace
	}
	return workspace
}

// addWindowLists reads the lists that releases before 3 kept in each window's own database.
func (l *editorList) addWindowLists() {
	if len(l.missing) == 0 {
		return
	}
	for _, entry := range l.ReadDir(l.storage) {
		workspace, path := l.window(entry.Name()), filepath.Join(l.storage, entry.Name(), editor.StateFile)
		isNeeded := len(l.missing) > 0 && len(workspace.Roots) > 0 && !workspace.Excludes(l.Scope)
		if !isNeeded || kit.Later(kit.Written(path), logWritten(path)).Before(l.Scope.Since) {
			continue
		}
		list, err := editor.ReadState(l.Context(), filepath.Dir(path), "composer.composerData")
		l.Problem(path, err)
		for header := range list.Get("allComposers").Items() {
			l.addHeader(entry.Name(), header)
		}
	}
}

// addUnlisted asks chats about themselves, since a list can lag until Cursor
// exits. A search for one project asks only those that were written last or
// have a transcript there: the rest are mostly in other windows' lists.
func (l *editorList) addUnlisted(latestFirst []string) error {
	const latest = 8
	for i, id := range latestFirst {
		_, hasTranscript := l.transcripts[id]
		isWorthAsking := len(l.Scope.Roots) == 0 && (l.Scope.Since.IsZero() || i < rechecked) || i < latest || hasTranscript
		if !l.missing[id] || !isWorthAsking {
			continue
		}
		chat, err := l.db.JSON(chatRecords, chatPrefix+id)
		if err != nil && !errors.Is(err, sqlite.ErrTooLarge) {
			return err
		}
		l.addHeader("", chat)
	}
	return nil
}

// recheckNewest drops the empty tabs, and dates the newest chats in scope by
// their last bubbles and their subagents: a header may have the start of the last turn.
func (l *editorList) recheckNewest() error {
	for i, chat := range l.chats {
		l.chats[i].Modified = kit.Later(chat.Modified, l.childWritten[chat.ID])
	}
	slices.SortStableFunc(l.chats, newestFirst)
	checked := 0
	for i := range l.chats {
		chat := &l.chats[i]
		if chat.isChild || chat.workspace.Excludes(l.Scope) || checked >= rechecked && !chat.Modified.IsZero() {
			continue
		}
		checked++
		written, err := l.lastBubbleTime(chat.ID)
		if err != nil {
			return err
		}
		chat.Modified = kit.Later(chat.Modified, written)
	}
	l.chats = slices.DeleteFunc(l.chats, func(chat chatHeader) bool { return chat.Modified.IsZero() && !chat.isChild })
	return nil
}

func (l *editorList) lastBubbleTime(chat string) (last time.Time, err error) {
	const latest, largest = 3, 1 << 20
	ids, err := keysAfter(l.db, bubblePrefix(chat), latest)
	for _, id := range ids {
		text, _ := l.db.Value(chatRecords, bubblePrefix(chat)+id, largest) // Read reports what is wrong with it
		bubble, _ := jsonl.Parse(text)
		last = kit.Later(last, timeOf(bubble))
	}
	return last, err
}

// keysAfter returns the rest of each key in cursorDiskKV that has a prefix, the
// latest written first. It reads the index alone. A limit of -1 is none.
func keysAfter(db *sqlite.DB, prefix string, limit int64) ([]string, error) {
	const query = "SELECT substr(key, length(?1) + 1) FROM cursorDiskKV WHERE key >= ?1 AND key < ?1 || '~' ORDER BY +rowid DESC LIMIT ?2"
	return db.Texts(query, prefix, limit)
}

const chatPrefix = "composerData:"

func bubblePrefix(chat string) string { return "bubbleId:" + chat + ":" }
