package codex

import (
	"bytes"
	"cmp"
	"html"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

type promptState struct {
	entry kit.Arrival
	last  string
	held  *history.Event // it names a $skill, whose instructions follow
}

// arrivalOf tells Codex's own terminal from the applications that embed it.
func arrivalOf(originator string) kit.Arrival {
	switch originator {
	case "", "codex-tui", "codex_cli_rs", "codex_exec":
		return kit.Unmarked
	}
	return kit.Hosted
}

// userMessage takes what the client recorded as the user's own message.
func (r *reader) userMessage(text string, images []string) {
	if r.review.awaitsBrief { // the client's instructions for its reviewer
		r.review.awaitsBrief = false
		return
	}
	sorted := kit.SortUserText(r.undelegated(text), r.prompts.entry)
	r.notices(sorted.Notices)
	words, context := cutEditorContext(sorted.Words)
	if words == "" && len(images) > 0 {
		words = kit.ImageOnly
	}
	prompt := history.Event{Text: cmp.Or(words, context), Body: sorted.Preamble, Images: images}
	if words != "" {
		prompt.Body = kit.JoinLines(prompt.Body, context)
	}
	if prompt.Text == "" || kit.IsClientCommand(prompt.Text) || r.repeatsGoal(prompt.Text) {
		return
	}
	if r.turn.isMarked && !r.turn.awaitsPrompt {
		prompt.Via = history.Queued
	} else if approval, isStock := r.approvalIn(prompt.Text); isStock {
		prompt.Via = history.Accepted
		prompt.Text = approval
	}
	r.sendPrompt(prompt)
}

// undelegated unwraps the task with which another thread opened this one. Its later messages are a peer's.
func (r *reader) undelegated(text string) string {
	block, _, found := kit.CutBlock(strings.TrimSpace(text))
	switch {
	case !found || block.Tag != "codex_delegation":
		return text
	case r.prompts.last != "":
		return ""
	}
	return kit.Unescaped(history.Tagged(block.Inner, "input"))
}

// approvalIn recognises the stock words for accepting a plan. The desktop app repeats the plan below them.
func (r *reader) approvalIn(text string) (approval string, isStock bool) {
	line, below, _ := strings.Cut(text, "\n")
	repeatsPlan := line == "PLEASE IMPLEMENT THIS PLAN:" && strings.TrimSpace(below) == r.proposed
	return line, text == "Implement the plan." || repeatsPlan
}

func (r *reader) sendPrompt(prompt history.Event) {
	if r.Child != "" {
		return
	}
	r.releasePrompt()
	r.sayFindings()
	r.closeUnmarkedTurn()
	r.prompts.last = prompt.Text
	r.turn.awaitsPrompt = false
	r.turn.end = history.Event{}
	r.prompts.held = &prompt
	if !strings.Contains(prompt.Text, "$") {
		r.releasePrompt()
	}
}

// releasePrompt numbers only the prompts that begin a turn, since a rewind counts turns.
func (r *reader) releasePrompt() {
	held := r.prompts.held
	r.prompts.held = nil
	switch {
	case held == nil:
	case held.Via == history.Queued:
		r.Prompt(*held)
	default:
		r.Number(*held)
	}
}

// isContext is true of the records that may stand between a prompt and its skill's instructions.
func isContext(record jsonl.Value) bool {
	kind := record.Get("type")
	role := record.Get("payload", "role")
	return kind.Is("turn_context") || kind.Is("world_state") || role.Is("user") || role.Is("developer")
}

// injectedMessage reads what the model was given in the user's role. The user's own words have another record.
func (r *reader) injectedMessage(content jsonl.Value) {
	for part := range content.Items() {
		text := part.Get("text")
		if !bytes.HasPrefix(text.Word(), []byte("<")) {
			continue
		}
		block, _, _ := kit.CutBlock(text.Ends(history.MaxOutput))
		switch block.Tag {
		case "environment_context":
			r.shell = cmp.Or(history.Tagged(block.Inner, "shell"), r.shell)
		case "skill":
			r.addSkill(block.Inner)
		case "goal_context", "codex_internal_context":
			r.goalContext(block.Inner)
		case "user_action":
			r.noteFindings(history.Tagged(block.Inner, "results"))
		case "subagent_notification":
			r.notices([]kit.Block{block})
		}
	}
}

func (r *reader) addSkill(skill string) {
	held := r.prompts.held
	if held == nil || len(held.Body) > history.MaxOutput {
		return
	}
	if _, instructions, found := strings.Cut(skill, "</path>"); found {
		skill = strings.TrimSpace(instructions)
	}
	held.Body = strings.TrimSpace(held.Body + "\n\n" + skill)
}

// ambientSections begin the headings of context that the user did not choose to send.
var ambientSections = []string{"# Context from my IDE", "# In app browser", "# Chrome tabs"}

// cutEditorContext divides a message at a heading such as "## My request for Codex:".
// context is what the user attached before it: files, selections and review comments.
func cutEditorContext(text string) (request, context string) {
	if !strings.HasPrefix(text, "#") {
		return text, ""
	}
	var attached strings.Builder
	isAmbient := false
	rest := text
	for line := range strings.Lines(text) {
		rest = rest[len(line):]
		if isRequestHeading(strings.TrimSpace(line)) {
			return strings.TrimSpace(rest), strings.TrimSpace(attached.String())
		}
		// A selection can hold headings of its own, but the client's end in a colon.
		if strings.HasPrefix(line, "# ") && strings.HasSuffix(strings.TrimSpace(line), ":") {
			isAmbient = kit.HasAnyPrefix(line, ambientSections)
		}
		if !isAmbient {
			attached.WriteString(line)
		}
	}
	return text, ""
}

func isRequestHeading(line string) bool {
	title := strings.ToLower(strings.TrimLeft(line, "# "))
	addressee, isRequest := strings.CutPrefix(title, "my request")
	isAddressed := strings.HasPrefix(addressee, " for ") && strings.HasSuffix(addressee, ":")
	return strings.HasPrefix(line, "#") && isRequest && (addressee == ":" || isAddressed)
}

// goalState follows /goal. The client starts turn after turn for one objective, and repeats it in each.
type goalState struct {
	objective string
	createdAt int
	agentsOwn string // the objective that the agent set with create_goal, which is not the user's
	isFresh   bool   // it was set in this turn or just before it
}

func (r *reader) goalUpdated(goal jsonl.Value) {
	createdAt := goal.Get("createdAt").Int()
	if r.goal.createdAt != 0 && createdAt > r.goal.createdAt {
		r.goal.objective = "" // set anew, perhaps in the same words
	}
	r.goal.createdAt = createdAt
	r.setObjective(goal.Get("objective").Ends(history.MaxOutput))
}

// goalContext reads the text with which the client starts a turn for the goal.
func (r *reader) goalContext(context string) {
	objective := history.Tagged(context, "objective") + history.Tagged(context, "untrusted_objective")
	if objective == "" {
		return
	}
	if objective != r.goal.objective {
		r.setObjective(html.UnescapeString(objective))
	}
	r.turn.awaitsPrompt = false
}

func (r *reader) setObjective(objective string) {
	objective = strings.TrimSpace(objective)
	if objective == "" || objective == r.goal.objective {
		return
	}
	isUsers := objective != strings.TrimSpace(r.goal.agentsOwn)
	r.goal.objective = objective
	wasJustTyped := r.turn.end.Cause == "" && withoutGoalCommand(r.prompts.last) == objective
	if isUsers && !wasJustTyped {
		r.sendPrompt(history.Event{Text: objective, IsGoal: true})
		r.goal.isFresh = true
	}
}

// repeatsGoal recognises the message that some front ends send along with a new goal.
func (r *reader) repeatsGoal(text string) bool {
	if !r.goal.isFresh || withoutGoalCommand(text) != r.goal.objective {
		return false
	}
	r.goal.isFresh = false
	r.turn.awaitsPrompt = false
	return true
}

func withoutGoalCommand(text string) string {
	return strings.TrimSpace(strings.TrimPrefix(text, "/goal "))
}
