package launch

import (
	"slices"
	"testing"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/search"
)

var noon = time.Date(2026, 3, 20, 12, 0, 0, 0, time.UTC)

// refused is a limit met at noon. With 0 hours no reset is on record.
func refused(hours time.Duration) search.Quota {
	quota := search.Quota{At: noon, IsRefused: true}
	if hours != 0 {
		quota.ResetsAt = noon.Add(hours * time.Hour)
	}
	return quota
}

func TestWhoseTurnItIs(t *testing.T) {
	type pair = [2]search.Quota
	for name, c := range map[string]struct {
		met, onDisk pair // in this relay, and in any window
		want        int
		wait        time.Duration
	}{
		"the first, if nothing is known":         {},
		"the next, at a limit":                   {met: pair{refused(3)}, want: 1},
		"the next, at another window's limit":    {onDisk: pair{refused(3)}, want: 1},
		"the first, if it only may still be out": {onDisk: pair{refused(0)}},
		"the first, once it is back":             {onDisk: pair{refused(-1)}},
		"the earliest reset":                     {met: pair{refused(3), refused(2)}, want: 1, wait: 2 * time.Hour},
		"a later record moves a reset":           {met: pair{refused(3), refused(2)}, onDisk: pair{{}, refused(9)}, wait: 3 * time.Hour},
		"the only reset on record":               {met: pair{refused(0), refused(5)}, want: 1, wait: 5 * time.Hour},
		"nobody, with no reset on record":        {met: pair{refused(0), refused(0)}, want: -1},
		"a rest after a reset that came late":    {met: pair{refused(-1), refused(5)}, onDisk: pair{refused(-1)}, wait: lateResetWait},
	} {
		rota := Rota{{}, {}}
		for i, quota := range c.met {
			if quota.IsRefused {
				rota.Retire(rota[i], &Limit{Quota: quota, IsFirst: true})
			}
		}
		seat, at := rota.Next(c.onDisk[:], noon)
		if got := slices.Index(rota, seat); got != c.want || seat != nil && at.Sub(noon) != c.wait {
			t.Errorf("%s: got seat %d at %v", name, got, at)
		}
	}
}

func TestAResetThatNeverComesIsGivenUp(t *testing.T) {
	rota := Rota{{}}
	for range maxLateResets + 1 {
		rota.Retire(rota[0], &Limit{Quota: refused(-1)})
	}
	if seat, at := rota.Next([]search.Quota{refused(-1)}, noon); seat != nil {
		t.Errorf("it is tried again at %v", at)
	}
}

func TestANewThreadIsNotToldToAnOldSession(t *testing.T) {
	rota := Rota{{}, {}}
	rota.Retire(rota[0], &Limit{Session: history.Session{ID: "s1"}, IsFirst: true})
	rota.Retire(rota[1], &Limit{Session: history.Session{ID: "t3"}})
	if rota[0].Session != nil || rota[1].Session.ID != "t3" {
		t.Errorf("the sessions are %v and %v", rota[0].Session, rota[1].Session)
	}
}
