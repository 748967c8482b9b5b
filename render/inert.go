package render

import (
	"regexp"
	"strings"

	"mcp-recover/internal/text"
)

// A sign makes a client act on the word that it begins, anywhere in a prompt and quoted or not.
// Brackets around the sign stop that in every client, which a backslash or backticks do not.
type sign struct {
	// acts and harmless are matched from the character before the sign.
	acts, harmless func() *regexp.Regexp
}

var signs = map[byte]sign{
	// It attaches a file, in Gemini CLI also from the middle of a word.
	'@': {text.Regexp(`^.@[^\s{]`), text.Regexp(`^(` +
		`\w@v?\d+\.\d|` + // react@18.2
		`/@[a-zA-Z][\w-]*/|` + // node_modules/@types/node
		`\w@([\w-]+\.)+([a-z]+:[\w/~]|(com|org|net|io|dev)\.?($|[^\w./-])))`)}, // git@host.example:repo, me@example.com
	// It runs a command or a skill.
	'/': {text.Regexp(`^[\s\pZ]/\w`), text.Regexp(`^./(` +
		`[\w.:-]+/|[\w-]+\.\w|` + // /usr/bin, /index.html
		`([a-zA-Z]|\d+|tmp|etc|usr|var|opt|mnt|srv|home)($|[^\w:-]))`)}, // cmd /c, cd /tmp
	// It runs a skill in Codex. A skill's name is in small letters, and a variable's mostly is not.
	'$': {text.Regexp(`^.\$\w`), text.Regexp(`^.\$([A-Z\d_]+|[a-z])($|[^\w-])`)},
}

// inert returns a line of recovered text that invokes nothing.
func inert(line string) string {
	// A word is judged by its start, so that the time stays linear.
	const reach = 200
	var out strings.Builder
	before := ' '
	for i, char := range line {
		rule, isSign := signs[line[i]]
		word := ""
		if isSign {
			word = string(before) + line[i:min(i+reach, len(line))]
		}
		if isSign && rule.acts().MatchString(word) && !rule.harmless().MatchString(word) {
			out.WriteString("[" + string(char) + "]")
		} else {
			out.WriteRune(char)
		}
		before = char
	}
	return out.String()
}

// inertLegend explains the brackets that inert has put into quotes, or is "" if there are none.
func inertLegend(quotes string) string {
	var used []string
	for _, mark := range []string{"[@]", "[/]", "[$]"} {
		if strings.Contains(quotes, mark) {
			used = append(used, mark)
		}
	}
	return If(len(used) > 0, " In the quotes, read "+strings.Join(used, " and ")+" without the brackets.")
}
