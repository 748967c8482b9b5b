package compact

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"

	"mcp-recover/evidence/git"
	"mcp-recover/evidence/host"
	"mcp-recover/internal/files"
)

const (
	stateFolder = ".claude/state"
	prefix      = "compact-counter-"
	// Shared is the session of a hook that was not told its own.
	Shared     = "default"
	sharedPath = stateFolder + "/" + prefix + Shared + ".json"
	// ignoreRules hide the counters, and a write that was cut short.
	ignoreRules = prefix + "*\n.mcp-recover-*.tmp\n"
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
	return stateFolder + "/" + prefix + cmp.Or(c.Session, Shared) + ".json"
}

func (c Counter) resetMarkPath() string { return strings.TrimSuffix(c.path(), ".json") + ".reset" }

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
		return none, true, fmt.Errorf("%s: %s", path, files.Reason(err))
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
		return Reading{max(own.Count, 0), c.path(), own.Window}, err
	}
	reset, _, _ := load[resetMark](c.Root, c.resetMarkPath())
	shared, exists, err := load[stored](c.Root, sharedPath)
	if exists {
		return Reading{Count: since(reset.SharedCount, shared.Count), File: sharedPath}, err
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
	unlock, err := c.lock()
	if err != nil {
		return 0, err
	}
	defer unlock()
	before, _, _ := load[stored](c.Root, c.path())
	count = max(before.Count, 0) + 1
	return count, c.write(c.path(), stored{count, schedule.Threshold, schedule.Interval, cmp.Or(window, before.Window)})
}

// Reset deletes the file that Read uses, and marks what Read would fall back on, so that it gives 0.
func (c Counter) Reset(transcriptEdits int) error {
	before, _ := c.Read(transcriptEdits)
	if before.File == "" && before.Count == 0 {
		return nil
	}
	unlock, err := c.lock()
	if err != nil {
		return err
	}
	defer unlock()
	if before.File != "" {
		if err := files.Remove(c.Root, before.File); err != nil {
			return err
		}
	}
	shared, _, _ := load[stored](c.Root, sharedPath)
	if reset := (resetMark{transcriptEdits, shared.Count}); reset != (resetMark{}) {
		return c.write(c.resetMarkPath(), reset)
	}
	return files.Remove(c.Root, c.resetMarkPath())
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

// lock is on the state folder, since a counter's file is replaced at each write.
// It makes the folder, and keeps the counters out of `git status`.
func (c Counter) lock() (unlock func(), err error) {
	ignorePath := filepath.Join(stateFolder, ".gitignore")
	ignore, err := files.Read(c.Root, ignorePath)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err := files.WriteUnsynced(c.Root, ignorePath, []byte("/.gitignore\n"+ignoreRules))
		// On Windows the write can lose to a parallel hook's, which serves as well.
		if _, readErr := files.Read(c.Root, ignorePath); err != nil && readErr != nil {
			return nil, err
		}
	case !errors.Is(err, files.ErrOutside) && !strings.Contains(ignore.Text, ignoreRules):
		c.excludeLocally()
	}
	folder, err := files.Confine(c.Root, stateFolder)
	if err != nil {
		return nil, err
	}
	return files.Lock(folder)
}

// excludeLocally serves a folder whose .gitignore is the user's: changing that
// would itself show in `git status`. Counting goes on if it fails.
func (c Counter) excludeLocally() {
	gitDir := git.Open(host.Env{}, host.Workspace{Root: c.Root, InGit: true}).CommonDir()
	const rule = "/" + stateFolder + "/" + prefix + "*\n"
	exclude, _, err := files.ReadBytes(gitDir, "info/exclude")
	_, isGitDir := files.Find(gitDir, "HEAD")
	if !isGitDir || err != nil && !errors.Is(err, fs.ErrNotExist) || bytes.Contains(exclude, []byte(rule)) {
		return
	}
	if len(exclude) > 0 && !bytes.HasSuffix(exclude, []byte("\n")) {
		exclude = append(exclude, '\n')
	}
	_ = files.Write(gitDir, "info/exclude", append(exclude, rule...))
}

// Schedule says at which counts a compaction is suggested.
type Schedule struct{ Threshold, Interval int }

// ScheduleFrom reads the harness's variables. An invalid one gives the default and a remark.
func ScheduleFrom(env host.Env, remarks *host.Remarks) Schedule {
	read := func(name string, fallback int) int {
		text := strings.TrimSpace(env.Get(name))
		value, err := strconv.ParseInt(text, 10, 32)
		if err == nil && value > 0 {
			return int(value)
		}
		remarks.AddIf(text != "", host.Remark{Kind: host.BadVariable, Found: name, Count: fallback})
		return fallback
	}
	return Schedule{read("HARNESS_COMPACT_THRESHOLD", 50), read("HARNESS_COMPACT_INTERVAL", 25)}
}

// Due reports whether reaching count calls for a reminder.
func (s Schedule) Due(count int) bool {
	return count >= s.Threshold && (count-s.Threshold)%s.Interval == 0
}

// Next returns the first count above this one that is due.
func (s Schedule) Next(count int) int {
	if count < s.Threshold {
		return s.Threshold
	}
	return s.Threshold + ((count-s.Threshold)/s.Interval+1)*s.Interval
}
