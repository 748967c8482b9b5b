package timeline

import (
	"hash/fnv"
	"strconv"
	"strings"
	"time"

	"mcp-recover/evidence/history"
)

// Moment is an event's place in a thread. Its ref needs no stored state: it is
// the event's number in its own conversation, which appending does not change.
// The zero Moment comes before every event.
type Moment struct {
	Time   time.Time // zero if not recorded
	link   int       // how many handovers back; 0 is the newest session
	child  string    // "" for the thread itself
	number int       // from 1
}

// IsZero reports whether the moment is no event's.
func (m Moment) IsZero() bool { return m.number == 0 }

// Link returns the place of the event's session in its chain; 0 is the session that was asked for.
func (m Moment) Link() int { return m.link }

// InChild reports whether the event happened in a subagent.
func (m Moment) InChild() bool { return m.child != "" }

// Ref returns the moment as results show it, such as e12, c1a2b.e3 or p.e7.
func (m Moment) Ref() string {
	if m.IsZero() {
		return ""
	}
	return m.conversation() + "e" + strconv.Itoa(m.number)
}

func (m Moment) conversation() string {
	ref := strings.Repeat("p.", m.link)
	if m.child != "" {
		hash := fnv.New32a()
		hash.Write([]byte(m.child))
		ref += "c" + strconv.FormatUint(uint64(hash.Sum32()>>8), 36) + "."
	}
	return ref
}

func (m Moment) inSameConversation(other Moment) bool {
	return m.link == other.link && m.child == other.child
}

// After trusts file order within a conversation, where timestamps can be out of order.
func (m Moment) After(other Moment) bool {
	switch {
	case m.IsZero() || other.IsZero():
		return !m.IsZero()
	case m.inSameConversation(other):
		return m.number > other.number
	case m.link != other.link && (m.Time.IsZero() || other.Time.IsZero()):
		return m.link < other.link
	}
	return m.Time.After(other.Time)
}

// Compare orders two moments as After does.
func (m Moment) Compare(other Moment) int {
	switch {
	case m.After(other):
		return 1
	case other.After(m):
		return -1
	}
	return 0
}

// Counter gives each event of one session its Moment.
type Counter struct {
	Link     int // how many handovers back the session is
	own      int
	children map[string]int
}

// Next must be called once for every event, in order.
func (c *Counter) Next(event *history.Event) Moment {
	if event.Child == "" {
		c.own++
		return Moment{event.At, c.Link, "", c.own}
	}
	if c.children == nil {
		c.children = map[string]int{}
	}
	c.children[event.Child]++
	return Moment{event.At, c.Link, event.Child, c.children[event.Child]}
}
