package recovery

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"mcp-recover/evidence/checkout"
	"mcp-recover/evidence/clients"
	"mcp-recover/evidence/decide"
)

// instructions lists the files that govern agents in a checkout, the nearest first. thread may be nil.
func instructions(place *checkout.Checkout, thread *checkout.Placed) []string {
	folders := place.Folders()
	if thread != nil && thread.Placement == decide.Inside && !slices.Contains(folders, thread.Dir) {
		folders = append([]string{thread.Dir}, folders...)
	}
	names := append(clients.Instructions(), ".windsurfrules")
	slices.SortStableFunc(names, func(a, b string) int { return len(filepath.Dir(a)) - len(filepath.Dir(b)) })
	var found []string
	for _, folder := range folders {
		for _, name := range names {
			file := filepath.Join(folder, name)
			info, err := os.Stat(file)
			if err == nil && info.Mode().Type()&^fs.ModeDir == 0 && !slices.Contains(found, place.Rel(file)) {
				found = append(found, place.Rel(file))
			}
		}
	}
	return found
}
