package redact

import "strings"

// A role is what a mark between a name and its value does.
type role int

const (
	ignored   role = iota // markup
	assigns               // =
	states                // ==, a dash, a particle that means "is"
	separates             // what follows is at most near
	scopes                // ends the search right after the name, as in a test's id
	ends                  // the statement or the sentence is over
)

type mark struct {
	text string
	role role
}

var marks = [...][]string{
	ignored: {
		"%20", `\t`, "\\\n", "```", "**", "[]", ">-", "|-",
		"\u00a0", "\u3000", "、", "如下", "的值", "の値", "값",
	},
	assigns: {
		":: ", ":=", ":-", ":", "=>", "=", "?=", "||=", "<- ", "%3D", "%3A",
		"：", "＝",
	},
	states: {
		"===", "==", "!==", "!=", "??", "||", "->", "- ", "-- ",
		"→", "—", "–", "│", "是", "为", "為", "改成", "换成", "改为", "设为", "设置为", "就是", "用", "は", "には", "を", "が", "는", "은", "를", "을", "가",
	},
	separates: {"/ ", "，"},
	scopes:    {"::"},
	ends:      {". ", ".\n", "; ", ";\n", "。"},
}

// markAt returns the longest mark at the offset.
func markAt(text string, at int) (found mark, ok bool) {
	for itsRole, texts := range marks {
		for _, known := range texts {
			if text[at] == known[0] && len(known) > len(found.text) && strings.HasPrefix(text[at:], known) {
				found = mark{known, role(itsRole)}
			}
		}
	}
	return found, found.text != ""
}
