package cursor

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"mcp-recover/evidence/clients/editor"
	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/sqlite"
)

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
	f.problem(path, err)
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

func (f *finder) problem(path string, err error) {
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		history.AddOnce(&f.Problems, kit.Problem(path, err))
	}
}

func newestFirst(a, b chatHeader) int { return b.modified.Compare(a.modified) }
