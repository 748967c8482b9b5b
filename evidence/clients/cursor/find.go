// Package cursor reads Cursor's history: the editor's database, the CLI's
// stores, and the transcripts that both write. A chat's Session.Path is its
// store, with its transcript in Parts, or the transcript if there is no store.
package cursor

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"mcp-recover/evidence/clients/editor"
	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/sqlite"
)

// source is no history.Follower, since a chat is in several files.
type source struct {
	history.Source
	home history.Home
}

// New returns the source for one home folder.
func New(home history.Home) history.Source {
	s := source{home: home}
	s.Source = &kit.Logs{
		Name: "cursor", Resume: "cursor-agent --resume ", Caller: home.Var("CURSOR_CONVERSATION_ID"),
		List: s.list, Threads: s.recognize, Translate: translate, Hosts: hosts,
	}
	return s
}

// hosts recognises the program that writes a chat's store. A transcript alone may come from either.
func hosts(process history.Process, chat history.Session) bool {
	isCLI := process.RunsIn(chat.Dir, "cursor-agent") || process.RunsIn(chat.Dir, "agent") && strings.Contains(strings.Join(process.Args, " "), "cursor")
	if isCLI {
		return filepath.Base(chat.Path) != editor.StateFile
	}
	return filepath.Base(chat.Path) != storeName && editor.Predates(process, chat) && editor.Runs(process, editor.Of(editor.Cursor)...)
}

// finder is one search of the three kinds of store.
type finder struct {
	*kit.Search
	home        history.Home
	transcripts map[string]string // by id, until a store's chat takes its own
	children    map[string]bool   // the ids under any chat's subagents folder
	found       []kit.Header
}

func (s source) finder(search *kit.Search) *finder {
	return &finder{Search: search, home: s.home, transcripts: map[string]string{}, children: map[string]bool{}}
}

func (s source) list(search *kit.Search) []string {
	search.Add(s.finder(search).chats()...)
	return nil
}

// recognize joins a file with the other records of its chats, if it lies where this home's Cursor keeps it.
func (s source) recognize(search *kit.Search, path string) {
	named := s.finder(search)
	if isDatabase(path) {
		named.addDatabase(path)
	} else if isTranscript(search.Context(), path) {
		named.addLooseTranscript(path)
	}
	if len(named.found) == 0 {
		return
	}
	if len(named.found) == 1 {
		search.Scope.IDPrefix = named.found[0].ID
	}
	listed := slices.DeleteFunc(s.finder(search).chats(), func(chat kit.Header) bool { return chat.Path != path && !slices.Contains(chat.Parts, path) })
	if len(listed) == 0 {
		listed = named.found
	}
	search.Add(listed...)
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

func (f *finder) chats() []kit.Header {
	f.Root = filepath.Join(f.home.Dir, ".cursor")
	roots := []string{f.Root, filepath.Join(f.home.Dir, ".config", "cursor"), f.home.Var("CURSOR_CONFIG_DIR"), f.home.Var("CURSOR_DATA_DIR")}
	if config := f.home.Var("XDG_CONFIG_HOME"); config != "" {
		roots = append(roots, filepath.Join(config, "cursor"))
	}
	roots = editor.Existing(roots...)
	users := editor.UserFolders(f.home, editor.Of(editor.Cursor)...)
	f.Root, f.Installed = cmp.Or(slices.Concat(users, roots, []string{f.Root})...), len(users)+len(roots) > 0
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
	return f.found
}

// addDatabase lists the chats in a database of either kind.
func (f *finder) addDatabase(path string) {
	var chats []chatHeader
	f.Problem(path, databaseFile(path).ReadSettled(f.Context(), func(db *sqlite.DB) (err error) {
		switch {
		case db.Has(chatRecords.Table):
			chats, err = f.editorChats(db)
		case db.Has(storeBlobs.Table):
			chat, _ := sideHeader(path) // it was named by its path, so it counts wherever it lies and whoever started it
			chat.ID, chat.Path = "", path
			if err = chat.readStore(db); err == nil {
				chats = []chatHeader{{Session: chat.Session, workspace: chat.workspace}}
			}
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
	parent    string // as the CLI's store names it
	canResume bool
	workspace editor.Workspace
}

func newestFirst(a, b chatHeader) int { return b.Modified.Compare(a.Modified) }

// addChat joins a store's chat with its transcript, and lists it if it is a thread in scope.
func (f *finder) addChat(chat chatHeader) {
	transcript, hasTranscript := f.transcripts[chat.ID]
	delete(f.transcripts, chat.ID)
	if chat.isChild || chat.parent != "" || f.children[chat.ID] || !f.Scope.AdmitsID(chat.ID) {
		return
	}
	if hasTranscript && len(chat.workspace.Roots) == 0 {
		chat.workspace = editor.WorkspaceAt(editor.Location{Path: f.folderOf(transcript)})
	}
	if hasTranscript {
		chat.Modified = kit.Later(chat.Modified, kit.Written(transcript))
	}
	if hasTranscript && chat.Path != transcript {
		chat.Parts = []string{transcript}
	}
	if dir, inScope := chat.workspace.Dir(f.Scope); inScope {
		chat.Dir = dir
		f.found = append(f.found, kit.Header{Session: chat.Session, NoResume: !chat.canResume})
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
