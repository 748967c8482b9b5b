// Package trajectory is the released front on the engine in evidence/internal:
// timeline records a thread, task and checks interpret it, decide judges it and
// report words it. Nothing here holds a rule of its own. Apart from refs, new
// programs should call package recovery instead.
package trajectory

import (
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/internal/timeline"
)

// Moment is an event's place in a thread.
type Moment struct {
	At    time.Time
	place timeline.Moment
}

func momentOf(place timeline.Moment) Moment { return Moment{place.Time, place} }

func (m Moment) inner() timeline.Moment {
	place := m.place
	place.Time = m.At
	return place
}

// Ref returns the moment as results show it, such as e12, c1a2b.e3 or p.e7.
func (m Moment) Ref() string { return m.place.Ref() }

// Counter gives each event of one session its Moment.
type Counter struct {
	Link    int
	counter timeline.Counter
}

// Next must be called once for every event, in order.
func (c *Counter) Next(event *history.Event) Moment {
	c.counter.Link = c.Link
	return momentOf(c.counter.Next(event))
}

// Target is a parsed ref.
type Target struct{ ref timeline.Ref }

// ParseRef reports whether ref has the shape of one.
func ParseRef(ref string) (Target, bool) {
	parsed, ok := timeline.ParseRef(ref)
	return Target{parsed}, ok
}

// String returns the ref.
func (t Target) String() string { return t.ref.String() }

// Distance returns how many events after the target a moment is, if both are in one conversation.
func (t Target) Distance(at Moment) (events int, ok bool) { return t.ref.Distance(at.place) }
