package cline

import (
	"path/filepath"

	"mcp-recover/evidence/clients/editor"
	"mcp-recover/evidence/clients/kit"
	"mcp-recover/internal/files"
)

// taskRoots lists the roots of the classic store that exist.
func (s source) taskRoots() []string {
	roots := []string{s.data}
	for _, user := range editor.UserFolders(s.home, editor.All()...) {
		for _, extension := range editor.Extensions() {
			root := filepath.Join(user, "globalStorage", extension.Folder)
			roots = append(roots, root)
			if extension.StorageSetting == "" || s.home.Foreign || !kit.Installed(root) {
				continue
			}
			if moved := kit.Setting(filepath.Join(user, "settings.json"), extension.StorageSetting); filepath.IsAbs(moved) {
				roots = append(roots, moved)
			}
		}
	}
	return editor.Existing(roots...)
}

func isUnder(folder, path string) bool {
	_, under := files.Under(files.CleanPath(folder), files.CleanPath(path))
	return under
}
