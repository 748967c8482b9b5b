package kit

import (
	"hash/crc32"
	"strings"

	"mcp-recover/evidence/history"
)

// Delegations routes what subagents send back to the calls that started them.
// Its zero value is ready to use.
type Delegations struct {
	byName map[string]*delegation
}

type delegation struct {
	call     string
	hasEnded bool
	report   uint32 // a checksum of the last one
}

// maxDelegationNames bounds the names that are kept; beyond it the earlier ones are forgotten.
const maxDelegationNames = 4096

// Add notes the names by which later records may refer to a call's subagent. The call's id is one of them.
func (d *Delegations) Add(call string, names ...string) {
	if d.byName == nil || len(d.byName) > maxDelegationNames {
		d.byName = map[string]*delegation{}
	}
	if d.byName[call] == nil {
		d.byName[call] = &delegation{call: call}
	}
	for _, name := range names {
		if name != "" {
			d.byName[name] = d.byName[call]
		}
	}
}

// Knows reports whether name refers to a subagent.
func (d *Delegations) Knows(name string) bool { return d.byName[name] != nil }

// Report sends a Result for the named subagent's call, with the report as its
// Output. Clients pass one report on in several ways, so nothing is sent if it says nothing new.
func (d *Delegations) Report(stream *Stream, name string, status history.Status, report string) {
	known := d.byName[name]
	if known == nil {
		return
	}
	report = strings.TrimSpace(report)
	sum := crc32.ChecksumIEEE([]byte(report))
	if known.hasEnded && (report == "" || sum == known.report) {
		return
	}
	known.hasEnded = known.hasEnded || status != history.Background
	known.report = sum
	result := history.Event{Kind: history.Result, ID: known.call, Status: status}
	if status == history.Failed {
		result.Exit = 1
	}
	if report != "" {
		result.Output = func() string { return report }
	}
	stream.Send(result)
}
