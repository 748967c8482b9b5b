package trajectory

import (
	"hash/fnv"
	"strconv"
	"strings"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/lazy"
)

// Moment is an event's place in a thread. Its ref needs no stored state: it is
// the event's ordinal in its own conversation, which appending does not change.
type Moment struct {
	At      time.Time
	link    int    // how many handovers back; 0 is the newest session
	child   string // "" for the thread itself
	ordinal int
}

// Ref returns the moment as results show it, such as e12, c1a2b.e3 or p.e7.
func (m Moment) Ref() string {
	if m.ordinal == 0 {
		return ""
	}
	return m.conversation() + "e" + strconv.Itoa(m.ordinal)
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

// beside reports whether two moments are in one conversation.
func (m Moment) beside(other Moment) bool { return m.link == other.link && m.child == other.child }

// after trusts file order within a conversation, where timestamps can be out of order.
func (m Moment) after(other Moment) bool {
	switch {
	case other.ordinal == 0 || m.ordinal == 0:
		return m.ordinal > 0
	case m.beside(other):
		return m.ordinal > other.ordinal
	case m.At.IsZero() || other.At.IsZero():
		return m.link < other.link
	}
	return m.At.After(other.At)
}

// Counter gives each event of one session its Moment.
type Counter struct {
	Link     int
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

var refShape = lazy.Regexp(`^((?:p\.)*(?:c[0-9a-z]+\.)?)e(\d{1,9})$`)

// Target is a parsed ref.
type Target struct {
	conversation string
	ordinal      int
}

// ParseRef reports whether ref has the shape of one.
func ParseRef(ref string) (Target, bool) {
	match := refShape().FindStringSubmatch(ref)
	if match == nil {
		return Target{}, false
	}
	ordinal, _ := strconv.Atoi(match[2])
	return Target{match[1], ordinal}, true
}

// Distance returns how many events after the target a moment is, if both are in one conversation.
func (t Target) Distance(at Moment) (events int, ok bool) {
	return at.ordinal - t.ordinal, at.conversation() == t.conversation
}
