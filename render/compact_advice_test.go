package render

import (
	"strings"
	"testing"

	"mcp-recover/evidence/project/compact"
	"mcp-recover/schemas"
)

func TestCompactingAdvice(t *testing.T) {
	type stats = schemas.CompactStats
	for _, c := range []struct {
		stats  stats
		moment compact.Moment
		want   schemas.Timing
		reason string
	}{
		{stats{Count: 3}, compact.Moment{AtBoundary: true}, schemas.NotYet, "below the threshold"},
		{stats{Count: 50, WIPCount: 1}, compact.Moment{Tokens: 30, Window: 100, AtBoundary: true}, schemas.CompactNow, "boundary"},
		{stats{Count: 50}, compact.Moment{Tokens: 4, Window: 100, AtBoundary: true}, schemas.NotYet, "4% full, too little"},
		{stats{Count: 50}, compact.Moment{Tokens: 9000}, schemas.NotYet, "too little"},
		{stats{Count: 50}, compact.Moment{}, schemas.NotYet, "size is unknown"},
		{stats{Count: 50}, compact.Moment{Window: 200_000}, schemas.NotYet, "size is unknown"},
		{stats{Count: 50}, compact.Moment{Tokens: 60_000}, schemas.NotYet, "if your client shows"},
		{stats{Count: 50}, compact.Moment{Tokens: 150_000}, schemas.CompactNow, "window is unknown"},
		{stats{}, compact.Moment{Tokens: 600_000}, schemas.CompactNow, "window is unknown"},
		{stats{}, compact.Moment{Tokens: 50, Window: 100}, schemas.CompactNow, "50% full"},
		{stats{Count: 50, WIPCount: 1}, compact.Moment{}, schemas.Wait, "cc:WIP"},
		{stats{Count: 50}, compact.Moment{FailingCheck: "go test"}, schemas.Wait, "go test"},
		{stats{Count: 50}, compact.Moment{OpenStep: "Plot"}, schemas.Wait, "Plot"},
		{stats{}, compact.Moment{Tokens: 90, Window: 100, FailingCheck: "go test"}, schemas.CompactNow, "90% full"},
		{stats{}, compact.Moment{Hold: compact.LoopRuns, Tokens: 90, Window: 100}, schemas.Wait, "loop is running"},
		{stats{}, compact.Moment{Tokens: 150_000}, schemas.NotYet, "150000 tokens (the size of its window is unknown)"},
		{stats{}, compact.Moment{Tokens: 150_000, Window: 1_000_000}, schemas.NotYet, "15% full"},
		{stats{Count: 80}, compact.Moment{Tokens: 9000, Compacted: true}, schemas.NotYet, "since the last compaction"},
		{stats{UsageLimit: &schemas.UsageLimit{Percent: 93}}, compact.Moment{}, schemas.NotYet, "93% of the usage limit"},
	} {
		got := &c.stats
		got.Threshold = 50
		c.moment.CompactStats = got
		AdviseOnCompacting(c.moment)
		if got.Recommendation != c.want || !strings.Contains(strings.Join(got.Reasons, ";"), c.reason) || got.Recommendation == schemas.CompactNow && got.Preserve == nil {
			t.Errorf("%+v: %+v", c.moment, got)
		}
	}
}
