package render

import (
	"slices"

	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

const (
	// lastPromptBytes is what the last prompt gets whatever the budget.
	lastPromptBytes = 160
	// shortestCut is the least that is worth showing of a text.
	shortestCut = 80
	openingGap  = "left out here and below: "
)

// fitted is a conversation within its budget.
type fitted struct {
	entries []schemas.Entry
	cost    int
	// isCut is true if the budget left any words out.
	isCut bool
}

// selection is a conversation being filled.
type selection struct {
	*draft
	parts  [partCount][]int // the indexes of each part's items
	shown  []string         // each item's text so far, or ""
	costs  []int
	bytes  []int // the most that each item has been granted
	spent  int
	gapFee int
}

// fit returns as much of the draft as room allows, and always the last prompt. Extras leave spare unused.
func (d *draft) fit(room, spare int) fitted {
	if len(d.items) == 0 {
		return fitted{}
	}
	s := &selection{draft: d, shown: make([]string, len(d.items)), costs: make([]int, len(d.items)), bytes: make([]int, len(d.items))}
	s.gapFee = entryCost(gapEntry("9 prompts, 99 messages", "e9999"))
	s.spent = s.gapFee + entryCost(gapEntry(openingGap+counts{999, 999, 9999}.String(), "e9999"))
	lastPrompt := -1
	for i, item := range d.items {
		s.parts[item.part] = append(s.parts[item.part], i)
		if item.Role == schemas.RoleUser {
			lastPrompt = i
		}
	}
	if lastPrompt >= 0 {
		s.show(lastPrompt, lastPromptBytes, unlimited)
	}
	if s.spend(essentials, room) {
		s.spend(extras, room-spare)
	}
	result := fitted{entries: s.entries(), cost: s.spent}
	for i, item := range d.items {
		result.isCut = result.isCut || item.part != partAction && s.bytes[i] < len(item.Text)
	}
	return result
}

// spend goes down a list until room is used up, and reports whether it reached the end.
func (s *selection) spend(grants []grant, room int) bool {
	for _, grant := range grants {
		indexes := Last(s.parts[grant.part], max(grant.count, 0))
		if grant.count == oldest {
			indexes = first(s.parts[grant.part], 1)
		}
		for _, index := range slices.Backward(indexes) {
			// No token pays for more than four bytes, so more than that is never looked at.
			wanted := min(grant.bytes, 4*max(room, lastPromptBytes))
			if !s.show(index, wanted, room) {
				s.showPart(index, wanted, room)
				return false
			}
		}
	}
	return true
}

// show gives an item so many bytes, unless that would spend more than room.
func (s *selection) show(index, bytes, room int) bool {
	entry := s.items[index].Entry
	if bytes <= s.bytes[index] || s.bytes[index] >= len(entry.Text) {
		return true
	}
	granted := bytes
	if len(entry.Text) <= bytes+bytes/8 {
		granted = len(entry.Text) // cutting off a few words would save next to nothing
	}
	entry.Text = text.Redacted(entry.Text, granted)
	price := entryCost(entry)
	extra := price - s.costs[index] + s.gapFee*s.gapsAddedBy(index)
	if s.spent+extra > room {
		return false
	}
	s.spent += extra
	s.shown[index] = entry.Text
	s.costs[index] = price
	s.bytes[index] = granted
	return true
}

// showPart spends what is left on as much of an item as fits.
func (s *selection) showPart(index, tooMany, room int) {
	const stride = 40
	low := max(s.bytes[index], shortestCut-stride) / stride
	high := min(tooMany, len(s.items[index].Text)) / stride
	for low < high {
		middle := (low + high + 1) / 2
		if s.show(index, middle*stride, room) {
			low = middle
		} else {
			high = middle - 1
		}
	}
}

// A gap entry marks each run of missing words that holds a prompt or a subagent's report.
// One more, at the start, counts all else that is missing; marking each place would cost more than it tells.
func (i item) needsMark() bool { return i.Role == schemas.RoleUser || i.part == partReport }

// gapsAddedBy returns by how many the marked runs grow if a hidden item is shown.
func (s *selection) gapsAddedBy(index int) int {
	if s.shown[index] != "" {
		return 0
	}
	before := s.runNeedsMark(index-1, -1)
	after := s.runNeedsMark(index+1, 1)
	return oneIf(before) + oneIf(after) - oneIf(before || after || s.items[index].needsMark())
}

func oneIf(is bool) int {
	if is {
		return 1
	}
	return 0
}

// runNeedsMark looks along the hidden items from an index. The run that opens the conversation is part of the first gap.
func (s *selection) runNeedsMark(index, step int) bool {
	for ; index >= 0 && index < len(s.items) && s.shown[index] == ""; index += step {
		if s.items[index].needsMark() {
			return true
		}
	}
	return false
}

func (s *selection) entries() []schemas.Entry {
	var entries []schemas.Entry
	unmarked := s.omitted
	for start, end := 0, 0; start < len(s.items); start = end + 1 {
		var marked counts
		words := &unmarked
		if start > 0 && s.runNeedsMark(start, 1) {
			words = &marked
		}
		for end = start; end < len(s.items) && s.shown[end] == ""; end++ {
			switch s.items[end].Role {
			case schemas.RoleUser:
				words.prompts++
			case schemas.RoleAction:
				unmarked.actions++
			default:
				words.messages++
			}
		}
		if marked != (counts{}) {
			entries = append(entries, gapEntry(marked.String(), s.items[start].Ref))
		}
		if end < len(s.items) {
			entries = append(entries, schemas.Entry{Role: s.items[end].Role, Text: s.shown[end], Ref: s.items[end].Ref})
		}
	}
	if unmarked == (counts{}) {
		return entries
	}
	firstHidden := s.items[max(slices.Index(s.shown, ""), 0)]
	return slices.Insert(entries, 0, gapEntry(openingGap+unmarked.String(), firstHidden.Ref))
}

func (c counts) String() string {
	return Join(", ", Count(c.prompts, "prompt"), Count(c.messages, "message"), Count(c.actions, "action"))
}

func gapEntry(missing, ref string) schemas.Entry {
	return schemas.Entry{Role: schemas.RoleGap, Text: missing, Ref: ref}
}

func entryCost(entry schemas.Entry) int { return cost(compactJSON(entry)) + 1 }
