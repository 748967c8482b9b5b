//go:build !linux

package liveness

import "mcp-recover/evidence/history"

func (system) Domain() string { return "" }

func listOpenFiles([]history.Process) ([]openFile, string) {
	return nil, "open files (this system does not show them)"
}

func findListeners([]openFile) map[int]bool { return nil }
