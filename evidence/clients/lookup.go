package clients

import (
	"slices"

	"mcp-recover/evidence/history"
)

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
