//go:build !unix

package files

import (
	"io/fs"
	"os"
)

// keepOwner does nothing where a new file takes its rights from its folder.
func keepOwner(*os.File, fs.FileInfo) {}

func giveToFolderOwner(*os.Root, string) {}

// ActsForOwner is false where a new file takes its rights from its folder.
func ActsForOwner(string) bool { return false }
