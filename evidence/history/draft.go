package history

import "strings"

// Draft follows the edits to a plan-mode file, which need not be on this disk.
type Draft struct{ path, text string }

// Apply makes an edit and returns the plan as a Proposal, if its text is known.
func (d *Draft) Apply(edit Edit) (proposal Event, known bool) {
	applies := edit.Path == d.path && edit.Old != "" && strings.Contains(d.text, edit.Old)
	switch {
	case edit.Op == Write:
		d.path = edit.Path
		d.text = edit.New
	case applies && len(d.text) <= MaxOutput:
		d.text = strings.Replace(d.text, edit.Old, edit.New, 1)
	default:
		return Event{}, false
	}
	return Event{Kind: Proposal, Path: d.path, Text: d.text}, d.text != ""
}
