package tools

import (
	"fmt"
	"testing"

	"mcp-recover/schemas"
)

func TestCompactStatsWithoutAHook(t *testing.T) {
	d := newDesk(t)
	d.record("Chart the tides")
	for _, step := range []struct {
		action schemas.CompactAction
		count  int
	}{{"", 1}, {"stats", 1}, {"reset", 0}, {"", 0}} {
		got, err := CompactStats.Call(t.Context(), d.Service, schemas.CompactArgs{Action: step.action, SessionID: "s1"})
		d.w.Must(err)
		if got.Count != step.count || got.CountedFrom != "transcript" || got.Context.Tokens != 130000 || got.Recommendation != schemas.NotYet {
			t.Errorf("%s: %+v", step.action, got)
		}
	}
}

func TestTheHooksWindowCountsUnlessTheContextHasOutgrownIt(t *testing.T) {
	for window, want := range map[int]schemas.Timing{200_000: schemas.CompactNow, 1_000_000: schemas.NotYet, 100_000: schemas.NotYet} {
		d := newDesk(t)
		d.record("Chart the tides") // 130,000 tokens
		d.put(".claude/state/compact-counter-s1.json", fmt.Sprintf(`{"count":1,"window":%d}`, window))
		got, err := CompactStats.Call(t.Context(), d.Service, schemas.CompactArgs{SessionID: "s1"})
		d.w.Must(err)
		wantSame(t, fmt.Sprint("the advice for ", window), got.Recommendation, want)
	}
}
