package decide

import (
	"testing"
	"time"

	"mcp-recover/schemas"
)

func TestTheLikeliestThreadIsChosen(t *testing.T) {
	now := time.Unix(1e9, 0)
	thread := func(ago time.Duration, cause schemas.Cause, changes ...func(*Profile)) *Profile {
		p := &Profile{Cause: cause, Finished: cause == schemas.CauseNone, UsedTools: true, RealWork: true, HasRequest: true, RanChecks: true, LastActive: now.Add(-ago)}
		for _, change := range changes {
			change(p)
		}
		return p
	}
	const ended, limited, hour = schemas.CauseNone, schemas.CauseUsageLimit, time.Hour
	greeting := func(p *Profile) { p.UsedTools, p.RealWork, p.HasRequest = false, false, false }
	scripted := func(p *Profile) { p.Unattended = true }
	matching := func(p *Profile) { p.Match = 1 }
	for name, test := range map[string]struct {
		threads   []*Profile
		anchoring Anchoring
		first     int
		reason    Reason
		tied      bool
	}{
		"a later greeting":       {threads: []*Profile{thread(0, ended, greeting), thread(hour, limited)}, first: 1, reason: NoRival},
		"last week's Ctrl-C":     {threads: []*Profile{thread(0, ended), thread(170*hour, schemas.CauseUserInterrupt)}, reason: NoRival},
		"a later scripted call":  {threads: []*Profile{thread(0, limited, scripted), thread(hour, limited)}, first: 1, reason: NoRival},
		"two alike":              {threads: []*Profile{thread(0, limited), thread(time.Minute, limited)}, reason: HasRival, tied: true},
		"an old one, by a query": {threads: []*Profile{thread(0, limited), thread(900*hour, ended, matching)}, anchoring: Anchoring{HasQuery: true}, first: 1, reason: NoRival},
		"a query that misses":    {threads: []*Profile{thread(0, limited)}, anchoring: Anchoring{HasQuery: true}, reason: QueryMissed},
		"one that is named":      {threads: []*Profile{thread(0, ended, greeting)}, anchoring: Anchoring{Named: true}, reason: Named},
		"the caller's is newer":  {threads: []*Profile{thread(hour, limited)}, anchoring: Anchoring{OwnCutAt: now}, reason: OwnIsNewer},
	} {
		if got := Choose(test.threads, test.anchoring); got.Best() != test.threads[test.first] || got.Reason != test.reason || got.Tied != test.tied {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
