package shell

import "strings"

// IsPlainRead recognises at a glance the POSIX lines with which agents read
// files, such as `nl -ba a.go | sed -n '1,80p'`. Their analysis would hold no
// check, edit, git effect or temporary path, so it can be put off. False means nothing.
func IsPlainRead(text string) bool {
	for stage := range strings.SplitSeq(text, " | ") {
		program, arguments, _ := strings.Cut(stage, " ")
		switch program {
		case "cat", "head", "tail", "nl", "wc", "ls", "grep", "rg":
		case "sed":
			arguments = afterLineRange(arguments)
		default:
			return false
		}
		if !arePlainArguments(arguments) || program == "sed" && strings.Contains(" "+arguments, " -") {
			return false
		}
	}
	return true
}

// afterLineRange cuts "-n '1,80p'" off sed's arguments. Anything else gives a text that is not plain.
func afterLineRange(arguments string) string {
	lines, isQuiet := strings.CutPrefix(arguments, "-n '")
	files, prints := strings.CutPrefix(strings.TrimLeft(lines, "0123456789,"), "p'")
	if !isQuiet || !prints || files != "" && files[0] != ' ' {
		return "'"
	}
	return files
}

// arePlainArguments admits short flags, numbers and relative paths.
func arePlainArguments(arguments string) bool {
	for i := range len(arguments) {
		if char := arguments[i]; !isNameByte(char) && char != ' ' && char != '.' && char != '/' && char != '-' {
			return false
		}
	}
	isAbsolute := strings.HasPrefix(arguments, "/") || strings.Contains(arguments, " /")
	return !isAbsolute && !strings.Contains(arguments, "--")
}
