package compact

import (
	"fmt"
	"strconv"
	"strings"

	"mcp-recover/evidence/host"
)

// Schedule says at which counts a compaction is suggested.
type Schedule struct{ Threshold, Interval int }

// ScheduleFrom reads the harness's variables. An invalid one gives the default and a warning.
func ScheduleFrom(env host.Env) (schedule Schedule, warnings []string) {
	read := func(name string, fallback int) int {
		text := strings.TrimSpace(env.Get(name))
		value, err := strconv.ParseInt(text, 10, 32)
		if err == nil && value > 0 {
			return int(value)
		}
		if text != "" {
			warnings = append(warnings, fmt.Sprintf("%s is not a whole number above 0; using %d", name, fallback))
		}
		return fallback
	}
	schedule = Schedule{read("HARNESS_COMPACT_THRESHOLD", 50), read("HARNESS_COMPACT_INTERVAL", 25)}
	return schedule, warnings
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
