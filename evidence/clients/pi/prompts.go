package pi

import (
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

func (r *reader) prompt(message jsonl.Value) {
	prompt := promptOf(message.Get("content"))
	if prompt.Text == "" {
		return
	}
	// What is typed during a call is recorded after its result, with the earlier time inside.
	typedAt := kit.Millis(message.Get("timestamp"))
	if !typedAt.IsZero() && typedAt.Before(r.resultAt) {
		prompt.Via = history.Queued
	}
	prompt.Kind = history.Prompt
	prompt.ID = r.entryID()
	r.ending.Send(&r.Stream)
	r.Send(prompt)
	if r.isAbandoned && r.withdrawn == "" {
		r.withdrawn = prompt.ID
	}
}

// promptOf gives back what was typed, where pi expanded /skill:name or @file. The expansion is the Body.
func promptOf(content jsonl.Value) history.Event {
	sorted := kit.SortUserText(history.TextOf(content), kit.Unmarked)
	var typed []string
	body := []string{sorted.Preamble}
	words := sorted.Words
	for {
		block, rest, _ := kit.CutBlock(words)
		prefix := typedPrefixes[block.Tag]
		if prefix == "" || block.Attribute("name") == "" {
			break
		}
		typed = append(typed, prefix+block.Attribute("name"))
		body = append(body, block.Inner)
		words = rest
	}
	text := strings.TrimSpace(strings.Join(append(typed, words), " "))
	if text == "" && kit.HasBlock(content, "image") {
		text = kit.ImageOnly
	}
	return history.Event{Text: text, Body: strings.TrimSpace(strings.Join(body, "\n"))}
}

// typedPrefixes maps the tag of an expansion to what the user typed before its name.
var typedPrefixes = map[string]string{
	"skill": "/skill:",
	"file":  "@",
}

// userCommand reads "!command". With "!!" the user chose to keep it from models, and so do we.
func (r *reader) userCommand(message jsonl.Value) {
	if message.Get("excludeFromContext").Bool() {
		return
	}
	result := kit.WithExit(message.Get("exitCode").Int())
	if message.Get("cancelled").Bool() || !message.Get("exitCode").Exists() {
		result = kit.WithStatus(history.CutOff)
	}
	result.Output = func() string { return message.Get("output").Ends(history.MaxOutput) }
	r.ending.UserCommand(&r.Stream, r.entryID(), message.Get("command").Ends(history.MaxOutput), result)
}
