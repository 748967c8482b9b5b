package host

import (
	"slices"

	"mcp-recover/internal/files"
	"mcp-recover/schemas"
)

// Read returns a text file of the workspace. One that cannot be read is named in notes, once, with the cause.
func (w Workspace) Read(path string, notes *schemas.Notes) (files.File, bool) {
	file, err := files.Read(w.Root, path)
	if err != nil && !slices.Contains(notes.Skipped, w.Rel(path)+": "+files.Reason(err)) {
		notes.Skip(w.Rel(path), files.Reason(err))
	}
	return file, err == nil
}

// ReadOptional is Read for a file that need not exist, and is looked for as files.Find does.
func (w Workspace) ReadOptional(folder, name string, notes *schemas.Notes) (files.File, bool) {
	path, found := files.Find(folder, name)
	if !found {
		return files.File{}, false
	}
	return w.Read(path, notes)
}

// ReadOptionalJSON is ReadOptional for a JSON file, which it decodes into value.
func (w Workspace) ReadOptionalJSON(folder, name string, value any, notes *schemas.Notes) {
	if file, ok := w.ReadOptional(folder, name, notes); ok {
		if err := files.DecodeJSON(file.Text, value); err != nil {
			notes.Skip(w.Rel(file.Path), err.Error())
		}
	}
}
