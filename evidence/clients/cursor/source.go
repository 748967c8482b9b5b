// Package cursor reads Cursor's history: the editor's database, the CLI's
// stores, and the transcripts that both write. A chat's Session.Path is its
// store, with its transcript in Parts, or the transcript if there is no store.
package cursor

import (
	"bytes"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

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
	if filepath.Base(session.Path) != editorDatabaseName {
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
	if extension := filepath.Ext(path); extension == ".db" || extension == ".vscdb" {
		return true
	}
	const magic = "SQLite format 3"
	start, _ := jsonl.Start(path, len(magic))
	return bytes.Equal(start, []byte(magic))
}

// rechecked is how many of a store's newest chats are looked into, beyond what its list says of them.
const rechecked = 32

// finder is one search of the three kinds of store.
type finder struct {
	history.Listing
	ctx         context.Context
	home        history.Home
	scope       history.Scope
	transcripts map[string]transcript // by id, until a store's chat takes its own
	children    map[string]bool       // the ids under any chat's subagents folder
}

func newFinder(ctx context.Context, home history.Home, scope history.Scope) *finder {
	return &finder{ctx: ctx, home: home, scope: scope, transcripts: map[string]transcript{}, children: map[string]bool{}}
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
		f.addDatabase(filepath.Join(user, "globalStorage", editorDatabaseName))
	}
	for _, root := range roots {
		for _, project := range f.ReadDir(filepath.Join(root, "chats")) {
			if project.IsDir() {
				f.addStores(filepath.Join(root, "chats", project.Name()), true)
			}
		}
		f.addStores(filepath.Join(root, "acp-sessions"), false)
	}
	f.addTranscripts()
	f.Sessions = kit.NewestCopies(f.Sessions)
	if ctx.Err() != nil {
		f.Sessions = nil
	}
	return f.Listing
}

// addDatabase lists the chats in a database of either kind.
func (f *finder) addDatabase(path string) {
	var chats []chatHeader
	err := databaseFile(path).ReadSettled(f.ctx, func(file *sqlite.DB) error {
		var err error
		switch db := (database{file, path}); {
		case db.Has(chatRecords.Table):
			chats, err = f.editorChats(db)
		case db.Has(storeBlobs.Table):
			chats, err = storeChat(db)
		default:
			err = errUnknownLayout
		}
		return err
	})
	f.Problem(path, err)
	for _, chat := range chats {
		f.addChat(chat, path)
	}
}

// chatHeader is what a store's list says of a chat.
type chatHeader struct {
	id        string
	isChild   bool
	workspace editor.Workspace
	modified  time.Time
	title     string
	resume    string
}

// addChat joins a store's chat with its transcript, and lists it if it is a thread in scope.
func (f *finder) addChat(chat chatHeader, path string) {
	file, hasTranscript := f.transcripts[chat.id]
	delete(f.transcripts, chat.id)
	if chat.isChild || f.children[chat.id] || !history.ValidID(chat.id) || !f.scope.AdmitsID(chat.id) {
		return
	}
	if len(chat.workspace.Roots) == 0 && hasTranscript {
		chat.workspace = editor.WorkspaceAt(editor.Location{Path: f.folderOf(file)})
	}
	dir, inScope := chat.workspace.Dir(f.scope)
	if !inScope {
		return
	}
	session := history.Session{Client: client, ID: chat.id, Path: path, Dir: dir, Modified: chat.modified, Resume: chat.resume, Title: chat.title}
	if hasTranscript {
		session.Parts = []string{file.path}
		session.Modified = kit.Later(session.Modified, editor.Written(file.path))
	}
	f.Sessions = append(f.Sessions, session)
}

func newestFirst(a, b chatHeader) int { return b.modified.Compare(a.modified) }

const (
	editorDatabaseName = "state.vscdb"
	storeName          = "store.db"
)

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

// database is an open file of either kind.
type database struct {
	*sqlite.DB
	path string
}

// json returns an absent value for one that is missing or no JSON.
func (d database) json(in sqlite.Store, key string) (jsonl.Value, error) {
	text, err := d.Value(in, key, sqlite.MaxValue)
	value, _ := jsonl.Parse(text)
	return value, err
}

// keysAfter returns the rest of each key in cursorDiskKV that has a prefix, the
// latest written first. It reads the index alone. A limit of -1 is none.
func (d database) keysAfter(prefix string, limit int64) (rests []string, err error) {
	const query = "SELECT substr(key, length(?1) + 1) FROM cursorDiskKV WHERE key >= ?1 AND key < ?1 || '~' ORDER BY +rowid DESC LIMIT ?2"
	err = d.Each(query, func(row sqlite.Row) error {
		rests = append(rests, row.Text(0))
		return nil
	}, prefix, limit)
	return rests, err
}

const chatPrefix = "composerData:"

func bubblePrefix(chat string) string { return "bubbleId:" + chat + ":" }
