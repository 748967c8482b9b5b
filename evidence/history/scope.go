package history

import (
	"slices"
	"strings"
	"sync"
	"time"

	"mcp-recover/internal/files"
)

// Scope narrows one search. Its zero value admits every session.
type Scope struct {
	IDPrefix string
	Roots    []string  // sessions launched in, under or above one of these; links in them are already resolved
	Since    time.Time // sessions last written before it may be left out
	// Folders, if it is set, judges launch folders in place of Roots.
	Folders func(dir string) bool
}

// AdmitsID reports whether a session's id is in scope.
func (s Scope) AdmitsID(id string) bool { return strings.HasPrefix(id, s.IDPrefix) }

// AdmitsDir reports whether a session's launch folder is in scope, under any spelling or through a link.
func (s Scope) AdmitsDir(dir string) bool {
	if s.Folders != nil {
		return s.Folders(dir)
	}
	return len(s.Roots) == 0 || s.touches(dir) || s.touches(files.ResolveRecorded(dir))
}

// Remembering returns the same scope for one search among thousands of sessions,
// which share a few folders. It looks at each folder on the disk only once.
func (s Scope) Remembering() Scope {
	var verdicts sync.Map
	plain := s
	s.Folders = func(dir string) bool {
		verdict, isKnown := verdicts.Load(dir)
		if !isKnown {
			verdict, _ = verdicts.LoadOrStore(dir, plain.AdmitsDir(dir))
		}
		return verdict == true
	}
	return s
}

func (s Scope) touches(dir string) bool {
	return slices.ContainsFunc(s.Roots, func(root string) bool {
		_, below := files.Under(root, dir)
		_, above := files.Under(dir, root)
		return below || above
	})
}
