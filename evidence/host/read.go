package host

import (
	"mcp-recover/internal/files"
)

// Read returns a text file of the workspace. One that cannot be read is named in remarks, with the cause.
func (w Workspace) Read(path string, remarks *Remarks) (files.File, bool) {
	file, err := files.Read(w.Root, path)
	if err != nil {
		remarks.Skip(w.Rel(path), err)
	}
	return file, err == nil
}

// ReadOptional is Read for a file that need not exist, and is looked for as files.Find does.
func (w Workspace) ReadOptional(folder, name string, remarks *Remarks) (files.File, bool) {
	path, found := files.Find(folder, name)
	if !found {
		return files.File{}, false
	}
	return w.Read(path, remarks)
}

// ReadOptionalJSON is ReadOptional for a JSON file, which it decodes into value.
func (w Workspace) ReadOptionalJSON(folder, name string, value any, remarks *Remarks) {
	if file, ok := w.ReadOptional(folder, name, remarks); ok {
		if err := files.DecodeJSON(file.Text, value); err != nil {
			remarks.Skip(w.Rel(file.Path), err)
		}
	}
}
