package compact

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"mcp-recover/internal/text"
)

const (
	maxTitle = 120

	anyMarker = `(?:(?:cc|cursor|pm) ?[:：] ?(?:wip|todo|done|完了|作業中|requested|confirmed|依頼中|確認済|blocked)|\[in_progress\]|blocked)`
	// trailers may follow a marker: a hash, [P], depends:2, a remark in brackets, a comment.
	trailers = `(?:[^\pL\pN\[(（]|\[[^\]]*\]|[(（][^)）]*[)）]|depends: ?\S+(?:, *\S+)*)*`
)

var (
	opensWithMarker = text.Regexp(`(?i)^[^\pL\pN\[]*(?:\[[^\]]{1,12}\] *)*?\[?(` + anyMarker + `)`)
	endsWithMarker  = text.Regexp(`(?i)(` + anyMarker + `)` + trailers + `$`)
	markers         = text.Regexp(`(?i)` + anyMarker)
	wipMarker       = text.Regexp(`(?i)^(?:(?:cc|cursor) ?[:：] ?(?:wip|作業中)|\[in_progress\])$`)
	legendName      = text.Regexp(`^(?:(?:status )?(?:markers?|legend)|markers? (?:legend|reference|key))$|凡例|^マーカー`)
	currentName     = text.Regexp(`^(?:current(?: phase| focus)?|現在のフェーズ) ?`)
)

// tasksInMarkdown finds tasks whose status is WIP, and not the lines that only
// mention the marker: legends, prose, examples and other tasks' descriptions.
func tasksInMarkdown(content string) []Task {
	blocks := text.Outline(content)
	var tasks []Task
	var marked []string // headings already counted
	inLegend := false
	for i, block := range blocks {
		if block.Kind == text.Heading {
			inLegend = legendName().MatchString(text.Key(block.Text))
		}
		if inLegend && block.Kind != text.Row || !isWIP(block) {
			continue
		}
		task := newTask(block.Text)
		if block.Kind == text.Row {
			task.Title = newTask(strings.Join(block.Cells[:min(len(block.Cells)-1, 2)], " ")).Title
		}
		if block.Kind == text.Heading {
			// A phase is one task only if none of its own is counted, however often its heading is repeated.
			key := currentName().ReplaceAllString(text.Key(task.Title), "")
			repeated := slices.ContainsFunc(marked, func(other string) bool { return samePhase(key, other) })
			marked = append(marked[max(len(marked)-50, 0):], key)
			if repeated || slices.ContainsFunc(text.Section(blocks, i), isWIP) {
				continue
			}
		}
		tasks = append(tasks, task)
	}
	return tasks
}

var phaseNumber = text.Regexp(`(?:phase|フェーズ) ?(\d+)`)

func samePhase(a, b string) bool {
	if first, second := phaseNumber().FindStringSubmatch(a), phaseNumber().FindStringSubmatch(b); first != nil && second != nil {
		return first[1] == second[1] && (strings.HasPrefix(a, b) || strings.HasPrefix(b, a))
	}
	return a == b
}

func newTask(content string) Task {
	title := strings.Trim(markers().ReplaceAllStringFunc(text.Plain(content), func(marker string) string {
		if wipMarker().MatchString(marker) {
			return ""
		}
		return marker
	}), " |")
	return Task{Title: text.FirstWords(title, maxTitle), Loop: strings.Contains(strings.ToLower(content), "[ralph]")}
}

func isWIP(block text.Block) bool {
	if !strings.ContainsAny(block.Text, ":：[") {
		return false
	}
	line, _, _ := strings.Cut(block.Text, "\n")
	switch block.Kind {
	case text.Row:
		return len(block.Cells) > 1 && wipMarker().MatchString(markerAt(opensWithMarker, statusCell(block)))
	case text.Heading:
		return wipMarker().MatchString(markerAt(endsWithMarker, line))
	case text.Item:
		return isWIPItem(block, line)
	default:
		return false
	}
}

// isWIPItem wants a checkbox, or else a marker that ends a bullet with no other marker in it.
func isWIPItem(item text.Block, firstLine string) bool {
	last := cmp.Or(markerAt(endsWithMarker, firstLine), markerAt(endsWithMarker, item.Text))
	if strings.EqualFold(last, "blocked") && !strings.Contains(item.Text, "`"+last+"`") {
		last = "" // the plain word, not the marker
	}
	switch item.Box {
	case text.Unchecked, text.Begun:
		return wipMarker().MatchString(cmp.Or(last, markerAt(opensWithMarker, firstLine)))
	case text.NoBox:
		onlyMarker := len(markers().FindAllString(item.Text, 2)) == 1 && markerAt(opensWithMarker, firstLine) == ""
		isProse := strings.HasSuffix(item.Text, ".") || strings.Contains(item.Text, ": `")
		return wipMarker().MatchString(last) && onlyMarker && !isProse
	default:
		return false
	}
}

// statusCell is the last one, unless the table puts its Status column elsewhere.
func statusCell(row text.Block) string {
	at := slices.IndexFunc(row.Header, func(name string) bool {
		return slices.Contains([]string{"status", "ステータス", "状態", "状态"}, text.Key(name))
	})
	if len(row.Header) == 2 && legendName().MatchString(text.Key(row.Header[1])) {
		return ""
	}
	if at <= 0 || at == len(row.Header)-1 || len(row.Cells) != len(row.Header) {
		// An unescaped pipe pushes the status right, and a remark may trail the closing one.
		at = len(row.Cells) - 1
		for at >= max(len(row.Header), 2) && len(row.Header) > 0 && markerAt(opensWithMarker, row.Cells[at]) == "" {
			at--
		}
	}
	if strings.Contains(row.Cells[at], "→") || strings.Contains(row.Cells[at], " / ") && len(markers().FindAllString(row.Cells[at], 2)) > 1 {
		return "" // a legend's list of transitions
	}
	return row.Cells[at]
}

// markerAt returns the marker that opens or ends text, as position says, or "".
func markerAt(position func() *regexp.Regexp, text string) string {
	if match := position().FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}
