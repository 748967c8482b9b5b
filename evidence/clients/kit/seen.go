package kit

import "mcp-recover/internal/jsonl"

// Seen remembers the ids of records, up to 2 MB of their Keys. It is asked about every record
// of a transcript, and so is one flat table: a map takes three times as long. Its zero value is empty.
type Seen struct {
	slots []uint64 // a power of two of them; 0 is free
	count int
}

// Repeats reports whether an id has been seen, and remembers it.
func (s *Seen) Repeats(id jsonl.Value) bool {
	const fewestSlots, mostSlots = 1 << 8, 1 << 18
	if !id.IsString() {
		return false
	}
	if s.isFull() && len(s.slots) < mostSlots {
		old := s.slots
		s.slots = make([]uint64, max(2*len(old), fewestSlots))
		clear(s.slots) // a fresh page that is read before it is written faults twice
		for _, key := range old {
			if key != 0 {
				*s.slotOf(key) = key
			}
		}
	}
	key := max(Key(id), 1)
	slot := s.slotOf(key)
	isRepeat := *slot == key
	if !isRepeat && !s.isFull() {
		*slot = key
		s.count++
	}
	return isRepeat
}

func (s *Seen) isFull() bool { return s.count >= len(s.slots)*3/4 }

// slotOf returns the slot that holds a key, or the free one where it belongs.
func (s *Seen) slotOf(key uint64) *uint64 {
	for at := key; ; at++ {
		if slot := &s.slots[at&uint64(len(s.slots)-1)]; *slot == key || *slot == 0 {
			return slot
		}
	}
}
