package compact

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"mcp-recover/internal/files"
)

const (
	stateFolder = ".claude/state"
	prefix      = "compact-counter-"
	// Shared is the session of a hook that was not told its own.
	Shared = "default"
)

// Counter is one session's counter. Session is one that ValidSession accepts, or "" for Shared.
type Counter struct{ Root, Session string }

// ValidSession reports whether id is safe as part of a counter's file name.
func ValidSession(id string) bool { return files.IsPlainName(id) }

// stored is the counter file. The original scripts ignore window.
type stored struct {
	Count     int `json:"count"`
	Threshold int `json:"threshold"`
	Interval  int `json:"interval"`
	Window    int `json:"window,omitempty"`
}

// resetMark holds, as of the last reset, the counts that a reset cannot delete.
type resetMark struct {
	TranscriptEdits int `json:"transcript_edits"`
	SharedCount     int `json:"shared_count"`
}

func (c Counter) path() string {
	return filepath.Join(stateFolder, prefix+cmp.Or(c.Session, Shared)+".json")
}

func (c Counter) resetMarkPath() string { return strings.TrimSuffix(c.path(), ".json") + ".reset" }

func (c Counter) shared() Counter { return Counter{c.Root, Shared} }

// load reports whether the file is there, and what is wrong with it.
func load[T any](root, path string) (value T, exists bool, err error) {
	file, err := files.Read(root, path)
	if errors.Is(err, fs.ErrNotExist) {
		return value, false, nil
	}
	if err == nil {
		err = files.DecodeJSON(file.Text, &value)
	}
	if err != nil {
		var none T
		return none, true, fmt.Errorf("%s: %s", filepath.ToSlash(path), files.Reason(err))
	}
	return value, true, nil
}

// Reading is a count and where it came from.
type Reading struct {
	Count  int
	File   string // relative to the root; "" if the count is the transcript's
	Window int    // the context window that the hook was told, or 0
}

// Read takes the session's own file, else the shared one, else the edits in
// the transcript. An unreadable file counts as 0 and is also returned as the error.
func (c Counter) Read(transcriptEdits int) (Reading, error) {
	own, exists, err := load[stored](c.Root, c.path())
	if exists {
		return Reading{max(own.Count, 0), filepath.ToSlash(c.path()), own.Window}, err
	}
	reset, _, _ := load[resetMark](c.Root, c.resetMarkPath())
	shared, exists, err := load[stored](c.Root, c.shared().path())
	if exists {
		return Reading{Count: since(reset.SharedCount, shared.Count), File: filepath.ToSlash(c.shared().path())}, err
	}
	return Reading{Count: since(reset.TranscriptEdits, transcriptEdits)}, nil
}

// since takes a count below its baseline to have started again.
func since(baseline, count int) int {
	if count < baseline {
		return max(count, 0)
	}
	return max(count-baseline, 0)
}

// Add counts one edit and returns the new count. Parallel calls lose nothing.
func (c Counter) Add(schedule Schedule, window int) (count int, err error) {
	err = c.locked(func() error {
		before, _, _ := load[stored](c.Root, c.path())
		count = max(before.Count, 0) + 1
		return c.write(c.path(), stored{count, schedule.Threshold, schedule.Interval, cmp.Or(window, before.Window)})
	})
	return count, err
}

// Reset deletes the file that Read uses, and marks what Read would fall back on, so that it gives 0.
func (c Counter) Reset(transcriptEdits int) error {
	before, _ := c.Read(transcriptEdits)
	if before.File == "" && before.Count == 0 {
		return nil
	}
	return c.locked(func() error {
		if before.File != "" {
			if err := files.Remove(c.Root, before.File); err != nil {
				return err
			}
		}
		shared, _, _ := load[stored](c.Root, c.shared().path())
		if reset := (resetMark{transcriptEdits, shared.Count}); reset != (resetMark{}) {
			return c.write(c.resetMarkPath(), reset)
		}
		return files.Remove(c.Root, c.resetMarkPath())
	})
}

// Remove deletes the session's own files.
func (c Counter) Remove() error {
	return errors.Join(files.Remove(c.Root, c.path()), files.Remove(c.Root, c.resetMarkPath()))
}

// Others lists the other sessions that have a counter here.
func (c Counter) Others() []string {
	entries, _ := files.ReadDir(c.Root, stateFolder)
	var sessions []string
	for _, entry := range entries {
		rest, isCounter := strings.CutPrefix(entry.Name(), prefix)
		if session, isJSON := strings.CutSuffix(rest, ".json"); isCounter && isJSON && session != cmp.Or(c.Session, Shared) {
			sessions = append(sessions, session)
		}
	}
	return sessions
}

func (c Counter) write(path string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return files.WriteUnsynced(c.Root, path, append(data, '\n'))
}
