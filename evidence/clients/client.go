package clients

import (
	"fmt"
	"slices"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/schemas"
)

// Client is everything that the program knows of one coding client, beside its history format.
type Client struct {
	ID    schemas.Client
	Title string // as its makers write it
	// Aliases are the other names that a person may type for it.
	Aliases []string
	// Open returns the reader of its history in one home folder.
	Open func(history.Home) history.Source
	// Start opens it in a terminal with a first prompt. It is empty for a client that has no terminal program.
	Start Start
	// Settings are where the server is registered with it, the usual place first.
	Settings []Settings

	// ResumesAtReset is true if, left open at a usage limit, it goes on by itself at the reset.
	ResumesAtReset bool

	// MCPNames are how its name in the MCP handshake may begin, in lower case.
	MCPNames []string
	// Programs are the names of its processes. An editor has none: it runs whether or not its agent does.
	Programs []string
	// StateFolders are what it keeps in a project, which is no part of the work.
	StateFolders []string
	// Instructions are the files and folders of a project that it takes orders from.
	Instructions []string
	// Variables move its history away from the usual place.
	Variables []string

	// ResultBytes is the largest tool result that it passes to its model whole, or 0 if that is not known.
	ResultBytes int
	// CountsBothForms is true if the text and the structured content together must fit ResultBytes.
	CountsBothForms bool
}

// Find returns the client that a person means by name: its id or an alias, in
// any letter case. The error lists the ids.
func Find(all []Client, name string) (Client, error) {
	wanted := strings.ToLower(name)
	for _, row := range all {
		if wanted == string(row.ID) || slices.Contains(row.Aliases, wanted) {
			return row, nil
		}
	}
	return Client{}, fmt.Errorf("%q is not one of %s", name, strings.Join(IDs(all), ", "))
}

// Title returns the name of a client as its makers write it, or else its id.
func Title(all []Client, id schemas.Client) string {
	if row, err := Find(all, string(id)); err == nil {
		return row.Title
	}
	return string(id)
}

// IDs lists the clients' ids, in their order.
func IDs(all []Client) []string {
	ids := make([]string, len(all))
	for i, row := range all {
		ids[i] = string(row.ID)
	}
	return ids
}

// All returns every supported client.
func All() []Client { return slices.Clone(table) }

// Sources returns each client's reader for one home folder.
func Sources(home history.Home) []history.Source {
	sources := make([]history.Source, len(table))
	for i, row := range table {
		sources[i] = row.Open(home)
	}
	return sources
}

// Programs lists the names of all agents' processes.
func Programs() []string { return gather(func(row Client) []string { return row.Programs }) }

// StateFolders lists what all clients keep in a project.
func StateFolders() []string {
	return gather(func(row Client) []string { return row.StateFolders })
}

// Instructions lists the files and folders that any client takes orders from.
func Instructions() []string {
	return gather(func(row Client) []string { return row.Instructions })
}

// gather joins a column's values, each once.
func gather(column func(Client) []string) []string {
	var all []string
	for _, row := range table {
		for _, value := range column(row) {
			if !slices.Contains(all, value) {
				all = append(all, value)
			}
		}
	}
	return all
}
