package opencode

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/schemas"
)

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

// ownsDatabase reports whether a file of the data folder is NAME.db or NAME-CHANNEL.db.
// Kilo goes on using a database that still has OpenCode's name.
func (p *product) ownsDatabase(file string) bool {
	return slices.Contains([]string{p.name, openCode.name}, databaseStem(file))
}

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

func (p *product) thread(of session, path string) history.Session {
	thread := history.Session{
		Client:     p.client,
		ID:         of.id,
		Path:       path,
		Dir:        of.dir,
		Resume:     p.name + " --session " + of.id,
		Unattended: of.unattended,
	}
	if of.updated > 0 {
		thread.Modified = time.UnixMilli(of.updated)
	}
	return thread
}
