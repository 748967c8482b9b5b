// Package plan reads task_plan.md and the progress.md beside it. Agents write
// both freehand and in any language, so the template is only one of the shapes read.
package plan

import (
	"fmt"
	"slices"
	"strings"

	"mcp-recover/evidence/host"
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

	remarks host.Remarks // without their Path
	lines   []string
	anchor  int // the current phase's line
}

func parse(content string) *Plan {
	p := &Plan{}
	p.remarks.AddIf(len(content) > maxPlan, host.Remark{Kind: host.PlanCut, Limit: maxPlan >> 10})
	content = text.Clip(content, maxPlan)
	// A private key can be told only from the whole text, not from the lines that Frame picks.
	p.lines = strings.Split(strings.TrimRight(redact.Lines(text.WithoutComments(content)), "\n"), "\n")
	blocks := text.Outline(content)
	nodes := nodesOf(promoteBoldTitles(blocks))
	phases := findPhases(nodes)
	p.Summary = schemas.TaskPlan{Goal: labelled(blocks, goalName().MatchString), NextStep: labelled(blocks, nextStepName().MatchString), PhasesTotal: len(phases)}

	// A status above the first section is the whole task's.
	top := withoutTitle(nodes)
	finished := statedIn(top[:max(slices.IndexFunc(top, node.isHeading), 0)], 0) == done
	marked := 0 // phases in progress
	left := 0   // open tasks of finished phases
	for i, each := range phases {
		switch {
		case finished && !each.hasStatus():
			phases[i].stated = done
		case each.stated == active && !each.loose:
			marked++
		case !each.isOpen():
			left += len(openAmong(each.tasks))
		}
	}
	open := slices.DeleteFunc(slices.Clone(phases), func(each phase) bool { return !each.isOpen() })
	p.Summary.PhasesDone = len(phases) - len(open)
	p.remarks.AddIf(phases == nil, host.Remark{Kind: host.NoPhases})
	p.remarks.AddIf(len(phases) >= maxPhases, host.Remark{Kind: host.PhasesCut, Limit: maxPhases})
	p.remarks.AddIf(marked > 1, host.Remark{Kind: host.SeveralActive, Count: marked})
	p.remarks.AddIf(left > 0, host.Remark{Kind: host.ItemsLeftBehind, Count: left})
	if len(open) > 0 {
		current := choose(open, pointer(blocks))
		p.remarks.AddIf(finished, host.Remark{Kind: host.FinishedYetOpen})
		p.remarks.AddIf(!current.hasStatus(), host.Remark{Kind: host.PhaseGuessed})
		p.setCurrent(current, open)
		if current.isBareRow() {
			p.Unfinished = append(p.Unfinished, tasksBeside(nodes, phases, current)...)
		}
	}
	if len(open) > 0 || phases == nil {
		p.addUnderWay(nodes)
	}
	p.Unfinished = p.bounded(p.Unfinished, host.ItemsCut)
	p.Summary.OtherOpen = p.bounded(p.Summary.OtherOpen, host.OpenPhasesCut)
	return p
}

func (p *Plan) setCurrent(current phase, open []phase) {
	p.Phase = &schemas.Phase{Title: text.Clip(current.title, maxItem), Status: current.status()}
	p.anchor = current.Line
	p.Unfinished = openAmong(current.tasks)
	for _, other := range open {
		switch {
		case other.Line == current.Line:
		case other.loose, other.isBareRow() && other.number != "" && other.number == current.number:
			p.Unfinished = append(p.Unfinished, openAmong(other.tasks)...)
		default:
			p.Summary.OtherOpen = append(p.Summary.OtherOpen, other.title)
		}
	}
}

// addUnderWay adds the list items, wherever they stand, that are marked as under way.
func (p *Plan) addUnderWay(nodes []node) {
	for _, n := range nodes {
		if found := n.task(); found.status == active && n.Kind == text.Item && len(p.Unfinished) <= maxItems && !slices.Contains(p.Unfinished, found.text) {
			p.Unfinished = append(p.Unfinished, found.text)
		}
	}
}

func (p *Plan) bounded(texts []string, ifCut host.RemarkKind) []string {
	p.remarks.AddIf(len(texts) > maxItems, host.Remark{Kind: ifCut, Limit: maxItems})
	texts = texts[:min(len(texts), maxItems)]
	for i, content := range texts {
		texts[i] = text.Clip(content, maxItem)
	}
	return texts
}

// choose returns the current phase: one marked active, else the one pointed to,
// else the first. The pointer may be a number, a title or a sentence.
func choose(open []phase, pointer string) phase {
	if marked := slices.DeleteFunc(slices.Clone(open), func(p phase) bool { return p.stated != active }); len(marked) > 0 {
		open = marked
	}
	var meanings []func(phase) bool // the likeliest first
	for _, number := range numbersIn(pointer) {
		meanings = append(meanings, func(p phase) bool { return p.number == number })
	}
	if key := text.Key(pointer); key != "" && meanings == nil {
		isPart := func(p phase) bool {
			return p.name != "" && (strings.Contains(key, p.name) || strings.HasPrefix(p.name, key))
		}
		meanings = append(meanings, func(p phase) bool { return p.name == key }, isPart)
	}
	for _, pointsTo := range meanings {
		if at := slices.IndexFunc(open, pointsTo); at >= 0 {
			return open[at]
		}
	}
	return open[0]
}

// pointer returns the text that names the current phase.
func pointer(blocks []text.Block) string {
	if said := labelled(blocks, pointerName().MatchString); said != "" {
		return text.Plain(said)
	}
	for _, block := range blocks {
		if said := text.Plain(block.Text); block.Kind != text.Code && strings.HasPrefix(strings.ToLower(said), "currently in ") {
			return said
		}
	}
	return ""
}

func labelled(blocks []text.Block, accept func(key string) bool) string {
	return text.FirstWords(text.Labelled(blocks, accept), maxItem)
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
		if line = strings.TrimRight(line, " \t"); line != "" {
			kept = append(kept, text.Clip(line, 2*maxItem))
		}
	}
	p.Phase.Lines = fmt.Sprintf("%d-%d", first, last)
	p.Phase.Excerpt = text.Clip(strings.Join(kept, "\n"), maxExcerpt)
}

func withoutTitle(nodes []node) []node {
	if len(nodes) > 0 && nodes[0].isTitle {
		return nodes[1:]
	}
	return nodes
}
