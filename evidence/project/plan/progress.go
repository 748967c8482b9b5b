package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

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
func latestEntry(log string) string {
	nodes := nodesOf(text.Outline(log))
	if at := newest(nodes, headingStamp); at >= 0 {
		// The entry goes on through the undated phase headings that follow at its level.
		end := at + 1 + len(nodes[at].body)
		for end < len(nodes) && nodes[end].Level == nodes[at].Level && headingStamp(nodes[end]) == (stamp{}) && namingOf(nodes[end].Text) == asPhase {
			end += 1 + len(nodes[end].body)
		}
		if body := tail(nodes[at+1 : end]); body != "" {
			return text.Plain(nodes[at].Text) + "\n" + body
		}
	}
	if at := newest(nodes, bulletStamp); at >= 0 {
		return tail(nodes[at : at+1+len(nodes[at].body)])
	}
	return tail(withoutTitle(nodes))
}

// A stamp orders entries. Either part may be empty.
type stamp struct{ day, within string }

func (s stamp) compare(other stamp) int {
	if s.day != other.day || s.within == "" || other.within == "" {
		return cmp.Compare(s.day, other.day)
	}
	return cmp.Compare(s.within, other.within)
}

// dateIn reads the first date, if it starts within so many bytes.
func dateIn(said string, within int) (found stamp) {
	if match := datePattern().FindStringSubmatch(said); match != nil && strings.Index(said, match[0]) <= within {
		found.day = fmt.Sprintf("%s%02s%02s", match[1], match[2], match[3])
		if match[4] != "" {
			found.within = fmt.Sprintf("%02s%s", match[4], match[5])
		}
	}
	return found
}

func headingStamp(n node) stamp {
	if !n.isHeading() {
		return stamp{}
	}
	found := dateIn(n.Text, len(n.Text))
	if match := sessionName().FindStringSubmatch(text.Key(n.Text)); match != nil && found.within == "" {
		found.within = fmt.Sprintf("%04s", match[1])
	}
	return found
}

func bulletStamp(n node) stamp {
	if n.isHeading() || n.Kind == text.Code || n.Level > 1 {
		return stamp{}
	}
	return dateIn(n.Text, len("**[ "))
}

// newest returns the index of the latest stamped node, or -1. Among equals
// it follows the file's direction, since some logs run newest first.
func newest(nodes []node, stampOf func(node) stamp) int {
	stamps := make([]stamp, len(nodes))
	var stamped []int
	direction := 0 // below 0 if the log mostly runs newest first
	for i, n := range nodes {
		if stamps[i] = stampOf(n); stamps[i] == (stamp{}) {
			continue
		}
		if stamped != nil {
			direction += stamps[i].compare(stamps[stamped[len(stamped)-1]])
		}
		stamped = append(stamped, i)
	}
	if stamped == nil {
		return -1
	}
	if direction >= 0 {
		slices.Reverse(stamped)
	}
	return slices.MaxFunc(stamped, func(a, b int) int { return stamps[a].compare(stamps[b]) })
}

// written leaves out the standing tables, phases not begun and unfilled labels.
func written(nodes []node) []node {
	isUnfilled := func(n node) bool { return placeholder().MatchString(n.Text) }
	saysSomething := func(n node) bool { return !isStatusLine(n.Text) && !isUnfilled(n) }
	var kept []node
	for i := 0; i < len(nodes); i++ {
		n := nodes[i]
		opensList := i+1 < len(nodes) && nodes[i+1].Kind == text.Item && nodes[i+1].Level > n.Level
		switch {
		case n.isHeading() && templateSection().MatchString(text.Key(n.Text)),
			n.isHeading() && namingOf(n.Text) == asPhase && statedIn(n.body, 0) == waiting && !slices.ContainsFunc(n.body, saysSomething):
			i += len(n.body)
		case n.Kind == text.Code, n.Kind == text.Row && text.Key(n.Text) == "":
		case n.isHeading(), !isUnfilled(n), opensList && !isUnfilled(nodes[i+1]):
			kept = append(kept, n)
		}
	}
	return kept
}

var itemMarks = [...]string{text.NoBox: "- ", text.Unchecked: "- [ ] ", text.Begun: "- ", text.Checked: "- [x] "}

// tail returns the last lines that fit, led by the heading that they stand under.
func tail(nodes []node) string {
	var lines []string
	size := 0
	for _, n := range slices.Backward(written(nodes)) {
		line := text.FirstWords(n.Text, maxItem)
		switch {
		case n.isHeading() && lines == nil:
			continue
		case n.isHeading():
			lines = append(lines, text.Plain(line))
		case size <= maxEntry && n.Kind == text.Item:
			lines = append(lines, strings.Repeat("  ", min(n.Level-1, 4))+itemMarks[n.Box]+line)
		case size <= maxEntry:
			lines = append(lines, line)
		case lines[len(lines)-1] != text.Ellipsis:
			lines = append(lines, text.Ellipsis)
		}
		if n.isHeading() && size > maxEntry/2 {
			break
		}
		size += len(line)
	}
	slices.Reverse(lines)
	return strings.Join(lines, "\n")
}
