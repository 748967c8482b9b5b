package launch

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"mvdan.cc/sh/v3/shell"

	"mcp-recover/evidence/clients"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/host"
	"mcp-recover/evidence/search"
)

const (
	// lateResetWait is how long a client rests that is refused although its reset has passed.
	lateResetWait = 2 * time.Minute
	// maxLateResets is how often in a row that is believed.
	maxLateResets = 3
)

// A Seat is one client of a relay.
type Seat struct {
	Installed
	Args []string
	// Session is its part of the thread in hand, or nil if it has not worked on that.
	Session *history.Session

	limit      search.Quota // the last that it met in this relay
	lateResets int
}

// Reopens reports whether the client's next turn is in its own session.
func (s *Seat) Reopens() bool { return s.Session != nil && s.Start.Reopens && s.CanReopen(*s.Session) }

// A Rota is the clients of a relay, in the user's order of preference.
type Rota []*Seat

// NewRota reads a word for each client: its name and its arguments, split as a shell would, though nothing is run.
func NewRota(env host.Env, words []string) (rota Rota, _ error) {
	for _, word := range words {
		fields, err := shell.Fields(word, env.Get)
		if err != nil || len(fields) == 0 {
			return nil, fmt.Errorf("%.60q is not a client with its arguments, quoted as for a shell", word)
		}
		row, err := clients.Find(clients.All(), fields[0])
		if err != nil {
			return nil, fmt.Errorf("client: %w", err)
		}
		if slices.ContainsFunc(rota, func(other *Seat) bool { return other.ID == row.ID }) {
			return nil, fmt.Errorf("%s is named twice; a client that has quota again gets another turn anyway", row.Title)
		}
		installed, err := Find(env, row)
		lacking := slices.DeleteFunc(slices.Clone(row.Start.Alone), func(flag string) bool { return slices.Contains(fields, flag) })
		seat := &Seat{Installed: installed, Args: append(lacking, fields[1:]...)}
		if err := cmp.Or(err, Check(seat.Path, seat.Args...)); err != nil {
			return nil, err
		}
		rota = append(rota, seat)
	}
	return rota, nil
}

// Retire notes the limit that a seat's client has met.
func (r Rota) Retire(seat *Seat, limit *Limit) {
	if !limit.IsFirst {
		for _, other := range r {
			other.Session = nil
		}
	}
	seat.Session = &limit.Session
	seat.limit = limit.Quota
	if reset := limit.Quota.ResetsAt; reset.IsZero() || reset.After(limit.Quota.At) {
		seat.lateResets = 0
		return
	}
	seat.lateResets++
	seat.limit.ResetsAt = limit.Quota.At.Add(lateResetWait)
	if seat.lateResets > maxLateResets {
		seat.limit.ResetsAt = time.Time{}
	}
}

// Next returns the first seat that is not known to be out, or else the one that
// is back first, with the time of that. It is nil if no reset is on record.
// quotas are the seats' latest records, which another window may have made.
func (r Rota) Next(quotas []search.Quota, now time.Time) (next *Seat, at time.Time) {
	for i, seat := range r {
		back, isKnown := seat.backAt(quotas[i])
		switch {
		case !isKnown:
		case !back.After(now):
			return seat, now
		case next == nil || back.Before(at):
			next = seat
			at = back
		}
	}
	return next, at
}

// backAt gives a limit from before this relay whose reset is not on record the benefit of the doubt.
func (s *Seat) backAt(latest search.Quota) (at time.Time, isKnown bool) {
	if latest.IsRefused && latest.ResetsAt.After(s.limit.ResetsAt) && latest.ResetsAt.After(latest.At) {
		return latest.ResetsAt, true
	}
	return s.limit.ResetsAt, !s.limit.IsRefused || !s.limit.ResetsAt.IsZero()
}
