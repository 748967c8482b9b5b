package main

import (
	"testing"
	"time"

	"mcp-recover/cmd/mcp-recover/terminal"
	"mcp-recover/schemas"
)

func TestAClientIsOutOfQuotaUntilItsLimitResets(t *testing.T) {
	v := terminal.View{Now: time.Date(2026, 3, 20, 12, 0, 0, 0, time.UTC)}
	for _, c := range []struct {
		kind                  schemas.Cause
		stopped, resets, want string
	}{
		{schemas.CauseUsageLimit, "2026-03-20T11:00:00Z", "2026-03-20T15:00:00Z", "is out of quota, which resets in 3 hours"},
		{schemas.CauseUsageLimit, "2026-03-20T06:00:00Z", "2026-03-20T11:00:00Z", ""},
		{schemas.CauseUsageLimit, "2026-03-19T11:00:00Z", "", "may still be out of quota"},
		{schemas.CauseUsageLimit, "2026-03-01T11:00:00Z", "", ""},
		{schemas.CauseAbrupt, "2026-03-20T11:00:00Z", "", ""},
	} {
		r := &schemas.Recovery{
			Source:  &schemas.Source{LastActivityAt: c.stopped},
			Present: &schemas.Present{Interruption: schemas.Interruption{Kind: c.kind, ResetsAt: c.resets}},
		}
		if got := quotaOf(v, r); got != c.want {
			t.Errorf("%+v gave %q", c, got)
		}
	}
}
