package qwencode

import (
	"hash/maphash"
	"slices"

	"mcp-recover/internal/jsonl"
)

// trail remembers the order of records and prompts. A rewind names only the last record that it keeps.
type trail struct {
	records []uint64 // hashes of the latest uuids
	dropped int      // how many records came before those
	prompts []trailPrompt
	first   string // the earliest prompt that stands, which a rewind to the start withdraws
}

type trailPrompt struct {
	id       string
	position int // how many records precede it
}

// maxTrail bounds the records that a rewind can go back over. Of more, the earlier half is forgotten.
const maxTrail = 200_000

var uuidSeed = maphash.MakeSeed()

func (t *trail) add(uuid jsonl.Value) {
	if len(t.records) == maxTrail {
		t.records = slices.Delete(t.records, 0, maxTrail/2)
		t.dropped += maxTrail / 2
		t.prompts = slices.DeleteFunc(t.prompts, func(prompt trailPrompt) bool { return prompt.position < t.dropped })
	}
	t.records = append(t.records, maphash.Bytes(uuidSeed, uuid.Word()))
}

// notePrompt is called before the prompt's record is added.
func (t *trail) notePrompt(id string) {
	if t.first == "" {
		t.first = id
	}
	t.prompts = append(t.prompts, trailPrompt{id: id, position: t.dropped + len(t.records)})
}

// withdrawAfter forgets the prompts after a record, or all if it is null, and returns the first of them or "".
func (t *trail) withdrawAfter(kept jsonl.Value) (prompt string, isKnown bool) {
	from := 0
	prompt = t.first
	if kept.Exists() {
		at := slices.Index(t.records, maphash.Bytes(uuidSeed, kept.Word()))
		if at < 0 {
			return "", false
		}
		from = slices.IndexFunc(t.prompts, func(prompt trailPrompt) bool { return prompt.position > t.dropped+at })
		if from < 0 {
			return "", true
		}
		prompt = t.prompts[from].id
	}
	t.prompts = t.prompts[:from]
	if prompt == t.first {
		t.first = ""
	}
	return prompt, true
}
