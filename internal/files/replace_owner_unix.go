//go:build unix

package files

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner gives draft the old file's owner and group. Only root may give a
// file away, so anyone else keeps just the group, if they belong to it.
func keepOwner(draft *os.File, old fs.FileInfo) {
	stat, ok := old.Sys().(*syscall.Stat_t)
	if ok && draft.Chown(int(stat.Uid), int(stat.Gid)) != nil {
		_ = draft.Chown(-1, int(stat.Gid))
	}
}
