package history

import (
	"slices"
	"strings"
	"sync"
	"time"

	"mcp-recover/internal/files"
)

// Scope narrows one search; give the next a new slice of Roots. Its zero value admits every session.
type Scope struct {
	IDPrefix string
	Roots    []string  // sessions launched in, under or above one of these; links in them are already resolved
	Since    time.Time // sessions last written before it may be left out
	// Folders, if it is set, takes the place of Roots.
	Folders func(dir string) bool
}

// AdmitsID reports whether a session's id is in scope.
func (s Scope) AdmitsID(id string) bool { return strings.HasPrefix(id, s.IDPrefix) }

// AdmitsDir reports whether a session's launch folder is in scope, under any spelling or through a link.
func (s Scope) AdmitsDir(dir string) bool {
	if s.Folders != nil {
		return s.Folders(dir)
	}
	return len(s.Roots) == 0 || judgedFolders.admits(s, dir)
}

func (s Scope) touches(dir string) bool {
	return slices.ContainsFunc(s.Roots, func(root string) bool {
		_, below := files.Under(root, dir)
		_, above := files.Under(dir, root)
		return below || above
	})
}

// folderCache spares the disk a look for each of thousands of sessions,
// which share a few folders. It forgets them when the next search begins.
type folderCache struct {
	mu       sync.Mutex
	search   *string // the address of its first root, which all copies of one Scope share
	admitted map[string]bool
}

var judgedFolders folderCache

func (c *folderCache) admits(scope Scope, dir string) bool {
	c.mu.Lock()
	if c.search != &scope.Roots[0] {
		c.search = &scope.Roots[0]
		c.admitted = map[string]bool{}
	}
	admitted := c.admitted
	admits, known := admitted[dir]
	c.mu.Unlock()
	if known {
		return admits
	}
	admits = scope.touches(dir) || scope.touches(files.ResolveRecorded(dir))
	c.mu.Lock()
	defer c.mu.Unlock()
	admitted[dir] = admits
	return admits
}
