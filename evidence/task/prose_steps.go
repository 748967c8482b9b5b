package task

import (
	"slices"
	"strings"

	"mcp-recover/evidence/timeline"
	"mcp-recover/evidence/wording"
	"mcp-recover/internal/outline"
	"mcp-recover/internal/text"
)

// proseStep is one step of a plan in prose, as it was written.
type proseStep struct {
	text    string
	box     outline.Box
	files   []string // that it names
	symbols []string
	hasBody bool // so one edit is unlikely to be all of it
}

func newProseStep(text string, box outline.Box) proseStep {
	step := proseStep{text: outline.OneLine(text), box: box}
	step.files = filesNamedIn(step.text)
	step.symbols = symbolsNamedIn(step.text)
	return step
}

func (s *proseStep) addBody(block outline.Block) {
	s.hasBody = true
	if len(s.files) == 0 && block.Kind != outline.Code {
		s.files = filesNamedIn(text.Clip(block.Text, 300))
	}
}

// documentPlan finds the steps of a whole Markdown document that is known to be a plan.
func documentPlan(content string, at timeline.Moment) *prosePlan {
	blocks := outline.Parse(text.Clip(content, maxPlanText))
	plan := &prosePlan{at: at, named: true, isDocument: true}
	title := slices.IndexFunc(blocks, func(block outline.Block) bool { return block.Kind == outline.Heading })
	if title >= 0 {
		plan.title = strings.TrimPrefix(outline.OneLine(blocks[title].Text), "Plan: ")
	}
	plan.check = Quote{checkSection(blocks), at}
	plan.steps = numberedHeadings(blocks)
	if len(plan.steps) == 0 {
		plan.steps = sectionSteps(blocks, title)
	}
	return plan
}

// checkSection returns the first line under a heading such as "Verification" that names a check.
func checkSection(blocks []outline.Block) string {
	for i, heading := range blocks {
		if heading.Kind != outline.Heading || !wording.Read(heading.Text).Match(wording.CheckSection) {
			continue
		}
		for _, block := range outline.Section(blocks, i) {
			for line := range strings.Lines(block.Text) {
				if block.Kind == outline.Code && isCheckCommand(line) || namesCheckCommand(line) {
					return strings.TrimSpace(line)
				}
			}
		}
	}
	return ""
}

// sectionSteps reads the first section that is headed as steps, or else the first list outside the side sections.
func sectionSteps(blocks []outline.Block, title int) []proseStep {
	var fallback []proseStep
	var section wording.Words
	for i, block := range blocks {
		if block.Kind == outline.Heading && i != title {
			section = wording.Read(block.Text)
		}
		if section.Match(wording.SideSection) {
			continue
		}
		holdsSteps := section.Match(wording.StepSection)
		opensList := block.Kind == outline.Item && (i == 0 || blocks[i-1].Level == 0 || blocks[i-1].Kind == outline.Heading)
		var steps []proseStep
		switch {
		case holdsSteps && block.Kind == outline.Heading:
			steps = headingSteps(outline.Section(blocks, i), func(heading outline.Block) bool { return heading.Level == block.Level+1 })
		case holdsSteps && opensList:
			steps = listSteps(blocks[i:], true)
		case opensList && fallback == nil:
			fallback = listSteps(blocks[i:], section.Count() == 0)
		}
		if len(steps) > 0 {
			return steps
		}
	}
	return fallback
}

// listSteps reads the list that blocks open with.
func listSteps(blocks []outline.Block, bulletsToo bool) []proseStep {
	var steps []proseStep
	label := "" // of an item that only introduces its own list, as "In the server:" does
	for i, block := range blocks {
		isItem := block.Kind == outline.Item
		isTop := isItem && block.Level == 1
		if isTop {
			label = ""
		}
		switch {
		case block.Level == 0 || block.Kind == outline.Heading || isTop && block.Ordered != blocks[0].Ordered:
			return steps
		case isTop && !block.Ordered && !bulletsToo && block.Box == outline.NoBox:
			return nil
		case isTop && strings.HasSuffix(block.Text, ":") && i+1 < len(blocks) && blocks[i+1].Level == 2:
			label = strings.TrimSuffix(block.Text, ":")
		case isTop:
			steps = append(steps, newProseStep(block.Text, block.Box))
		case isItem && block.Level == 2 && label != "":
			steps = append(steps, newProseStep(block.Text+" ("+label+")", block.Box))
		case len(steps) > 0:
			steps[len(steps)-1].addBody(block)
		}
	}
	return steps
}

// stepNumber matches "2. ", "Step 2: " and their like in any language.
var stepNumber = text.Regexp(`^[^\pL\d]*(?:\pL+ +\d+[a-z]?\b|\d+[.):])[\s.:)—–-]*`)

func numberedHeadings(blocks []outline.Block) []proseStep {
	isNumbered := func(block outline.Block) bool {
		return block.Kind == outline.Heading && stepNumber().MatchString(block.Text)
	}
	first := slices.IndexFunc(blocks, isNumbered)
	if first < 0 {
		return nil
	}
	return headingSteps(blocks[first:], func(heading outline.Block) bool { return heading.Level == blocks[first].Level && isNumbered(heading) })
}

func headingSteps(blocks []outline.Block, isStep func(outline.Block) bool) []proseStep {
	var steps []proseStep
	level := 0 // of the step whose section this is, or 0
	for _, block := range blocks {
		isHeading := block.Kind == outline.Heading
		switch {
		case isHeading && isStep(block):
			steps = append(steps, newProseStep(stepNumber().ReplaceAllString(block.Text, ""), outline.NoBox))
			level = block.Level
		case isHeading && block.Level <= level:
			level = 0
		case level > 0:
			steps[len(steps)-1].addBody(block)
		}
	}
	if len(steps) < 2 {
		return nil
	}
	return steps
}
