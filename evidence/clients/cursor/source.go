// Package cursor reads Cursor's history: the editor's database, the CLI's
// stores, and the transcripts that both write. A chat's Session.Path is its
// store, with its transcript in Parts, or the transcript if there is no store.
package cursor

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"mcp-recover/evidence/clients/editor"
	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/sqlite"
	"mcp-recover/schemas"
)

const client schemas.Client = "cursor"

type source struct{ home history.Home }

// New returns the source for one home folder.
func New(home history.Home) history.Source { return source{home} }

func (source) Client() schemas.Client { return client }

// Identify goes by the variable that Cursor sets for its agent's commands.
func (s source) Identify(caller history.Caller, _ history.Machine) string {
	id := s.home.Var("CURSOR_CONVERSATION_ID")
	if !history.ValidID(id) || caller.Client != "" && caller.Client != client {
		return ""
	}
	return id
}

// Presence looks for the program that writes the session's store. A transcript alone may come from either.
func (source) Presence(session history.Session, machine history.Machine) history.Presence {
	var found []history.Presence
	if filepath.Base(session.Path) != editor.StateFile {
		isAnotherAgent := func(process history.Process) bool {
			return !strings.Contains(strings.Join(process.Args, " "), "cursor")
		}
		found = append(found,
			history.PresenceByProgram("cursor-agent", session, machine, nil),
			history.PresenceByProgram("agent", session, machine, isAnotherAgent),
		)
	}
	if filepath.Base(session.Path) != storeName {
		isEditor := func(process history.Process) bool { return editor.Runs(process, editor.Of(editor.Cursor)...) }
		found = append(found, editor.Presence("Cursor", session, machine, isEditor))
	}
	running := slices.IndexFunc(found, func(presence history.Presence) bool { return presence.State == history.RunsInFolder })
	return found[max(running, 0)]
}

// Recognize joins a file with the other records of its chats, if it lies where this home's Cursor keeps it.
func (s source) Recognize(ctx context.Context, path string) []history.Session {
	f := newFinder(ctx, s.home, history.Scope{})
	if isDatabase(path) {
		f.addDatabase(path)
	} else if isTranscript(ctx, path) {
		f.addLooseTranscript(path)
	}
	if len(f.Sessions) == 0 {
		return nil
	}
	var scope history.Scope
	if len(f.Sessions) == 1 {
		scope.IDPrefix = f.Sessions[0].ID
	}
	listed := map[string]history.Session{}
	for _, session := range s.Find(ctx, scope).Sessions {
		listed[session.ID] = session
	}
	for i, session := range f.Sessions {
		if fuller := listed[session.ID]; fuller.Path == path || slices.Contains(fuller.Parts, path) {
			f.Sessions[i] = fuller
		}
	}
	return f.Sessions
}

// isDatabase trusts the extensions of Cursor's own files, so that a damaged one is reported as a database.
func isDatabase(path string) bool {
	const magic = "SQLite format 3"
	if extension := filepath.Ext(path); extension == ".db" || extension == ".vscdb" {
		return true
	}
	start, _ := jsonl.Start(path, len(magic))
	return string(start) == magic
}

// rechecked is how many of a store's newest chats are looked into, beyond what its list says of them.
const rechecked = 32

// finder is one search of the three kinds of store.
type finder struct {
	history.Listing
	ctx         context.Context
	home        history.Home
	scope       history.Scope
	transcripts map[string]string // by id, until a store's chat takes its own
	children    map[string]bool   // the ids under any chat's subagents folder
}

func newFinder(ctx context.Context, home history.Home, scope history.Scope) *finder {
	return &finder{ctx: ctx, home: home, scope: scope, transcripts: map[string]string{}, children: map[string]bool{}}
}

func (s source) Find(ctx context.Context, scope history.Scope) history.Listing {
	usual := filepath.Join(s.home.Dir, ".cursor")
	candidates := []string{usual, filepath.Join(s.home.Dir, ".config", "cursor"), s.home.Var("CURSOR_CONFIG_DIR"), s.home.Var("CURSOR_DATA_DIR")}
	if config := s.home.Var("XDG_CONFIG_HOME"); config != "" {
		candidates = append(candidates, filepath.Join(config, "cursor"))
	}
	roots := editor.Existing(candidates...)
	users := editor.UserFolders(s.home, editor.Of(editor.Cursor)...)
	if len(roots)+len(users) == 0 {
		return history.Listing{Root: usual}
	}
	f := newFinder(ctx, s.home, scope)
	f.Listing = history.Listing{Root: slices.Concat(users, roots)[0], Installed: true}
	for _, root := range roots {
		f.noteTranscripts(filepath.Join(root, "projects"))
	}
	for _, user := range users {
		f.addDatabase(filepath.Join(user, "globalStorage", editor.StateFile))
	}
	for _, root := range roots {
		for _, project := range f.ReadDir(filepath.Join(root, "chats")) {
			if project.IsDir() {
				f.addStores(filepath.Join(root, "chats", project.Name()), true)
			}
		}
		f.addStores(filepath.Join(root, "acp-sessions"), false)
	}
	for id, path := range f.transcripts { // those that no store's chat has taken
		f.addChat(chatHeader{Session: history.Session{ID: id, Path: path}})
	}
	f.Sessions = kit.NewestCopies(f.Sessions)
	if ctx.Err() != nil {
		f.Sessions = nil
	}
	return f.Listing
}

// addDatabase lists the chats in a database of either kind.
func (f *finder) addDatabase(path string) {
	var chats []chatHeader
	f.Problem(path, databaseFile(path).ReadSettled(f.ctx, func(db *sqlite.DB) (err error) {
		switch {
		case db.Has(chatRecords.Table):
			chats, err = f.editorChats(db)
		case db.Has(storeBlobs.Table):
			chats, err = storeChat(db)
		default:
			err = errUnknownLayout
		}
		return err
	}))
	for _, chat := range chats {
		f.addChat(chat)
	}
}

// chatHeader is what a store's list says of a chat.
type chatHeader struct {
	history.Session
	isChild   bool
	workspace editor.Workspace
}

func newestFirst(a, b chatHeader) int { return b.Modified.Compare(a.Modified) }

// addChat joins a store's chat with its transcript, and lists it if it is a thread in scope.
func (f *finder) addChat(chat chatHeader) {
	transcript, hasTranscript := f.transcripts[chat.ID]
	delete(f.transcripts, chat.ID)
	if chat.isChild || f.children[chat.ID] || !history.ValidID(chat.ID) || !f.scope.AdmitsID(chat.ID) {
		return
	}
	if hasTranscript && len(chat.workspace.Roots) == 0 {
		chat.workspace = editor.WorkspaceAt(editor.Location{Path: f.folderOf(transcript)})
	}
	if hasTranscript {
		chat.Modified = kit.Later(chat.Modified, editor.Written(transcript))
	}
	if hasTranscript && chat.Path != transcript {
		chat.Parts = []string{transcript}
	}
	chat.Client, chat.Title = client, kit.Title(chat.Title)
	if dir, inScope := chat.workspace.Dir(f.scope); inScope {
		chat.Dir = dir
		f.Sessions = append(f.Sessions, chat.Session)
	}
}

const storeName = "store.db"

var errUnknownLayout = errors.New("it has none of the tables that Cursor is known to write")

// The tables of values by key, beside editor.Settings.
var (
	chatRecords = sqlite.Store{Table: "cursorDiskKV", Key: "key", Value: "value"}
	chatHeaders = sqlite.Store{Table: "composerHeaders", Key: "composerId", Value: "value"}
	storeMeta   = sqlite.Store{Table: "meta", Key: "key", Value: "value"}
	storeBlobs  = sqlite.Store{Table: "blobs", Key: "id", Value: "data"}
)

// databaseFile names all that may be read of any of Cursor's databases. They
// hold sign-in tokens and keys beside the history, so rows are selected by
// exact key or by the range of one chat's keys, and no file is ever copied.
func databaseFile(path string) sqlite.File {
	return sqlite.File{Path: path, Tables: []string{editor.Settings.Table, chatRecords.Table, chatHeaders.Table, storeMeta.Table, storeBlobs.Table}}
}

// keysAfter returns the rest of each key in cursorDiskKV that has a prefix, the
// latest written first. It reads the index alone. A limit of -1 is none.
func keysAfter(db *sqlite.DB, prefix string, limit int64) ([]string, error) {
	const query = "SELECT substr(key, length(?1) + 1) FROM cursorDiskKV WHERE key >= ?1 AND key < ?1 || '~' ORDER BY +rowid DESC LIMIT ?2"
	return db.Texts(query, prefix, limit)
}

const chatPrefix = "composerData:"

func bubblePrefix(chat string) string { return "bubbleId:" + chat + ":" }
