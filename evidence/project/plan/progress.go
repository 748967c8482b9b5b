package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mcp-recover/internal/outline"
	"mcp-recover/internal/text"
)

const maxEntry = 700

var (
	datePattern = text.Regexp(`(\d{4})[-/.年] ?(\d{1,2})[-/.月] ?(\d{1,2})(?:\D{1,3}(\d{1,2}):(\d\d))?`)
	sessionName = text.Regexp(`^(?:session|sitzung|sesión|sessão|会话|會話|セッション|세션|الجلسة) ?(\d{1,3})(?: |$)`)
	// templateSection heads the template's standing tables, which close the file whatever happened last.
	templateSection = text.Regexp(`^(?:test results?|tests|errors?(?: log| encountered)?|testergebnisse|fehlerprotokoll|resultados de (?:las )?pruebas|registro de errores|测试结果|測試結果|错误日志|錯誤日誌|نتائج الاختبار|سجل الأخطاء)$|^(?:5|five) (?:question|fragen)|reboot|reinicio|重启|重啟`)
	placeholder     = text.Regexp(`^(?:-?|\[[^\]]*\]|\*[^*]+\*|_[^_]+_|[(（][^)）]*[)）]|[^:：]{1,40}[:：](?:\*\*)? *(?:\[[^\]]*\])?\s*-?)$`)
)

// latestEntry returns the end of the newest entry of a progress log, under its headings.
func latestEntry(text string) string {
	blocks := outline.Parse(text)
	if at := newest(blocks, headingStamp); at >= 0 {
		if body := tail(entryBody(blocks, at)); body != "" {
			return outline.Plain(blocks[at].Text) + "\n" + body
		}
	}
	if at := newest(blocks, bulletStamp); at >= 0 {
		return tail(append([]outline.Block{blocks[at]}, outline.Nested(blocks, at)...))
	}
	return tail(withoutTitle(blocks))
}

// A stamp orders entries. Either part may be empty.
type stamp struct{ day, within string }

func (s stamp) compare(other stamp) int {
	if s.day != other.day || s.within == "" || other.within == "" {
		return cmp.Compare(s.day, other.day)
	}
	return cmp.Compare(s.within, other.within)
}

func dateIn(text string) stamp {
	match := datePattern().FindStringSubmatch(text)
	if match == nil {
		return stamp{}
	}
	found := stamp{day: fmt.Sprintf("%s%02s%02s", match[1], match[2], match[3])}
	if match[4] != "" {
		found.within = fmt.Sprintf("%02s%s", match[4], match[5])
	}
	return found
}

func headingStamp(block outline.Block) stamp {
	if block.Kind != outline.Heading {
		return stamp{}
	}
	found := dateIn(block.Text)
	if match := sessionName().FindStringSubmatch(outline.Key(block.Text)); match != nil && found.within == "" {
		found.within = fmt.Sprintf("%04s", match[1])
	}
	return found
}

func bulletStamp(block outline.Block) stamp {
	if block.Kind == outline.Heading || block.Kind == outline.Code || block.Level > 1 {
		return stamp{}
	}
	if start := datePattern().FindStringIndex(block.Text); start == nil || start[0] > 4 {
		return stamp{}
	}
	return dateIn(block.Text)
}

// newest returns the index of the latest stamped block, or -1. Among equals
// it follows the file's direction, since some logs run newest first.
func newest(blocks []outline.Block, stampOf func(outline.Block) stamp) int {
	var best, previous stamp
	first := -1 // of the blocks with the best stamp
	last := -1
	direction := 0 // below 0 if the log mostly runs newest first
	for i, block := range blocks {
		current := stampOf(block)
		if current == (stamp{}) {
			continue
		}
		if first >= 0 {
			direction += current.compare(previous)
		}
		previous = current
		if order := current.compare(best); order > 0 || first < 0 {
			best = current
			first = i
			last = i
		} else if order == 0 {
			last = i
		}
	}
	if direction < 0 {
		return first
	}
	return last
}

// entryBody is a dated heading's section, with the undated phase headings that follow at its level.
func entryBody(blocks []outline.Block, at int) []outline.Block {
	end := at + 1 + len(outline.Section(blocks, at))
	for end < len(blocks) && blocks[end].Level == blocks[at].Level && headingStamp(blocks[end]) == (stamp{}) && phaseNaming.opens(blocks[end].Text) {
		end += 1 + len(outline.Section(blocks, end))
	}
	return blocks[at+1 : end]
}

// written leaves out the standing tables, phases not begun and unfilled labels.
func written(blocks []outline.Block) []outline.Block {
	var kept []outline.Block
	for i := 0; i < len(blocks); i++ {
		block := blocks[i]
		switch {
		case block.Kind == outline.Heading:
			section := outline.Section(blocks, i)
			notBegun := phaseNaming.opens(block.Text) && statedIn(section, 0) == waiting && !slices.ContainsFunc(section, saysSomething)
			if notBegun || templateSection().MatchString(outline.Key(block.Text)) {
				i += len(section)
				continue
			}
		case block.Kind == outline.Code, block.Kind == outline.Row && outline.Key(block.Text) == "":
			continue
		case placeholder().MatchString(block.Text) && !hasContentBelow(blocks, i):
			continue
		}
		kept = append(kept, block)
	}
	return kept
}

func saysSomething(block outline.Block) bool {
	_, isStatus := statusOnLine(block.Text)
	return !isStatus && !placeholder().MatchString(block.Text)
}

func hasContentBelow(blocks []outline.Block, at int) bool {
	if at+1 == len(blocks) {
		return false
	}
	next := blocks[at+1]
	return next.Kind == outline.Item && next.Level > blocks[at].Level && !placeholder().MatchString(next.Text)
}

// tail returns the last lines that fit, led by the heading that they stand under.
func tail(blocks []outline.Block) string {
	var lines []string
	size := 0
	cut := false
	for _, block := range slices.Backward(written(blocks)) {
		line := text.FirstWords(block.Text, maxItem)
		isHeading := block.Kind == outline.Heading
		switch {
		case isHeading && len(lines) == 0:
			continue
		case isHeading:
			lines = append(lines, outline.Plain(line))
		case size <= maxEntry:
			lines = append(lines, bullet(block)+line)
		case !cut:
			lines = append(lines, text.Ellipsis)
			cut = true
		}
		if isHeading && size > maxEntry/2 {
			break
		}
		size += len(line)
	}
	slices.Reverse(lines)
	return strings.Join(lines, "\n")
}

func bullet(block outline.Block) string {
	if block.Kind != outline.Item {
		return ""
	}
	return strings.Repeat(" ", min(block.Level-1, 4)*2) + [...]string{outline.NoBox: "- ", outline.Unchecked: "- [ ] ", outline.Begun: "- ", outline.Checked: "- [x] "}[block.Box]
}
