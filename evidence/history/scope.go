package history

import (
	"path"
	"slices"
	"strings"
)

// Scope narrows a search. Its zero value admits every session.
type Scope struct {
	IDPrefix string
	Roots    []string // sessions launched in, under or above one of these
}

// AdmitsID reports whether a session's id is in scope.
func (s Scope) AdmitsID(id string) bool { return strings.HasPrefix(id, s.IDPrefix) }

// AdmitsDir reports whether a session's launch folder is in scope.
func (s Scope) AdmitsDir(dir string) bool {
	dir = CleanPath(dir)
	return len(s.Roots) == 0 || slices.ContainsFunc(s.Roots, func(root string) bool {
		root = CleanPath(root)
		_, below := Under(root, dir)
		_, above := Under(dir, root)
		return below || above
	})
}

// CleanPath gives a path from any system one spelling: forward slashes, and a
// capital drive letter. Recorded paths need not be this machine's.
func CleanPath(recorded string) string {
	if recorded == "" {
		return ""
	}
	recorded = strings.TrimPrefix(recorded, `\\?\`)
	switch {
	case hasDrive(recorded):
		return strings.ToUpper(recorded[:2]) + path.Clean("/"+strings.ReplaceAll(recorded[2:], `\`, "/"))
	case strings.HasPrefix(recorded, `\\`), strings.HasPrefix(recorded, "//"):
		return "/" + path.Clean(strings.ReplaceAll(recorded, `\`, "/"))
	}
	return path.Clean(recorded)
}

// JoinPath resolves a recorded path against the clean folder dir.
func JoinPath(dir, recorded string) string {
	if isWindows(dir) {
		if strings.HasPrefix(recorded, `\\`) {
			return CleanPath(recorded)
		}
		recorded = strings.ReplaceAll(recorded, `\`, "/")
	}
	if dir == "" || hasDrive(recorded) || strings.HasPrefix(recorded, "/") || strings.HasPrefix(recorded, `\\`) {
		return CleanPath(recorded)
	}
	return CleanPath(strings.TrimSuffix(dir, "/") + "/" + recorded)
}

// Under returns file relative to dir, "." if they are the same. Both must be clean.
func Under(dir, file string) (rel string, ok bool) {
	trimmed := strings.TrimSuffix(dir, "/")
	if dir == "" || len(file) < len(trimmed) {
		return "", false
	}
	head, rest := file[:len(trimmed)], file[len(trimmed):]
	if head != trimmed && (!isWindows(dir) || !strings.EqualFold(head, trimmed)) {
		return "", false
	}
	if rest == "" || rest == "/" {
		return ".", file != ""
	}
	return strings.CutPrefix(rest, "/")
}

func isWindows(clean string) bool { return hasDrive(clean) || strings.HasPrefix(clean, "//") }

func hasDrive(recorded string) bool {
	return len(recorded) >= 3 && recorded[1] == ':' && (recorded[2] == '/' || recorded[2] == '\\')
}
