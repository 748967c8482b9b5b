package shell

import (
	"slices"
	"strings"
)

// IsPlainRead recognises at a glance the POSIX lines with which agents look
// around, such as `nl -ba a.go | sed -n '1,80p'`. They are most lines, and their
// analysis would hold no check, edit, risk, git effect or temporary path, so it
// can be put off. False means nothing.
func IsPlainRead(text string) bool {
	for rest := text; ; {
		length, ok := plainCommandLength(rest)
		if !ok || !isLook(rest[:length]) {
			return false
		}
		if rest = strings.TrimLeft(rest[length:], "|&;\n "); rest == "" {
			return !containsAny(text, notable)
		}
	}
}

// notable are the parts of a line that make even a read worth its analysis.
var notable = slices.Concat([]string{"--pre", "--output", "/tmp/", "/var/folders/", "/Temp/"}, secretFiles)

// plainCommandLength measures the first command, unless it expands or redirects anything.
func plainCommandLength(text string) (length int, ok bool) {
	for at := 0; at < len(text); at++ {
		switch char := text[at]; char {
		case '|', '&', ';', '\n':
			return at, true
		case '\'', '"':
			quoted, _, closed := strings.Cut(text[at+1:], text[at:at+1])
			if !closed || char == '"' && (strings.ContainsAny(quoted, "$`") || strings.HasSuffix(quoted, `\`)) {
				return 0, false
			}
			at += len(quoted) + 1
		case '>':
			rest := strings.TrimPrefix(strings.TrimPrefix(text[at:], ">&1"), ">/dev/null")
			if rest != "" && strings.IndexAny(rest, " ;\n") != 0 {
				return 0, false
			}
			at = len(text) - len(rest) - 1
		case '<', '$', '`', '\\', '(', ')', '#':
			return 0, false
		}
	}
	return len(text), true
}

func isLook(command string) bool {
	program, arguments, _ := strings.Cut(command, " ")
	subcommand, rest, _ := strings.Cut(arguments, " ")
	switch program {
	case "cat", "head", "tail", "nl", "wc", "ls", "grep", "rg", "cut", "pwd", "cd", "echo", "printf", "true":
		return true
	case "sort":
		return !strings.Contains(arguments, "o")
	case "find":
		return !containsAny(arguments, []string{"-delete", "-exec", "-ok", "-fprint", "-fls"})
	case "git":
		return hasWord("status diff log show grep blame ls-files rev-parse merge-base", subcommand) || arguments == "branch --show-current"
	case "gh":
		verb, _, _ := strings.Cut(rest, " ")
		return hasWord("pr issue run", subcommand) && hasWord("view list diff checks", verb) && !strings.Contains(strings.ToLower(rest), "delete")
	case "sed":
		lines, isQuiet := strings.CutPrefix(arguments, "-n '")
		files, prints := strings.CutPrefix(strings.TrimLeft(lines, "0123456789,")+" ", "p' ")
		return isQuiet && prints && !strings.ContainsAny(files, `'"`) && !strings.Contains(" "+files, " -")
	}
	return false
}
