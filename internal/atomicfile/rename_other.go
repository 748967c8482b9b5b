//go:build !windows

package atomicfile

import "os"

func rename(tree *os.Root, from, to string) error { return tree.Rename(from, to) }
