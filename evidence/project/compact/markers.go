package compact

import (
	"cmp"
	"slices"
	"strings"

	"mcp-recover/internal/text"
)

const (
	wip       = `(?:cc|cursor) ?[:：] ?(?:wip|作業中)|\[in_progress\]`
	anyMarker = `(?:(?:cc|cursor|pm) ?[:：] ?(?:wip|todo|done|完了|作業中|requested|confirmed|依頼中|確認済|blocked)|\[in_progress\]|blocked)`
	// trailers may follow a marker: a hash, [P], depends:2, a remark in brackets, a comment.
	trailers = `(?:[^\pL\pN\[(（]|\[[^\]]*\]|[(（][^)）]*[)）]|depends: ?\S+(?:, *\S+)*)*`
)

var (
	opensWithMarker = text.Regexp(`(?i)^(?:[^\pL\pN\[]*(?:\[[^\]]{1,12}\] *)*?\[?(` + anyMarker + `))?`)
	endsWithMarker  = text.Regexp(`(?i)(?:(` + anyMarker + `)` + trailers + `)?$`)
	markers         = text.Regexp(`(?i)` + anyMarker)
	wipMarker       = text.Regexp(`(?i)` + wip)
	legendName      = text.Regexp(`^(?:(?:status )?(?:markers?|legend)|markers? (?:legend|reference|key))$|凡例|^マーカー`)
	statusName      = text.Regexp(`^(?:status|ステータス|状態|状态)$`)
	currentName     = text.Regexp(`^(?:current(?: phase| focus)?|現在のフェーズ) ?`)
	phaseNumber     = text.Regexp(`(?:phase|フェーズ) ?\d+`)
)

func openingMarker(said string) string { return opensWithMarker().FindStringSubmatch(said)[1] }
func closingMarker(said string) string { return endsWithMarker().FindStringSubmatch(said)[1] }
func isWIPMarker(marker string) bool   { return wipMarker().MatchString(marker) }
func hasLoopTag(said string) bool      { return strings.Contains(strings.ToLower(said), "[ralph]") }

func titleOf(said string) string {
	return text.FirstWords(strings.Trim(wipMarker().ReplaceAllString(text.Plain(said), ""), " |"), 120)
}

// tasksInMarkdown finds tasks whose status is WIP, and not the lines that only
// mention the marker: legends, prose, examples and other tasks' descriptions.
func tasksInMarkdown(content string) []task {
	blocks := text.Outline(content)
	var tasks []task
	var counted []string // the latest headings
	inLegend := false
	for i, block := range blocks {
		if block.Kind == text.Heading {
			inLegend = legendName().MatchString(text.Key(block.Text))
		}
		if inLegend && block.Kind != text.Row || !isWIP(block) {
			continue
		}
		title := titleOf(cmp.Or(strings.Join(block.Cells[:min(max(len(block.Cells)-1, 0), 2)], " "), block.Text))
		if block.Kind == text.Heading {
			// A phase is one task only if none of its own is counted, however often its heading is repeated.
			key := currentName().ReplaceAllString(text.Key(title), "")
			repeated := slices.ContainsFunc(counted, func(other string) bool { return samePhase(key, other) })
			counted = append(counted[max(len(counted)-50, 0):], key)
			if repeated || slices.ContainsFunc(text.Section(blocks, i), isWIP) {
				continue
			}
		}
		tasks = append(tasks, task{title, hasLoopTag(block.Text)})
	}
	return tasks
}

// samePhase lets one heading with a phase's number be a longer form of the other.
func samePhase(a, b string) bool {
	number := phaseNumber().FindString(a)
	return a == b || number != "" && number == phaseNumber().FindString(b) && strings.HasPrefix(max(a, b), min(a, b))
}

func isWIP(block text.Block) bool {
	if !strings.ContainsAny(block.Text, ":：[") || !wipMarker().MatchString(block.Text) {
		return false
	}
	line, _, _ := strings.Cut(block.Text, "\n")
	last := cmp.Or(closingMarker(line), closingMarker(block.Text))
	if strings.EqualFold(last, "blocked") && !strings.Contains(block.Text, "`"+last+"`") {
		last = "" // the plain word, not the marker
	}
	switch {
	case len(block.Cells) > 1:
		return isWIPMarker(openingMarker(statusCell(block)))
	case block.Kind == text.Heading:
		return isWIPMarker(last)
	case block.Box.IsOpen():
		return isWIPMarker(cmp.Or(last, openingMarker(line)))
	}
	// Without a checkbox, the marker must end a bullet and be the only one in it.
	isBullet := block.Kind == text.Item && block.Box == text.NoBox
	isProse := strings.HasSuffix(block.Text, ".") || strings.Contains(block.Text, ": `")
	return isBullet && !isProse && isWIPMarker(last) && !hasSeveralMarkers(block.Text) && openingMarker(line) == ""
}

func hasSeveralMarkers(said string) bool { return len(markers().FindAllString(said, 2)) > 1 }

// statusCell is the last one, unless the table puts its Status column elsewhere.
func statusCell(row text.Block) string {
	at := slices.IndexFunc(row.Header, func(name string) bool { return statusName().MatchString(text.Key(name)) })
	if at <= 0 || len(row.Cells) != len(row.Header) {
		// An unescaped pipe pushes the status right, and a remark may trail the closing one.
		at = len(row.Cells) - 1
		for at >= max(len(row.Header), 2) && len(row.Header) > 0 && openingMarker(row.Cells[at]) == "" {
			at--
		}
	}
	cell := row.Cells[at]
	isLegend := len(row.Header) == 2 && legendName().MatchString(text.Key(row.Header[1]))
	listsTransitions := strings.Contains(cell, "→") || strings.Contains(cell, " / ") && hasSeveralMarkers(cell)
	if isLegend || listsTransitions {
		return ""
	}
	return cell
}
