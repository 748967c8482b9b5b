// Package plan reads task_plan.md and the progress.md beside it. Agents write
// both freehand and in any language, so the template is only one of the shapes read.
package plan

import (
	"fmt"
	"slices"
	"strings"

	"mcp-recover/internal/outline"
	"mcp-recover/internal/redact"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

const (
	maxPlan    = 512 << 10 // real plans stay under 100 KB
	maxItem    = 400
	maxItems   = 60
	maxExcerpt = 16 << 10
)

// Plan is what a task_plan.md says about the work in hand.
type Plan struct {
	Summary    schemas.TaskPlan
	Phase      *schemas.Phase // nil when every phase is done, or there are none
	Unfinished []string

	warnings []string
	lines    []string
	anchor   int // the current phase's line
}

func parse(content string) *Plan {
	p := &Plan{}
	if len(content) > maxPlan {
		content = text.Clip(content, maxPlan)
		p.warnings = []string{"is over 512 KB; only that much was read"}
	}
	blocks := outline.Parse(content)
	phases := findPhases(blocks)
	// A private key can be told only from the whole text, not from the lines that Frame picks.
	p.lines = strings.Split(strings.TrimRight(redact.Lines(outline.WithoutComments(content)), "\n"), "\n")
	p.Summary = schemas.TaskPlan{Goal: labelled(blocks, goalName().MatchString), NextStep: labelled(blocks, nextStepName().MatchString), PhasesTotal: len(phases)}
	finished := wholeStatus(blocks) == done
	for i, ph := range phases {
		if finished && ph.hasNoStatus() {
			phases[i].stated = done
		}
	}
	current := choose(phases, pointer(blocks))
	for i, ph := range phases {
		switch {
		case ph.status() == done:
			p.Summary.PhasesDone++
		case i == current:
			p.Phase = &schemas.Phase{Title: text.Clip(ph.title, maxItem), Status: ph.status()}
			p.anchor = ph.line
			p.Unfinished = slices.Concat(ph.open(), p.Unfinished)
		case ph.loose, ph.isBareRow() && ph.number != "" && ph.number == phases[current].number:
			p.Unfinished = append(p.Unfinished, ph.open()...)
		default:
			p.Summary.OtherOpen = append(p.Summary.OtherOpen, ph.title)
		}
	}
	if current >= 0 && phases[current].isBareRow() {
		p.Unfinished = append(p.Unfinished, strayTasks(blocks, phases)...)
	}
	if current >= 0 || len(phases) == 0 {
		p.Unfinished = p.bounded("unfinished items", append(p.Unfinished, markedElsewhere(blocks, p.Unfinished)...))
	}
	p.Summary.OtherOpen = p.bounded("open phases", p.Summary.OtherOpen)
	p.warnings = append(p.warnings, contradictions(phases, current, finished)...)
	return p
}

func (p *Plan) bounded(what string, texts []string) []string {
	if len(texts) > maxItems {
		p.warnings = append(p.warnings, fmt.Sprintf("has %d %s; the first %d are listed", len(texts), what, maxItems))
		texts = texts[:maxItems]
	}
	for i, content := range texts {
		texts[i] = text.Clip(content, maxItem)
	}
	return texts
}

// choose returns the index of the current phase: one marked active, else the
// one pointed to if it is not done, else the first not done, else -1.
func choose(phases []phase, pointer string) int {
	marked := func(p phase) bool { return p.stated == active }
	open := func(p phase) bool { return p.status() != done }
	for _, eligible := range []func(phase) bool{marked, open} {
		for _, pointsTo := range append(pointerMeanings(pointer), func(phase) bool { return true }) {
			if at := slices.IndexFunc(phases, func(p phase) bool { return eligible(p) && pointsTo(p) }); at >= 0 {
				return at
			}
		}
	}
	return -1
}

// pointerMeanings lists what a pointer may mean, the likeliest first. It may be a number, a title or a sentence.
func pointerMeanings(pointer string) []func(phase) bool {
	numbers := append(phaseNaming.mentions(pointer), stepNaming.mentions(pointer)...)
	if match := leadingNumber().FindStringSubmatch(pointer); match != nil {
		numbers = slices.Insert(numbers, 0, strings.ToLower(match[1]))
	}
	var tests []func(phase) bool
	for _, number := range numbers {
		tests = append(tests, func(p phase) bool { return p.number == number })
	}
	if key := outline.Key(pointer); key != "" && len(numbers) == 0 {
		tests = append(tests,
			func(p phase) bool { return p.name == key },
			func(p phase) bool {
				return p.name != "" && (strings.Contains(key, p.name) || strings.HasPrefix(p.name, key))
			})
	}
	return tests
}

// pointer returns the text that names the current phase.
func pointer(blocks []outline.Block) string {
	if text := labelled(blocks, pointerName().MatchString); text != "" {
		return outline.Plain(text)
	}
	for _, block := range blocks {
		if text := outline.Plain(block.Text); block.Kind != outline.Code && strings.HasPrefix(strings.ToLower(text), "currently in ") {
			return text
		}
	}
	return ""
}

func labelled(blocks []outline.Block, accept func(key string) bool) string {
	return text.FirstWords(outline.Labelled(blocks, accept), maxItem)
}

// wholeStatus returns the status stated above the first section, which is the whole task's.
func wholeStatus(blocks []outline.Block) schemas.StepStatus {
	blocks = withoutTitle(blocks)
	if end := slices.IndexFunc(blocks, func(b outline.Block) bool { return b.Kind == outline.Heading }); end >= 0 {
		return statedIn(blocks[:end], 0)
	}
	return unstated
}

// contradictions names the ways in which a plan disagrees with itself.
func contradictions(phases []phase, current int, finished bool) []string {
	var found []string
	marked := 0 // phases in progress
	left := 0   // open items of finished phases
	for _, p := range phases {
		if p.stated == active && !p.loose {
			marked++
		} else if p.status() == done {
			left += len(p.open())
		}
	}
	if len(phases) == 0 {
		found = append(found, "has no phases or checklist; read it whole")
	}
	if len(phases) >= maxPhases {
		found = append(found, fmt.Sprintf("has more phases or items than the %d that were read", maxPhases))
	}
	if marked > 1 {
		found = append(found, fmt.Sprintf("marks %d phases as in progress", marked))
	}
	if left > 0 {
		found = append(found, fmt.Sprintf("has unchecked items in finished phases (%d)", left))
	}
	if current >= 0 && finished {
		found = append(found, "says at the top that the task is finished, yet a phase is open")
	}
	if current >= 0 && phases[current].hasNoStatus() {
		found = append(found, "gives the current phase no status or checkbox, so it is a guess")
	}
	return found
}

// Frame sets the current phase's excerpt to the lines within radius of it, redacted and without comments.
func (p *Plan) Frame(radius int) {
	if p.Phase == nil {
		return
	}
	first := max(min(p.anchor, len(p.lines))-radius, 1)
	last := min(p.anchor+radius, len(p.lines))
	var kept []string
	for _, line := range p.lines[first-1 : last] {
		line = strings.TrimRight(line, " \t")
		if line != "" {
			kept = append(kept, text.Clip(line, 2*maxItem))
		}
	}
	p.Phase.Lines = fmt.Sprintf("%d-%d", first, last)
	p.Phase.Excerpt = text.Clip(strings.Join(kept, "\n"), maxExcerpt)
}

func withoutTitle(blocks []outline.Block) []outline.Block {
	if len(blocks) > 0 && blocks[0].Kind == outline.Heading && blocks[0].Level == 1 {
		return blocks[1:]
	}
	return blocks
}
