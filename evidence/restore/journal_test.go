package restore

import (
	"testing"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/timeline"
)

func TestACopyWithATimeOfItsOwnKeepsItsText(t *testing.T) {
	j := NewJournal()
	kept := history.Copy{Path: "ports.txt", Before: true, At: time.Unix(9, 0), Text: func() string { return "port 1\n" }}
	j.addCopy("/srv", kept, timeline.Moment{}, false)
	if seen := j.files["/srv/ports.txt"].steps[0]; seen.text != "port 1\n" || !seen.at.Time.Equal(kept.At) {
		t.Errorf("got %+v", seen)
	}
}
