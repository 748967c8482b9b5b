package task

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"mcp-recover/evidence/shell"
	"mcp-recover/evidence/wording"
)

const maxNames = 8

var (
	fileEndings = strings.Fields("go py js jsx ts tsx mjs rs java kt cs rb php c h cc cpp hpp md json yaml yml toml sql sh css html vue swift txt xml proto")
	bareFiles   = []string{"README", "CHANGELOG", "Makefile", "Dockerfile"}
)

// tokens splits a text into runs of the characters that paths and identifiers are made of.
func tokens(text string) []string {
	parts := strings.FieldsFunc(text, func(char rune) bool {
		isWord := char < unicode.MaxASCII && (unicode.IsLetter(char) || unicode.IsDigit(char))
		return !isWord && !strings.ContainsRune("_./-", char)
	})
	for i, part := range parts {
		parts[i] = strings.TrimRight(part, ".-/")
	}
	return parts
}

func isFileName(token string) bool {
	ending := path.Ext(token)
	return len(token) > len(ending) && slices.Contains(fileEndings, strings.TrimPrefix(ending, ".")) || slices.Contains(bareFiles, token)
}

func filesNamedIn(text string) []string {
	names := slices.DeleteFunc(tokens(text), func(token string) bool { return !isFileName(token) })
	return names[:min(len(names), maxNames)]
}

// symbolsNamedIn finds names from code: apply_code, applyCode, Cart.total and total().
func symbolsNamedIn(text string) []string {
	var symbols []string
	for _, token := range tokens(text) {
		if isFileName(token) || strings.ContainsAny(token, "/-") || len(symbols) == maxNames {
			continue
		}
		last := token[strings.LastIndexByte(token, '.')+1:]
		isMember := len(last) > 2 && len(token) > len(last)+2
		isCalled := strings.Contains(text, token+"(")
		isCompound := len(last) > 2 && (strings.Contains(last[1:], "_") || isCamelCase(last))
		if isMember || isCompound || isCalled && len(last) > 2 {
			symbols = append(symbols, last)
		}
	}
	return symbols
}

func isCamelCase(word string) bool {
	for i := 1; i < len(word); i++ {
		if unicode.IsLower(rune(word[i-1])) && unicode.IsUpper(rune(word[i])) {
			return true
		}
	}
	return false
}

// isNamed reports whether a name from a text means this file.
func isNamed(file, name string) bool {
	base := path.Base(file)
	return strings.HasSuffix("/"+file, "/"+strings.TrimPrefix(name, "./")) || strings.TrimSuffix(base, path.Ext(base)) == name
}

func isCheckCommand(text string) bool {
	const longest = 300
	return len(text) <= longest && len(shell.Analyze(text, shell.POSIX).Checks) > 0
}

// namesCheckCommand finds a check between backticks, whatever the language around it.
func namesCheckCommand(text string) bool {
	return slices.ContainsFunc(wording.CodeSpans(text), isCheckCommand)
}
