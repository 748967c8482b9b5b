package codex

import (
	"cmp"
	"fmt"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

// reviewState follows review mode, in which a separate reviewer works inside the thread's turn.
type reviewState struct {
	awaitsBrief bool
	// findings wait for the turn's end. Most releases repeat them as the agent's message, which then stands for them.
	findings string
	wereSaid bool
}

func (s *stream) enterReview(request jsonl.Value) {
	subject := cmp.Or(
		request.Get("target", "instructions").Ends(history.MaxOutput),
		request.Get("user_facing_hint").Ends(history.MaxOutput),
		request.Get("prompt").Ends(history.MaxOutput),
	)
	wasTyped := s.turn.end.Cause == "" && strings.HasPrefix(s.prompts.last, "/review")
	if !wasTyped {
		s.sendPrompt(history.Event{Text: strings.TrimSpace("/review " + subject)})
	}
	s.review = reviewState{awaitsBrief: true}
}

func (s *stream) exitReview(result jsonl.Value) {
	s.review.awaitsBrief = false
	s.turn.reviewed = true
	s.noteFindings(cmp.Or(wordReview(result.Get("review_output")), result.Get("review").Ends(history.MaxOutput)))
}

// noteFindings takes the first of the records that hold them.
func (s *stream) noteFindings(findings string) {
	if !s.review.wereSaid {
		s.review.findings = cmp.Or(s.review.findings, findings)
	}
}

func wordReview(review jsonl.Value) string {
	paragraphs := []string{review.Get("overall_explanation").Ends(history.MaxOutput)}
	for finding := range review.Get("findings").Items() {
		location := finding.Get("code_location")
		file := location.Get("absolute_file_path").Text()
		line := string(location.Get("line_range", "start").Raw())
		paragraphs = append(paragraphs, wordFinding(finding.Get("title").Text(), file, line, finding.Get("body").Text()))
	}
	return strings.TrimSpace(strings.Join(paragraphs, "\n\n"))
}

// wordFinding gives a list item such as "- Leak (pool.go:12): The file stays open."
func wordFinding(title, file, line, body string) string {
	if file == "" {
		return fmt.Sprintf("- %s: %s", title, body)
	}
	return fmt.Sprintf("- %s (%s): %s", title, strings.TrimSuffix(file+":"+line, ":"), body)
}

// sayFindings is called once the agent's message can no longer follow.
func (s *stream) sayFindings() {
	if s.review.findings != "" {
		s.message(s.review.findings)
	}
}
