//go:build !linux

package liveness

import (
	"errors"
	"os"

	"mcp-recover/evidence/history"
)

func listProcesses() ([]history.Process, error) { return portableProcesses() }

func (system) Domain() string { return "" }

// Locked cannot test a lock here without taking it, which could make a starting client fail.
func (system) Locked(path string) (bool, error) {
	if _, err := os.Stat(path); err != nil {
		return false, err
	}
	return false, errors.ErrUnsupported
}

func listOpenFiles([]history.Process) ([]openFile, string) {
	return nil, "open files (this system does not show them)"
}
