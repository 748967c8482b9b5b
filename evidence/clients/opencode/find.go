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
	"mcp-recover/internal/files"
	"mcp-recover/schemas"
)

// product is a client that writes this format.
type product struct {
	name             string // of the client, its program, its data folder and its database
	otherProgram     string // a second name under which it is installed
	databaseVariable string
}

var (
	openCode = product{"opencode", "opencode2", "OPENCODE_DB"}
	kilo     = product{"kilo", "kilocode", "KILO_DB"}
)

// source is no history.Follower, since rows are rewritten.
type source struct {
	history.Source
	product
	root     string // the data folder
	database string // a further one, named by the product's variable
}

// New returns OpenCode's source for one home folder.
func New(home history.Home) history.Source { return newSource(openCode, home) }

// NewKilo returns Kilo's source for one home folder.
func NewKilo(home history.Home) history.Source { return newSource(kilo, home) }

func newSource(of product, home history.Home) source {
	data := cmp.Or(home.Var("XDG_DATA_HOME"), filepath.Join(home.Dir, ".local", "share"))
	s := source{product: of, root: filepath.Join(data, of.name)}
	if named := home.Var(of.databaseVariable); named != "" && named != ":memory:" {
		s.database = files.Absolute(s.root, named)
	}
	s.Source = &kit.Logs{
		Name: schemas.Client(of.name), Program: of.name, Resume: of.name + " --session ",
		List: s.list, Threads: s.recognize, Translate: of.translate, Hosts: of.hosts,
	}
	return s
}

func (s source) list(search *kit.Search) []string {
	search.Root, search.Installed = s.root, s.database != "" || kit.Installed(s.root)
	if !search.Installed {
		return nil
	}
	moved := map[string]bool{} // the client leaves the legacy files in place when it moves their sessions
	for _, path := range s.databases(&search.Listing) {
		found, _, err := threadsIn(search, path)
		search.Problem(path, err)
		for _, thread := range found {
			moved[thread.ID] = true
			search.Add(headerOf(thread))
		}
	}
	for _, path := range kit.Glob(s.root, "storage/session/*/*.json") {
		if id := kit.Stem(path); !search.Scope.AdmitsID(id) || moved[id] || search.Context().Err() != nil {
			continue
		}
		if thread, isSession := legacySession(path); !isSession {
			search.Problems = append(search.Problems, history.Problem{Kind: history.NoHeader, Path: path})
		} else if thread.parent == "" {
			search.Add(headerOf(thread.Session))
		}
	}
	return nil
}

func headerOf(thread history.Session) kit.Header {
	if strings.HasPrefix(thread.Title, "New session - ") { // until a model has named it
		thread.Title = ""
	}
	return kit.Header{Session: thread}
}

// databases lists NAME.db and, for other release channels, NAME-CHANNEL.db.
// Kilo goes on using a database that still has OpenCode's name.
func (s source) databases(listing *history.Listing) []string {
	var paths []string
	for _, entry := range listing.ReadDir(s.root) {
		if stem := databaseStem(entry.Name()); stem == s.name || stem == openCode.name {
			paths = append(paths, filepath.Join(s.root, entry.Name()))
		}
	}
	if s.database != "" && !slices.Contains(paths, s.database) {
		paths = append(paths, s.database)
	}
	return paths
}

// databaseStem gives "kilo" for kilo.db and kilo-dev.db, and "" for a file that is no .db.
func databaseStem(file string) string {
	if filepath.Ext(file) != ".db" {
		return ""
	}
	stem, _, _ := strings.Cut(kit.Stem(file), "-")
	return stem
}

// recognize accepts a database, an export or a session file of the legacy
// layout. It leaves the other product's files to that product's source.
func (s source) recognize(search *kit.Search, path string) {
	if file, isFile := openFile(search.Context(), path); isFile {
		isKilos := productOf(file.own.version) == kilo || filepath.Base(filepath.Dir(file.storage)) == kilo.name
		if isKilos == (s.product == kilo) {
			search.Add(headerOf(file.own.Session))
		}
	} else if found, writer, err := threadsIn(search, path); err == nil && writer == s.product {
		for _, thread := range found {
			search.Add(headerOf(thread))
		}
	}
}

// productOf tells the two apart by a session's version: Kilo's are numbered from 7.
func productOf(version string) product {
	major, _, _ := strings.Cut(version, ".")
	if number, _ := strconv.Atoi(major); number >= 7 {
		return kilo
	}
	return openCode
}

// hosts recognises the product under its other name, and a server that works for clients in
// any folder, even if the caller is one of them. A server with --stdio has a single client.
func (p product) hosts(process history.Process, session history.Session) bool {
	serves := len(process.Args) > 1 && slices.Contains([]string{"serve", "web", "daemon"}, process.Args[1]) && !slices.Contains(process.Args, "--stdio")
	return process.RunsIn(session.Dir, p.otherProgram) || serves && (process.Runs(p.name) || process.Runs(p.otherProgram))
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
