package trajectory

import (
	"cmp"
	"slices"
	"strings"

	"mcp-recover/evidence/excerpt"
	"mcp-recover/evidence/internal/outline"
	"mcp-recover/internal/lazy"
)

const maxPlanText = 64 << 10

// Most numbered lists are findings, options or a summary. Only these words make one a plan.
const (
	planWords phrases = "my plan|the plan|this plan|a plan|our plan|following plan|implementation plan|action plan|plan is|plan below|approved plan|my approach|" +
		"mein plan|der plan|mi plan|el plan|mon plan|le plan|plano|план|计划|計画|계획"
	intentWords  phrases = "ill|i will|i need to|im going to|i am going to|let me|remaining steps|steps ill take"
	notPlanWords phrases = "summary|options|option|findings|could|would|you can|you could|you should|what i did|changes made|completed|implemented|test plan|i found|explain|summarize|either|list|problems|issues|includes"
	stepSections phrases = "steps|implementation|changes|tasks|plan|approach|todo|order|phases|work|files to modify"
	sideSections phrases = "context|summary|verification|testing|test plan|risks|notes|background|problem|questions|assumptions|out of scope|decisions"
)

// listedPlan looks for a plan in one of the agent's messages.
func (f *Fold) listedPlan(text string, at Moment) {
	if !strings.Contains(text, "\n2. ") && !strings.Contains(text, "\n2) ") && !strings.Contains(text, "\n- ") && !strings.Contains(text, "\n#") {
		return
	}
	blocks := outline.Parse(text)
	for i, intro := range blocks {
		if intro.Kind == outline.Item || intro.Level > 0 && intro.Kind != outline.Heading || intro.Kind == outline.Code {
			continue
		}
		words := wordingOf(introOf(intro.Text))
		named := words.has(planWords) || words.has("plan") && (words.count() <= 3 || words.opens("plan"))
		if !named && !words.has(intentWords) || words.has(notPlanWords) {
			continue
		}
		steps := listAt(blocks[i+1:], named)
		if len(steps) == 0 && named {
			steps = numberedHeadings(blocks[i+1:])
		}
		if old := f.task.prose; len(steps) >= 2 && (named && !old.document || len(old.steps) == 0 || !old.named) {
			f.task.prose = prosePlan{steps: steps, at: at, named: named, displaced: &old}
			old.displaced = nil
			return
		}
	}
}

// introOf returns the sentence that leads into a list.
func introOf(paragraph string) string {
	all := slices.Collect(sentences(paragraph))
	return strings.Join(all[max(len(all)-1, 0):], "")
}

// dropClosingList withdraws a list that turned out to be in the turn's closing message.
func (f *Fold) dropClosingList() {
	plan := f.task.prose
	saysWhatIsLeft := slices.ContainsFunc(plan.steps, func(s proseStep) bool { return s.box == outline.Unchecked })
	if plan.displaced != nil && plan.at == f.turn.lastMessage.at && plan.edits == 0 && (!plan.named || f.turn.edited && !saysWhatIsLeft) {
		f.task.prose = *plan.displaced
	}
}

func (f *Fold) propose(text, file string, at Moment) {
	plan := documentPlan(text, at)
	if old := f.task.prose; !old.document || !slices.EqualFunc(old.steps, plan.steps, func(a, b proseStep) bool { return a.text == b.text }) {
		f.task.prose = plan
	}
	f.task.prose.file = cmp.Or(file, f.task.prose.file)
}

// pastedPlan recognises a prompt that hands over an approved plan.
func pastedPlan(prompt string, at Moment) (prosePlan, bool) {
	opening, rest, _ := strings.Cut(strings.TrimSpace(prompt), "\n")
	words := wordingOf(excerpt.Clip(opening, 400))
	if !words.has("implement|execute|carry out|follow") || !words.has(planWords) || rest == "" {
		return prosePlan{}, false
	}
	plan := documentPlan(rest, at)
	if plan.title == "" {
		plan.title = excerpt.Clip(prompt, maxText)
	}
	return plan, len(plan.steps) > 0 || words.opens("implement the following plan")
}

// documentPlan finds the steps of a whole Markdown document that is known to be a plan.
func documentPlan(text string, at Moment) prosePlan {
	blocks := outline.Parse(excerpt.Clip(text, maxPlanText))
	plan := prosePlan{at: at, named: true, document: true, steps: numberedHeadings(blocks)}
	var fallback []proseStep
	section := wording(" ")
	for i, block := range blocks {
		if block.Kind == outline.Heading {
			if section = wordingOf(block.Text); plan.title == "" {
				plan.title, section = excerpt.Line(strings.TrimPrefix(block.Text, "Plan: "), 300), " "
			}
		}
		first := i == 0 || blocks[i-1].Level == 0 || blocks[i-1].Kind == outline.Heading
		switch isSteps := section.has(stepSections) && !section.has(sideSections); {
		case section.has("verification|testing|test plan|validation|acceptance") && block.Kind != outline.Heading && plan.success.text == "":
			plan.success = note{excerpt.Line(block.Text, 240), at}
		case len(plan.steps) > 0:
		case block.Kind == outline.Heading && isSteps:
			plan.steps = subheadings(blocks[i+1:], block.Level)
		case block.Kind == outline.Item && first && isSteps:
			plan.steps = listAt(blocks[i:], true)
		case block.Kind == outline.Item && first && fallback == nil && !section.has(sideSections):
			fallback = listAt(blocks[i:], section == " ")
		}
	}
	if len(plan.steps) == 0 {
		plan.steps = fallback
	}
	return plan
}

// listAt reads the list that blocks open with.
func listAt(blocks []outline.Block, bulletsToo bool) []proseStep {
	var steps []proseStep
	for _, block := range blocks {
		top := block.Kind == outline.Item && block.Level == 1
		switch {
		case block.Level == 0 || block.Kind == outline.Heading || top && block.Ordered != blocks[0].Ordered || len(steps) == maxSteps:
			return steps
		case top && !block.Ordered && !bulletsToo && block.Box == outline.NoBox:
			return nil
		case top:
			steps = append(steps, newProseStep(block.Text, block.Box))
		case len(steps) > 0:
			steps[len(steps)-1].addDetail(block)
		}
	}
	return steps
}

var stepNumber = lazy.Regexp(`(?i)^\W*(?:(?:step|phase|task|part) +\d+\w?|\d+[.):])[\s.:)—–-]*`)

func numberedHeadings(blocks []outline.Block) []proseStep {
	first := slices.IndexFunc(blocks, func(b outline.Block) bool { return b.Kind == outline.Heading && stepNumber().MatchString(b.Text) })
	if first < 0 {
		return nil
	}
	return headingSteps(blocks[first:], func(heading outline.Block) bool {
		return heading.Level == blocks[first].Level && stepNumber().MatchString(heading.Text)
	})
}

func subheadings(blocks []outline.Block, level int) []proseStep {
	end := slices.IndexFunc(blocks, func(b outline.Block) bool { return b.Kind == outline.Heading && b.Level <= level })
	if end >= 0 {
		blocks = blocks[:end]
	}
	return headingSteps(blocks, func(heading outline.Block) bool { return heading.Level == level+1 })
}

func headingSteps(blocks []outline.Block, isStep func(outline.Block) bool) []proseStep {
	var steps []proseStep
	level := 0 // of the step whose section this is, or 0
	for _, block := range blocks {
		switch heading := block.Kind == outline.Heading; {
		case heading && isStep(block) && len(steps) < maxSteps:
			steps, level = append(steps, newProseStep(stepNumber().ReplaceAllString(block.Text, ""), outline.NoBox)), block.Level
		case heading && block.Level <= level:
			level = 0
		case level > 0:
			steps[len(steps)-1].addDetail(block)
		}
	}
	if len(steps) < 2 {
		return nil
	}
	return steps
}
