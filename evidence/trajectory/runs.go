package trajectory

import (
	"slices"
	"time"

	"mcp-recover/evidence/excerpt"
	"mcp-recover/schemas"
)

const maxRuns = 32

// run is a command that may have written files without naming them, as an installer or a formatter does.
type run struct {
	command string
	at      Moment
	ended   time.Time
}

// Wrote reports whether such a command of the thread's was running when a file was last modified.
func (t *Trail) Wrote(modified time.Time) bool { return t.runAt(modified) != nil }

func (t *Trail) runAt(modified time.Time) *run {
	for i, r := range slices.Backward(t.runs) {
		if !modified.Before(r.at.At.Truncate(time.Second)) && !modified.After(r.ended) {
			return &t.runs[i]
		}
	}
	return nil
}

// SideEffect words the files for which Wrote is true, given the time of one of them.
func (t *Trail) SideEffect(files []string, modified time.Time) schemas.Inference {
	r := t.runAt(modified)
	return schemas.Inference{
		Text:   "The thread's own commands probably changed " + Listed(files) + ".",
		Reason: "modified while one ran, such as `" + excerpt.Line(r.command, 80) + "`", Ref: r.at.Ref(),
	}
}
