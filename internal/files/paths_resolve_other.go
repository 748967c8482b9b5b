//go:build !windows

package files

import "path/filepath"

// ResolveExisting follows every link in a path, and fails if it does not exist.
func ResolveExisting(path string) (string, error) { return filepath.EvalSymlinks(path) }
