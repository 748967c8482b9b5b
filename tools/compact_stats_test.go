package tools

import (
	"testing"

	"mcp-recover/evidence/history"
	"mcp-recover/schemas"
)

func TestCompactStatsWithoutAHook(t *testing.T) {
	d := newDesk(t)
	d.record("Chart the tides")
	for _, step := range []struct {
		action schemas.CompactAction
		count  int
	}{{"", 1}, {"stats", 1}, {"reset", 0}, {"", 0}} {
		got, err := d.CompactStats(t.Context(), history.Caller{}, schemas.CompactArgs{Action: step.action, SessionID: "s1"})
		d.w.Must(err)
		if got.Count != step.count || got.CountedFrom != "transcript" || got.Context.Tokens != 130000 || got.Recommendation != schemas.CompactNow {
			t.Errorf("%s: %+v", step.action, got)
		}
	}
}
