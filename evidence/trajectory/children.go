package trajectory

import (
	"slices"

	"mcp-recover/evidence/excerpt"
	"mcp-recover/evidence/history"
	"mcp-recover/schemas"
)

const (
	maxChildren   = 200
	maxChildFiles = 20
)

// child is a subagent, known from the call that started it, from its own events, or both.
type child struct {
	id, call  string
	task      note
	end       schemas.Cause // "" while its turn is open
	returned  bool          // the parent was given its answer
	lastWords string
	files     []string
	lastEdit  Moment
}

func (f *Fold) addChild(c *child) *child {
	f.children = append(f.children[max(len(f.children)+1-maxChildren, 0):], c)
	return c
}

func (f *Fold) delegate(c *call) {
	f.addChild(&child{call: c.id, task: note{excerpt.Line(c.text, 160), c.at}})
}

func (f *Fold) delegateEnded(c *call, result *history.Event) {
	at := slices.IndexFunc(f.children, func(known *child) bool { return known.call == c.id })
	switch {
	case at < 0:
	case f.children[at].id == "" && (result.Status == history.Refused || result.Status == history.Failed):
		f.children = slices.Delete(f.children, at, at+1)
	default:
		f.children[at].returned = result.Status == history.Succeeded
	}
}

func (f *Fold) childNamed(id string) *child {
	for _, known := range slices.Backward(f.children) {
		if known.id == id {
			return known
		}
	}
	return f.addChild(&child{id: id})
}

func (f *Fold) childEvent(event *history.Event, at Moment) {
	switch event.Kind {
	case history.Spawn:
		for _, known := range f.children {
			if known.id == "" && (known.call == event.ID || event.ID == "") {
				known.id = event.Child
				return
			}
		}
		f.childNamed(event.Child).task = note{excerpt.Line(event.Text, 160), at}
	case history.Message:
		f.childNamed(event.Child).lastWords = lastSentences(excerpt.Ends(event.Text, maxText), 200)
	case history.TurnEnd:
		ended := f.childNamed(event.Child)
		ended.end = event.Cause
		f.calls = slices.DeleteFunc(f.calls, func(c *call) bool { return c.tool == history.Delegate && c.background && c.id == ended.call })
	default:
	}
}

func (c *child) edited(file string, at Moment) {
	if c.lastEdit = at; len(c.files) < maxChildFiles && !slices.Contains(c.files, file) {
		c.files = append(c.files, file)
	}
}

func (c *child) finished() bool { return c.end == schemas.CauseNone || c.end == "" && c.returned }

func (t *Trail) childResults() []schemas.Child {
	var list []schemas.Child
	for _, c := range t.children {
		entry := schemas.Child{Task: c.task.text, Finished: c.finished(), Files: slices.Clone(c.files), Ref: c.task.at.Ref()}
		if !entry.Finished {
			entry.StoppedBy, entry.LastWords = c.end, c.lastWords
		}
		entry.Unverified = len(c.files) > 0 && !slices.ContainsFunc(t.Checks, func(check Check) bool {
			return check.Outcome == schemas.OutcomePassed && check.at.after(c.lastEdit)
		})
		list = append(list, entry)
	}
	return list
}

// unfinishedChild returns a child of the task in hand that edited files and never reported back.
func (t *Trail) unfinishedChild() *child {
	for _, c := range slices.Backward(t.children) {
		if !c.finished() && len(c.files) > 0 && c.task.at.after(t.task.goal.at) {
			return c
		}
	}
	return nil
}
