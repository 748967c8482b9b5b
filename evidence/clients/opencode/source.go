// Package opencode reads the history of OpenCode, versions 1 and 2, and of its fork Kilo.
package opencode

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/sqlite"
	"mcp-recover/schemas"
)

type source struct {
	product  *product
	root     string // the data folder
	database string // a further one, named by the product's variable
}

// New returns OpenCode's source for one home folder.
func New(home history.Home) history.Source { return newSource(openCode, home) }

// NewKilo returns Kilo's source for one home folder.
func NewKilo(home history.Home) history.Source { return newSource(kilo, home) }

func newSource(of *product, home history.Home) source {
	data := cmp.Or(home.Var("XDG_DATA_HOME"), filepath.Join(home.Dir, ".local", "share"))
	s := source{product: of, root: filepath.Join(data, of.name)}
	switch named := home.Var(of.databaseVariable); {
	case named == "" || named == ":memory:":
	case filepath.IsAbs(named):
		s.database = named
	default:
		s.database = filepath.Join(s.root, named)
	}
	return s
}

func (s source) Client() schemas.Client { return s.product.client }

// Recognize accepts a database, an export or a session file of the legacy
// layout. It leaves the other product's files to that product's source.
func (s source) Recognize(ctx context.Context, path string) []history.Session {
	found, writer := sessionsIn(ctx, path)
	if writer != s.product {
		return nil
	}
	var threads []history.Session
	for _, session := range found {
		threads = append(threads, s.product.thread(session, path))
	}
	return threads
}

func sessionsIn(ctx context.Context, path string) (found []session, writer *product) {
	if own, ok := readSessionFile(path); ok {
		return []session{own}, productNamed(filepath.Base(legacyStoreOf(ctx, path).dataFolder()))
	}
	if export, ok := openExport(ctx, path); ok {
		defer export.close()
		return []session{export.own}, productOfVersion(export.version)
	}
	err := databaseFile(path).ReadSettled(ctx, func(file *sqlite.DB) error {
		db, err := openDatabase(file)
		if err != nil {
			return err
		}
		writer = db.writer(path)
		found, err = db.threads(history.Scope{})
		return err
	})
	if err != nil {
		return nil, nil
	}
	return found, writer
}

// Presence has only the process list to go by.
func (s source) Presence(session history.Session, machine history.Machine) history.Presence {
	presence := history.PresenceByProgram(s.product.name, session, machine, nil)
	if presence.State != history.Gone {
		return presence
	}
	if other := history.PresenceByProgram(s.product.otherProgram, session, machine, nil); other.State != history.Gone {
		return other
	}
	processes, _ := machine.Processes()
	if slices.ContainsFunc(processes, s.isSharedServer) {
		return history.Presence{State: history.RunsInFolder, Evidence: s.product.name + " is running as a server and may have this session open"}
	}
	return presence
}

// isSharedServer is true for a process that works for clients in any folder,
// even if the caller is one of them. A server with --stdio has a single client.
func (s source) isSharedServer(process history.Process) bool {
	if len(process.Args) < 2 || !slices.Contains(serverCommands, process.Args[1]) {
		return false
	}
	isOurs := process.Runs(s.product.name) || process.Runs(s.product.otherProgram)
	return isOurs && !slices.Contains(process.Args, "--stdio")
}

var serverCommands = []string{"serve", "web", "daemon"}

// Identify goes by the id that OpenCode 2 sends with each call. Other callers show as an open call in the database.
func (s source) Identify(caller history.Caller, _ history.Machine) string {
	id := caller.Meta["ai.opencode/sessionID"]
	if s.product != openCode || !history.ValidID(id) {
		return ""
	}
	for _, path := range s.databases(&history.Listing{}) {
		// A database that cannot be read leaves the id as it was sent.
		_ = databaseFile(path).ReadSettled(context.Background(), func(file *sqlite.DB) error {
			db, err := openDatabase(file)
			if err == nil {
				id = db.threadOf(id)
			}
			return err
		})
	}
	return id
}
