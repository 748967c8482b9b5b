package shell

import "strings"

// looks lists programs that only read. sed counts unless it edits in place.
func looks(program string) bool {
	switch program {
	case "cat", "sed", "grep", "rg", "ls", "head", "tail", "nl", "wc", "pwd", "tree", "which", "stat":
		return true
	}
	return false
}

// isPlainLook recognises, without parsing, a pipeline that only reads files.
// Most commands are such, and the parser is the dearest step of a long
// transcript. Anything doubtful is left to the parser.
func isPlainLook(text string) bool {
	if strings.Contains(text, "tmp") || strings.Contains(text, "/folders/") || strings.Contains(text, "Temp") {
		return false // it may name a scratch folder
	}
	for more := true; more; {
		text = strings.TrimLeft(text, " ")
		program, _, _ := strings.Cut(text, " ")
		end := stageEnd(text)
		if end < len(program) || !looks(program) || program == "sed" && !strings.HasPrefix(text, "sed -n ") || program == "sed" && strings.Contains(text[:end], "-i") {
			return false
		}
		text, more = strings.CutPrefix(text[end:], "|")
	}
	return true
}

// stageEnd returns the offset of the next pipe or the text's end, or -1 at anything but words and quotes.
func stageEnd(text string) int {
	var quote byte
	for at := range len(text) {
		switch char := text[at]; {
		case char == quote:
			quote = 0
		case quote == '\'':
		case char == '$' || char == '`' || char == 0 || char == '\\' && (quote == 0 || strings.HasPrefix(text[at:], `\"`)):
			return -1
		case quote != 0:
		case char == '\'' || char == '"':
			quote = char
		case char == '|':
			return at
		case char == '&' || char == ';' || char == '<' || char == '>' || char == '(' || char == ')' || char == '#' || char == '\n':
			return -1
		}
	}
	if quote != 0 {
		return -1
	}
	return len(text)
}
