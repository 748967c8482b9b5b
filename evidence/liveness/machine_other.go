//go:build !linux && !darwin

package liveness

import (
	"errors"
	"os"
)

// Locked cannot test a lock here without taking it, which could make a starting client fail.
func (system) Locked(path string) (bool, error) {
	if _, err := os.Stat(path); err != nil {
		return false, err
	}
	return false, errors.ErrUnsupported
}
