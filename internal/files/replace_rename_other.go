//go:build !windows

package files

import "os"

func rename(tree *os.Root, from, to string) error { return tree.Rename(from, to) }
