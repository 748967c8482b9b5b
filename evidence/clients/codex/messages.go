package codex

import (
	"cmp"
	"fmt"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/text"
)

// message sends the agent's text, and the plan in it as a Proposal.
func (r *reader) message(text string) {
	r.review.wereSaid = r.review.wereSaid || r.review.findings != ""
	r.review.findings = ""
	r.turn.spoke = true
	text, plan := cutSpan(withoutCitations(text), "<proposed_plan>", "</proposed_plan>")
	r.Say(strings.TrimSpace(withoutDirectives(text)))
	r.propose(plan)
}

// withoutCitations leaves out the references to the client's memory, and to web pages.
func withoutCitations(text string) string {
	text, _ = cutSpan(text, "<oai-mem-citation>", "</oai-mem-citation>")
	text, _ = cutSpan(text, "\ue200", "\ue201")
	return text
}

// propose sends a plan once: it is recorded as an item and in the message.
func (r *reader) propose(plan string) {
	plan = strings.TrimSpace(plan)
	if plan != "" && (plan != r.proposed || !r.turn.proposed) {
		r.proposed = plan
		r.turn.proposed = true
		r.Propose(plan)
	}
}

// cutSpan takes out every span from opening to closing, and returns the content of the last.
// An opening right after a backtick is only being talked about.
func cutSpan(text, opening, closing string) (rest, content string) {
	if !strings.Contains(text, opening) {
		return text, ""
	}
	var kept strings.Builder
	for {
		before, after, opens := strings.Cut(text, opening)
		kept.WriteString(before)
		switch {
		case !opens:
			return kept.String(), content
		case strings.HasSuffix(before, "`"):
			kept.WriteString(opening)
			text = after
		default:
			content, text, _ = strings.Cut(after, closing)
		}
	}
}

// directive matches a line such as ::git-push{…}.
var directive = text.Regexp(`^::[a-z_-]+\{.*\}\s*$`)

// withoutDirectives leaves out the lines that instruct the desktop app. A review comment is such a line too, but is meant for the user.
func withoutDirectives(said string) string {
	if !strings.HasPrefix(said, "::") && !strings.Contains(said, "\n::") {
		return said
	}
	var kept strings.Builder
	inCode := false
	for line := range strings.Lines(said) {
		if strings.HasPrefix(line, "```") {
			inCode = !inCode
		}
		if inCode || strings.HasPrefix(line, "::code-comment") || !directive().MatchString(line) {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

// reviewState follows review mode, in which a separate reviewer works inside the thread's turn.
type reviewState struct {
	awaitsBrief bool
	// findings wait for the turn's end. Most releases repeat them as the agent's message, which then stands for them.
	findings string
	wereSaid bool
}

func (r *reader) enterReview(request jsonl.Value) {
	subject := cmp.Or(
		request.Get("target", "instructions").Ends(history.MaxOutput),
		request.Get("user_facing_hint").Ends(history.MaxOutput),
		request.Get("prompt").Ends(history.MaxOutput),
	)
	wasTyped := r.turn.end.Cause == "" && strings.HasPrefix(r.prompts.last, "/review")
	if !wasTyped {
		r.sendPrompt(history.Event{Text: strings.TrimSpace("/review " + subject)})
	}
	r.review = reviewState{awaitsBrief: true}
}

func (r *reader) exitReview(result jsonl.Value) {
	r.review.awaitsBrief = false
	r.turn.reviewed = true
	r.noteFindings(cmp.Or(wordReview(result.Get("review_output")), result.Get("review").Ends(history.MaxOutput)))
}

// noteFindings takes the first of the records that hold them.
func (r *reader) noteFindings(findings string) {
	if !r.review.wereSaid {
		r.review.findings = cmp.Or(r.review.findings, findings)
	}
}

// wordReview gives each finding as a list item, such as "- Leak (pool.go:12): The file stays open."
func wordReview(review jsonl.Value) string {
	paragraphs := []string{review.Get("overall_explanation").Ends(history.MaxOutput)}
	for finding := range review.Get("findings").Items() {
		location := finding.Get("code_location")
		paragraphs = append(paragraphs, fmt.Sprintf("- %s (%s:%d): %s",
			finding.Get("title").Text(), location.Get("absolute_file_path").Text(), location.Get("line_range", "start").Int(), finding.Get("body").Text()))
	}
	return strings.TrimSpace(strings.Join(paragraphs, "\n\n"))
}

// sayFindings is called once the agent's message can no longer follow.
func (r *reader) sayFindings() {
	if r.review.findings != "" {
		r.message(r.review.findings)
	}
}
