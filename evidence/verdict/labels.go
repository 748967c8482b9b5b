package verdict

import (
	"slices"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// visible returns a line as a terminal would leave it, without indentation.
func visible(line string) string {
	line = strings.TrimRight(line, "\r\n")
	line = line[strings.LastIndexByte(line, '\r')+1:]
	line = line[:min(len(line), maxLineRead)]
	if strings.IndexByte(line, '\x1b') >= 0 {
		line = ansi.Strip(line)
	}
	return strings.TrimSpace(line)
}

// cutLabel takes off one of the labels that runners put before each line of a task:
//
//	[lint]  [INFO]  [web]:  web:test:  @shop/web:  packages/web test:  web-1 |  #8 1.25  py311:
//
// A plain "name:" counts only if anyName is set, since tests log such lines too.
func cutLabel(line string, anyName bool) (rest string, found bool) {
	first, rest := cutWord(line)
	second, afterSecond := cutWord(rest)
	name, endsInColon := strings.CutSuffix(first, ":")
	switch {
	case len(name) > 2 && name[0] == '[' && name[len(name)-1] == ']':
		startsLikeName := isLetter(name[1]) || isDigit(name[1]) || name[1] == '@'
		return rest, startsLikeName && name != "[OK]" && !strings.Contains(name, "%")
	case first == "➤" && strings.HasPrefix(second, "YN"):
		return afterSecond, true
	case second == "|" && isName(first):
		return afterSecond, true
	case pattern("#.#").matches(second) && strings.HasPrefix(first, "#"):
		return afterSecond, true
	case endsInColon:
		isPackage := strings.ContainsAny(name, ":@/") && !strings.Contains(name, ".")
		isPlainName := anyName && !strings.Contains(name, ".") && !isSpeaker(name)
		return rest, isName(name) && (isPackage || isPlainName)
	case strings.HasSuffix(second, ":"):
		return afterSecond, isName(first) && isScriptName(second)
	}
	return line, false
}

func cutWord(text string) (word, rest string) {
	end := strings.IndexFunc(text, unicode.IsSpace)
	if end < 0 {
		return text, ""
	}
	return text[:end], strings.TrimSpace(text[end:])
}

// isName accepts what may name a package, a service or an environment.
func isName(word string) bool {
	return word != "" && !strings.ContainsFunc(word, func(char rune) bool {
		return !unicode.IsLower(char) && !unicode.IsDigit(char) && !strings.ContainsRune("@/:._-", char)
	})
}

// isSpeaker recognises the names that programs give their own messages.
func isSpeaker(name string) bool {
	switch name {
	case "error", "warning", "panic", "signal", "make", "ninja", "task", "sh", "bash", "zsh", "timeout", "testing", "vet", "e", "left", "right", "got", "expected", "actual":
		return true
	}
	return false
}

func isScriptName(word string) bool {
	for _, name := range [...]string{"test", "lint", "build", "check", "e2e", "coverage"} {
		if strings.Contains(word, name) {
			return true
		}
	}
	return false
}

// silences are what clients record for a command that printed nothing.
var silences = []string{"Exit code ", "(Bash completed", "(PowerShell completed", "(no output)", "(empty)"}

// banners are what task runners print around a check.
var banners = []string{
	"$ ", "> ", "Finished in ", "Done in ", "go: downloading ",
	"=== RUN", "=== PAUSE", "=== CONT", "=== NAME",
}

func isBanner(line string) bool {
	return opensWith(line, banners) && !strings.HasPrefix(line, "> Task ")
}

func opensWith(line string, openings []string) bool {
	return slices.ContainsFunc(openings, func(opening string) bool { return strings.HasPrefix(line, opening) })
}
