// Package host carries what the process knows about the machine, so that
// nothing outside cmd reads the environment or the clock.
package host

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"mcp-recover/internal/files"
)

// Env is the process's surroundings. Its zero value is an empty environment
// with the system clock.
type Env struct {
	Home  string
	Dir   string
	Vars  []string // KEY=value, as from os.Environ
	PID   int
	Clock func() time.Time
}

// Get returns the last value given for a variable, or "".
func (e Env) Get(name string) string {
	for _, entry := range slices.Backward(e.Vars) {
		key, value, _ := strings.Cut(entry, "=")
		if key == name || runtime.GOOS == "windows" && strings.EqualFold(key, name) {
			return value
		}
	}
	return ""
}

// Now returns the current time.
func (e Env) Now() time.Time {
	if e.Clock == nil {
		return time.Now()
	}
	return e.Clock()
}

// Absolute takes ~ for the home folder, and starts a relative path at the working directory.
func (e Env) Absolute(path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		return filepath.Join(e.Home, path[1:])
	}
	return filepath.Clean(files.Absolute(e.Dir, path))
}

// Program finds an executable on PATH. Relative entries are passed over: they
// would let a workspace supply the program.
func (e Env) Program(name string) (string, bool) {
	suffixes := []string{""}
	if runtime.GOOS == "windows" {
		suffixes = []string{".exe", ".cmd", ".bat"}
	}
	for _, dir := range filepath.SplitList(e.Get("PATH")) {
		if !filepath.IsAbs(dir) {
			continue
		}
		for _, suffix := range suffixes {
			path := filepath.Join(dir, name+suffix)
			info, err := os.Stat(path)
			if err == nil && info.Mode().IsRegular() && (suffix != "" || info.Mode()&0o111 != 0) {
				return path, true
			}
		}
	}
	return "", false
}
