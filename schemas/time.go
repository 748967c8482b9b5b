package schemas

import "time"

// Timestamp formats a time as results give it: RFC 3339 in UTC, or "" if unknown.
func Timestamp(at time.Time) string {
	if at.IsZero() {
		return ""
	}
	return at.UTC().Format(time.RFC3339)
}
