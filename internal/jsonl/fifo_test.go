//go:build unix

package jsonl

import (
	"path/filepath"
	"syscall"
	"testing"

	"mcp-recover/internal/files"
)

func TestAFIFODoesNotBlock(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Skip(err)
	}
	if _, _, err := scanWith(t, transcriptLimits, path); err == nil || files.Reason(err) != "not a regular file" {
		t.Errorf("err = %v", err)
	}
	if _, err := Start(path, 10); err == nil {
		t.Error("Start opened it")
	}
	if _, err := OpenEdges(path, 10); err == nil {
		t.Error("OpenEdges opened it")
	}
}
