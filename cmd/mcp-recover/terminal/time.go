package terminal

import (
	"cmp"
	"fmt"
	"time"

	"mcp-recover/render"
)

const day = 24 * time.Hour

// units are tried in order: each is used from a length of time on.
var units = []struct {
	from, length time.Duration
	short, long  string
}{
	{730 * day, 365 * day, "y", "year"},
	{60 * day, 30 * day, "mo", "month"},
	{2 * day, day, "d", "day"},
	{time.Hour, time.Hour, "h", "hour"},
	{time.Minute, time.Minute, "m", "minute"},
}

// span words a length of time as "3h" and as "3 hours". Both are "" for less than a minute.
func span(length time.Duration) (short, long string) {
	for _, unit := range units {
		if length >= unit.from {
			count := int(length.Round(unit.length) / unit.length)
			return fmt.Sprintf("%d%s", count, unit.short), render.Count(count, unit.long)
		}
	}
	return "", ""
}

// age says how long ago a result's timestamp is, for a column: "3h".
func (v View) age(timestamp string) string {
	at, err := time.Parse(time.RFC3339, timestamp)
	if err != nil {
		return "?"
	}
	short, _ := span(v.Now.Sub(at))
	return cmp.Or(short, "now")
}

// whenStamped words a result's timestamp as "3 hours ago" or "in 3 hours", or is "" if there is none.
func (v View) whenStamped(timestamp string) string {
	at, err := time.Parse(time.RFC3339, timestamp)
	if err != nil {
		return ""
	}
	return v.when(at)
}

func (v View) when(at time.Time) string {
	_, long := span(v.Now.Sub(at).Abs())
	switch {
	case at.After(v.Now):
		return "in " + cmp.Or(long, "less than a minute")
	case long == "":
		return "just now"
	}
	return long + " ago"
}

// Clock words a time to come as a clock on the wall would show it: "15:04", "Mon 15:04", or with its date where the weekday would mislead.
func (v View) Clock(at time.Time) string {
	switch at = at.In(v.Now.Location()); {
	case at.Sub(v.Now) > 6*day:
		return at.Format("2 Jan 15:04")
	case at.YearDay() != v.Now.YearDay():
		return at.Format("Mon 15:04")
	}
	return at.Format("15:04")
}

// timer words the time that is left as "1:02:03", or as "45 s".
func timer(left time.Duration) string {
	seconds := int(max(left, 0).Round(time.Second).Seconds())
	if seconds < 60 {
		return fmt.Sprintf("%d s", seconds)
	}
	return fmt.Sprintf("%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
}
