package recovery

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"mcp-recover/evidence/trajectory"
)

// markStale adds what only file times show: a write after a check that no edit on record explains.
func (t *thread) markStale(times ...map[string]time.Time) {
	if t.moved {
		return // a copy's file times are those of the copying
	}
	for i, check := range t.trail.Checks {
		ended := cmp.Or(check.Ended, t.lastActivity()).Add(clockSlack)
		var newer []string
		for _, modified := range times {
			for _, file := range slices.Sorted(maps.Keys(modified)) {
				if modified[file].After(ended) {
					newer = append(newer, file)
				}
			}
		}
		if check.StaleBecause == "" && len(newer) > 0 {
			t.trail.Checks[i].StaleBecause = "changed on disk after it: " + trajectory.Listed(newer)
		}
	}
}
