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

// In marks, a longer one comes before its prefix.
var marks = []mark{
	{":: ", assigns},
	{"::", scopes},
	{":=", assigns},
	{":-", assigns},
	{":", assigns},
	{"===", states},
	{"==", states},
	{"=>", assigns},
	{"=", assigns},
	{"!==", states},
	{"!=", states},
	{"?=", assigns},
	{"??", states},
	{"||=", assigns},
	{"||", states},
	{"->", states},
	{"<- ", assigns},
	{"%3D", assigns},
	{"%3A", assigns},
	{"%20", ignored},
	{`\t`, ignored},
	{"\\\n", ignored},
	{"```", ignored},
	{"**", ignored},
	{"[]", ignored},
	{">-", ignored},
	{"|-", ignored},
	{"- ", states},
	{"-- ", states},
	{"/ ", separates},
	{". ", ends},
	{".\n", ends},
	{"; ", ends},
	{";\n", ends},
	{"：", assigns},
	{"＝", assigns},
	{"→", states},
	{"—", states},
	{"–", states},
	{"│", states},
	{"\u00a0", ignored},
	{"\u3000", ignored},
	{"。", ends},
	{"，", separates},
	{"、", ignored},
	{"是", states},
	{"为", states},
	{"為", states},
	{"改成", states},
	{"换成", states},
	{"改为", states},
	{"设为", states},
	{"设置为", states},
	{"就是", states},
	{"用", states},
	{"如下", ignored},
	{"的值", ignored},
	{"の値", ignored},
	{"값", ignored},
	{"は", states},
	{"には", states},
	{"を", states},
	{"が", states},
	{"는", states},
	{"은", states},
	{"를", states},
	{"을", states},
	{"가", states},
}

func markAt(text string, at int) (found mark, ok bool) {
	for _, known := range marks {
		if text[at] == known.text[0] && strings.HasPrefix(text[at:], known.text) {
			return known, true
		}
	}
	return mark{}, false
}
