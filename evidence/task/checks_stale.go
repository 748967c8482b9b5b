package task

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"mcp-recover/evidence/timeline"
)

// ClockSlack covers the gap between a write and the record of it, and coarse file times.
const ClockSlack = 3 * time.Second

// Changes is everything that can make a result stale.
type Changes struct {
	// Files are the thread's files inside the workspace, in the order of their last edit.
	Files []timeline.File
	// OnDisk holds when those, other dirty files, and files that a commit brought were last written or removed.
	OnDisk map[string]time.Time
}

// Staleness names the files that changed after a run, the latest first.
type Staleness struct {
	Edited []string // by the thread
	OnDisk []string // by their time alone, if the thread edited none
}

// Any reports whether the run's result may no longer hold.
func (s Staleness) Any() bool { return len(s.Edited)+len(s.OnDisk) > 0 }

// EditedAfter lists the files that the thread edited after a moment, the latest first.
func (c Changes) EditedAfter(moment timeline.Moment) []string {
	var names []string
	for _, file := range slices.Backward(c.Files) {
		if !file.Incidental && file.Last.After(moment) {
			names = append(names, file.Path)
		}
	}
	return names
}

func (c Changes) since(run *timeline.Run, t *timeline.Timeline) Staleness {
	stale := Staleness{Edited: c.EditedAfter(run.Call.At)}
	ended := cmp.Or(run.Call.Ended.Time, t.LastActivity)
	if len(stale.Edited) > 0 || ended.IsZero() {
		return stale
	}
	for _, file := range slices.Sorted(maps.Keys(c.OnDisk)) {
		at := c.OnDisk[file]
		writer := t.WriterAt(at)
		byLaterCommand := at.After(ended) && writer != nil && writer.At.After(run.Call.At)
		if byLaterCommand || at.After(ended.Add(ClockSlack)) {
			stale.OnDisk = append(stale.OnDisk, file)
		}
	}
	return stale
}
