package recovery

import (
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"

	"mcp-recover/evidence/checkout"
	"mcp-recover/evidence/clients"
	"mcp-recover/evidence/decide"
	"mcp-recover/evidence/host"
	"mcp-recover/evidence/project/notes"
	"mcp-recover/schemas"
)

// maxNestedFolders is how many folders of a thread's latest edits are searched for instructions.
const maxNestedFolders = 24

// instructions lists the files that governed a thread: those in the checkout, and then
// the user's own and the memory of each of its clients. thread may be nil.
func instructions(env host.Env, place *checkout.Checkout, thread *checkout.Placed) []string {
	names := append(clients.Instructions(), ".windsurfrules")
	slices.SortStableFunc(names, func(a, b string) int { return len(path.Dir(a)) - len(path.Dir(b)) })
	var candidates []string
	for _, folder := range governingFolders(place, thread) {
		for _, name := range names {
			candidates = append(candidates, filepath.Join(folder, name))
		}
	}
	for i := 0; thread != nil && i < len(thread.Chain); i++ {
		if link := thread.Chain[i]; !link.Store.Foreign {
			candidates = append(candidates, usersOwn(env, place, link.Client)...)
		}
	}
	var found []string
	for _, file := range candidates {
		info, err := os.Stat(file)
		hasContent := err == nil && (info.IsDir() || info.Mode().IsRegular() && info.Size() > 0)
		if hasContent && !slices.Contains(found, place.Rel(file)) {
			found = append(found, place.Rel(file))
		}
	}
	return found
}

// governingFolders lists the caller's folder and those above it, the thread's, and those that lead to its edits.
func governingFolders(place *checkout.Checkout, thread *checkout.Placed) []string {
	folders := place.Folders()
	if thread == nil {
		return folders
	}
	if thread.Placement == decide.Above {
		folders = append(folders, thread.Dir)
	}
	var nested []string
	addUpFrom := func(dir string) {
		for ; dir != "." && len(nested) < maxNestedFolders && !slices.Contains(nested, place.Absolute(dir)); dir = path.Dir(dir) {
			nested = append(nested, place.Absolute(dir))
		}
	}
	if launch, inside := thread.Locate(thread.Dir); inside {
		addUpFrom(launch)
	}
	for _, file := range slices.Backward(thread.Files) {
		addUpFrom(path.Dir(file.Path))
	}
	return append(folders, nested...)
}

// usersOwn lists where a client keeps instructions for all projects: in its own folder, under the names that it reads in a project.
func usersOwn(env host.Env, place *checkout.Checkout, id schemas.Client) []string {
	client, _ := clients.Find(clients.All(), string(id))
	if len(client.Settings) == 0 || env.Home == "" {
		return nil
	}
	folder := client.Settings[0].Folder.Resolve(env, runtime.GOOS, "")
	var paths []string
	for _, name := range client.Instructions {
		paths = append(paths, filepath.Join(folder, path.Base(name)))
	}
	if id == "claude-code" {
		paths = append(paths, notes.MemoryPaths(env, place.Workspace)...)
	}
	return paths
}
