package vscode

import (
	"maps"
	"strings"
	"time"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

// modelCall is a tool call as the model made it. Only a request that has ended records these.
type modelCall struct {
	name      string
	arguments value
	result    value
	round     int
	at        time.Time
}

// rounds are a request's exchanges with the model.
type rounds struct {
	positions map[string]int // of each round, by its id
	byID      map[string]*modelCall
	byName    map[string][]*modelCall
	last      time.Time
}

func readRounds(metadata value) rounds {
	r := rounds{positions: map[string]int{}, byID: map[string]*modelCall{}, byName: map[string][]*modelCall{}}
	results := maps.Collect(metadata.get("toolCallResults").members())
	for position, round := range metadata.get("toolCallRounds").items() {
		r.positions[round.load("id").Text()] = position
		r.last = kit.Millis(round.load("timestamp"))
		for _, entry := range round.get("toolCalls").items() {
			id := string(entry.load("id").Word())
			call := &modelCall{name: entry.load("name").Text(), arguments: entry.get("arguments"), result: results[id], round: position, at: r.last}
			id, _, _ = strings.Cut(id, "__vscode-")
			r.byID[id] = call
			r.byName[call.name] = append(r.byName[call.name], call)
		}
		round.discard()
	}
	return r
}

// claim returns the model's call behind a part, or nil. Older files give the
// two different ids, so there it is the next call of that name that fits.
func (r *rounds) claim(id, name string, fits func(arguments jsonl.Value) bool) *modelCall {
	if call := r.byID[id]; call != nil {
		r.byName = nil // this file's ids agree
		return call
	}
	const patience = 8
	calls := r.byName[name]
	for i, call := range calls[:min(len(calls), patience)] {
		if fits(call.arguments.embedded()) {
			r.byName[name] = calls[i+1:]
			return call
		}
	}
	return nil
}

// printed returns what the model was told by a tool: strings, or trees with the text in their leaves.
func printed(result jsonl.Value) string {
	var text strings.Builder
	for part := range result.Get("content").Items() {
		value := part.Get("value")
		text.WriteString(value.Ends(history.MaxOutput))
		writeLeaves(&text, value.Get("node"))
		if text.Len() > history.MaxOutput {
			break
		}
	}
	return text.String()
}

func writeLeaves(text *strings.Builder, node jsonl.Value) {
	if text.Len() > history.MaxOutput {
		return
	}
	if node.Get("lineBreakBefore").Bool() && text.Len() > 0 && !strings.HasSuffix(text.String(), "\n") {
		text.WriteByte('\n')
	}
	text.WriteString(node.Get("text").Ends(history.MaxOutput / 2))
	for child := range node.Get("children").Items() {
		writeLeaves(text, child)
	}
}

// summary is a compaction, which covers the conversation up to a round.
type summary struct{ round, text string }

func summariesOf(metadata value) []summary {
	entries := metadata.get("summaries").items()
	if single := metadata.get("summary"); len(entries) == 0 && single.exists() {
		entries = append(entries, single)
	}
	var summaries []summary
	for _, entry := range entries {
		// The client adds a note on where the model can look up the rest.
		text, _, _ := strings.Cut(entry.load("text").Ends(history.MaxOutput), "\nIf you need specific details from before compaction")
		summaries = append(summaries, summary{round: entry.load("toolCallRoundId").Text(), text: text})
	}
	return summaries
}
