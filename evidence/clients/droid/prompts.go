package droid

import (
	"cmp"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

// userText sorts out a message in the user's role, which the client also uses for its own notices and reminders.
func (s *stream) userText(record jsonl.Value) {
	message := record.Get("message")
	content := message.Get("content")
	text := strings.TrimSpace(history.TextOf(content))
	switch {
	case isInterruption(text):
		s.noteNotice(text)
	case isTaskReport(record, text):
		s.taskReport(text)
	case message.Get("visibility").Is("user_only"):
		s.noteNotice(text)
	case !isInConversation(message) || s.Child != "":
	case strings.HasPrefix(text, `{"type":"bash_result"`):
		s.userCommand(record.Get("id").Text(), text)
	default:
		s.prompt(record.Get("id").Text(), content, text)
	}
}

func (s *stream) prompt(id string, content jsonl.Value, text string) {
	text, _ = cutBlocks(text, "system-reminder")         // older releases put them into the prompt's own message
	text, body := cutBlocks(text, "system-notification") // what a slash command stood for
	sorted := kit.SortUserText(text, kit.Unmarked)
	prompt := history.Event{Kind: history.Prompt, ID: id, Text: sorted.Words, Body: cmp.Or(body, sorted.Preamble)}
	switch {
	case prompt.Text != "":
	case body != "":
		prompt.Text = s.slashCommand()
	case kit.HasBlock(content, "image"):
		prompt.Text = kit.ImageOnly
	default:
		return
	}
	if kit.HasBlock(content, "tool_result") {
		prompt.Via = history.Queued
	}
	s.notice = ""
	s.ending.Send(&s.Stream)
	s.Send(prompt)
}

// slashCommand names the command that was typed. Only a notice, "/review is running", may have recorded it.
func (s *stream) slashCommand() string {
	if name, _, _ := strings.Cut(s.notice, " "); strings.HasPrefix(name, "/") {
		return name
	}
	return "(a slash command)"
}

// cutBlocks takes out the closed blocks of one tag that begin a line. One that is quoted within a sentence stays.
func cutBlocks(text, tag string) (rest, inner string) {
	var kept, cut []string
	for {
		before := ""
		after, opens := strings.CutPrefix(text, "<"+tag+">")
		if !opens {
			before, after, opens = strings.Cut(text, "\n<"+tag+">")
		}
		content, after, closes := strings.Cut(after, "</"+tag+">")
		if !opens || !closes {
			break
		}
		kept = append(kept, strings.TrimSpace(before))
		cut = append(cut, strings.TrimSpace(content))
		text = strings.TrimSpace(after)
	}
	return strings.TrimSpace(strings.Join(append(kept, text), "\n")), strings.Join(cut, "\n")
}

// userCommand reads a command that the user ran in shell mode, which is recorded as JSON in a prompt's place.
func (s *stream) userCommand(id, text string) {
	run, err := jsonl.Parse([]byte(text))
	if err != nil {
		s.Inaccessible("a command that the user ran")
		return
	}
	result := kit.WithStatus(history.Ended)
	if run.Get("exitCode").Exists() {
		result = kit.WithExit(run.Get("exitCode").Int())
	}
	result.Output = func() string { return strings.TrimSpace(run.Get("stdout").Text() + "\n" + run.Get("stderr").Text()) }
	s.ending.UserCommand(&s.Stream, id, run.Get("command").Text(), result)
}
