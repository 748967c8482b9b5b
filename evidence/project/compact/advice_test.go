package compact

import (
	"strings"
	"testing"

	"mcp-recover/schemas"
)

func TestAdvise(t *testing.T) {
	for _, c := range []struct {
		moment Moment
		want   schemas.Timing
		reason string
	}{
		{Moment{Count: 3, AtBoundary: true}, schemas.NotYet, "below the threshold"},
		{Moment{Count: 50, Tokens: 30, Window: 100, AtBoundary: true, WIPCount: 1}, schemas.CompactNow, "boundary"},
		{Moment{Count: 50, Tokens: 4, Window: 100, AtBoundary: true}, schemas.NotYet, "4% full, too little"},
		{Moment{Count: 50, Tokens: 9000}, schemas.NotYet, "too little"},
		{Moment{Count: 50}, schemas.NotYet, "size is unknown"},
		{Moment{Count: 50, Window: 200_000}, schemas.NotYet, "size is unknown"},
		{Moment{Count: 50, Tokens: 60_000}, schemas.NotYet, "if your client shows"},
		{Moment{Count: 50, Tokens: 150_000}, schemas.CompactNow, "window is unknown"},
		{Moment{Tokens: 600_000}, schemas.CompactNow, "window is unknown"},
		{Moment{Tokens: 50, Window: 100}, schemas.CompactNow, "50% full"},
		{Moment{Count: 50, WIPCount: 1}, schemas.Wait, "cc:WIP"},
		{Moment{Count: 50, FailingCheck: "go test"}, schemas.Wait, "go test"},
		{Moment{Count: 50, OpenStep: "Plot"}, schemas.Wait, "Plot"},
		{Moment{Tokens: 90, Window: 100, FailingCheck: "go test"}, schemas.CompactNow, "90% full"},
		{Moment{Tokens: 90, Window: 100, Suppressed: "a loop"}, schemas.Wait, "a loop"},
		{Moment{Tokens: 150_000}, schemas.NotYet, "150000 tokens (the size of its window is unknown)"},
		{Moment{Tokens: 150_000, Window: 1_000_000}, schemas.NotYet, "15% full"},
		{Moment{Count: 80, Tokens: 9000, Compacted: true}, schemas.NotYet, "since the last compaction"},
		{Moment{LimitPercent: 93}, schemas.NotYet, "93% of the usage limit"},
	} {
		c.moment.Threshold = 50
		got := Advise(c.moment)
		if got.Timing != c.want || !strings.Contains(strings.Join(got.Reasons, ";"), c.reason) || got.Timing == schemas.CompactNow && got.Preserve == nil {
			t.Errorf("%+v: %+v", c.moment, got)
		}
	}
}
