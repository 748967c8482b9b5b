// Package opencode reads the history of OpenCode, versions 1 and 2, and of its fork Kilo.
package opencode

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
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
	if named := home.Var(of.databaseVariable); filepath.IsAbs(named) {
		s.database = named
	} else if named != "" && named != ":memory:" {
		s.database = filepath.Join(s.root, named)
	}
	return s
}

func (s source) Client() schemas.Client { return s.product.client }

func (s source) Find(ctx context.Context, scope history.Scope) history.Listing {
	listing := history.Listing{Root: s.root, Installed: s.database != "" || kit.Installed(s.root)}
	if !listing.Installed {
		return listing
	}
	for _, path := range s.databases(&listing) {
		var found []history.Session
		listing.Problem(path, databaseFile(path).ReadSettled(ctx, withVersions(func(db database) (err error) {
			found, err = db.threads(scope)
			return err
		})))
		listing.Sessions = append(listing.Sessions, s.product.threads(path, found...)...)
	}
	s.findLegacy(ctx, scope, &listing)
	listing.Sessions = kit.NewestCopies(listing.Sessions)
	return listing
}

// databases lists NAME.db and, for other release channels, NAME-CHANNEL.db.
// Kilo goes on using a database that still has OpenCode's name.
func (s source) databases(listing *history.Listing) []string {
	var paths []string
	for _, entry := range listing.ReadDir(s.root) {
		if stem := databaseStem(entry.Name()); stem == s.product.name || stem == openCode.name {
			paths = append(paths, filepath.Join(s.root, entry.Name()))
		}
	}
	if s.database != "" && !slices.Contains(paths, s.database) {
		paths = append(paths, s.database)
	}
	return paths
}

// Recognize accepts a database, an export or a session file of the legacy
// layout. It leaves the other product's files to that product's source.
func (s source) Recognize(ctx context.Context, path string) (found []history.Session) {
	add := func(writer *product, threads ...history.Session) {
		if writer == s.product {
			found = writer.threads(path, threads...)
		}
	}
	if own, ok := readSessionFile(path); ok {
		storage := legacyStore{project: filepath.Dir(path)}.root()
		add(productNamed(filepath.Base(filepath.Dir(storage))), own.Session)
	} else if !readExport(ctx, path, func(e export) { add(productOfVersion(e.own.version), e.own.Session) }) {
		err := databaseFile(path).ReadSettled(ctx, withVersions(func(db database) error {
			threads, err := db.threads(history.Scope{})
			add(db.writer(), threads...)
			return err
		}))
		if err != nil {
			return nil
		}
	}
	return found
}

// Presence has only the process list to go by.
func (s source) Presence(session history.Session, machine history.Machine) history.Presence {
	presence := history.PresenceByProgram(s.product.name, session, machine, nil)
	if other := history.PresenceByProgram(s.product.otherProgram, session, machine, nil); presence.State == history.Gone && other.State != history.Gone {
		presence = other
	}
	processes, _ := machine.Processes()
	if presence.State == history.Gone && slices.ContainsFunc(processes, s.isSharedServer) {
		return history.Presence{State: history.RunsInFolder, Sign: history.Sign{Kind: history.ServerRuns, Name: s.product.name}}
	}
	return presence
}

// isSharedServer is true for a process that works for clients in any folder,
// even if the caller is one of them. A server with --stdio has a single client.
func (s source) isSharedServer(process history.Process) bool {
	serves := len(process.Args) > 1 && slices.Contains([]string{"serve", "web", "daemon"}, process.Args[1])
	return serves && (process.Runs(s.product.name) || process.Runs(s.product.otherProgram)) && !slices.Contains(process.Args, "--stdio")
}

// Identify goes by the id that OpenCode 2 sends with each call. Other callers show as an open call in the database.
func (s source) Identify(caller history.Caller, _ history.Machine) string {
	id := caller.Meta["ai.opencode/sessionID"]
	if s.product != openCode || !history.ValidID(id) {
		return ""
	}
	for _, path := range s.databases(&history.Listing{}) {
		// A database that cannot be read leaves the id as it was sent.
		_ = databaseFile(path).Read(context.Background(), withVersions(func(db database) error {
			id = db.threadOf(id)
			return nil
		}))
	}
	return id
}

// product is a client that writes this format.
type product struct {
	client           schemas.Client
	name             string // of its program, its data folder and its database
	otherProgram     string // a second name under which it is installed
	databaseVariable string
}

var (
	openCode = &product{client: schemas.ClientOpenCode, name: "opencode", otherProgram: "opencode2", databaseVariable: "OPENCODE_DB"}
	kilo     = &product{client: "kilo", name: "kilo", otherProgram: "kilocode", databaseVariable: "KILO_DB"}
)

// databaseStem gives "kilo" for kilo.db and kilo-dev.db, and "" for a file that is no .db.
func databaseStem(file string) string {
	stem, isDatabase := strings.CutSuffix(file, ".db")
	if !isDatabase {
		return ""
	}
	stem, _, _ = strings.Cut(stem, "-")
	return stem
}

func productNamed(name string) *product {
	if name == kilo.name {
		return kilo
	}
	return openCode
}

// productOfVersion tells the two apart by a session's version: Kilo's are numbered from 7.
func productOfVersion(version string) *product {
	major, _, _ := strings.Cut(version, ".")
	if number, _ := strconv.Atoi(major); number >= 7 {
		return kilo
	}
	return openCode
}

// threads makes the sessions in a file the product's.
func (p *product) threads(path string, found ...history.Session) []history.Session {
	for i := range found {
		thread := &found[i]
		thread.Client, thread.Path = p.client, path
		thread.Resume = []string{p.name, "--session", thread.ID}
		if strings.HasPrefix(thread.Title, "New session - ") { // until a model has named it
			thread.Title = ""
		}
	}
	return found
}
