package claudecode

import (
	"hash/maphash"

	"mcp-recover/internal/jsonl"
)

// uuidSet remembers the records that were read, because a compaction or a
// resume can write earlier ones again. It is a table of hashes, which takes
// under half the memory of a map.
type uuidSet struct {
	seed  maphash.Seed
	slots []uint64 // 0 is free; the length is a power of two
	used  int
}

const (
	minSlots = 1 << 10
	maxSlots = 1 << 19 // 4 MB, for 393,216 records; later ones are not remembered
)

// isReplay reports whether a record with the same uuid was seen before.
func (u *uuidSet) isReplay(record jsonl.Value) bool {
	uuid := record.Get("uuid").Word()
	if len(uuid) == 0 {
		return false
	}
	if u.isFull() && len(u.slots) < maxSlots {
		u.grow()
	}
	hash := maphash.Bytes(u.seed, uuid) | 1<<63
	slot := u.slotOf(hash)
	if *slot == hash {
		return true
	}
	if !u.isFull() {
		*slot = hash
		u.used++
	}
	return false
}

func (u *uuidSet) isFull() bool { return 4*u.used >= 3*len(u.slots) }

// slotOf returns the slot that holds a hash, or else the free one where it belongs.
func (u *uuidSet) slotOf(hash uint64) *uint64 {
	mask := uint64(len(u.slots) - 1)
	at := hash & mask
	for u.slots[at] != 0 && u.slots[at] != hash {
		at = (at + 1) & mask
	}
	return &u.slots[at]
}

func (u *uuidSet) grow() {
	old := u.slots
	if old == nil {
		u.seed = maphash.MakeSeed()
	}
	u.slots = make([]uint64, max(2*len(old), minSlots))
	for _, hash := range old {
		if hash != 0 {
			*u.slotOf(hash) = hash
		}
	}
}
