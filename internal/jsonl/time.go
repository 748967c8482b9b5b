package jsonl

import "time"

// Time returns an RFC 3339 string as a time.
func (v Value) Time() time.Time {
	var at time.Time
	if word := v.Word(); len(word) == 0 || at.UnmarshalText(word) != nil {
		return time.Time{}
	}
	return at
}

// Clock reads a run of timestamps as Value.Time does, but faster: most share
// their minute with the one before, and then only the seconds are parsed.
type Clock struct {
	minute string // as written, such as "2026-01-31T09:30:"
	start  time.Time
}

// Read returns the time in v.
func (c *Clock) Read(v Value) time.Time {
	const minuteLen = len("2006-01-02T15:04:")
	word := v.Word()
	if len(word) != minuteLen+len("05.000Z") || word[minuteLen+2] != '.' || word[len(word)-1] != 'Z' {
		return v.Time()
	}
	var millis time.Duration
	for _, at := range [...]int{0, 1, 3, 4, 5} {
		digit := word[minuteLen+at] - '0'
		if digit > 9 {
			return v.Time()
		}
		millis = millis*10 + time.Duration(digit)
	}
	if string(word[:minuteLen]) == c.minute && millis < 60_000 {
		return c.start.Add(millis * time.Millisecond)
	}
	at := v.Time()
	if !at.IsZero() {
		c.minute = string(word[:minuteLen])
		c.start = at.Add(-millis * time.Millisecond)
	}
	return at
}
