package shell

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Quote makes one word of any text for a POSIX shell. A plain word stays bare.
func Quote(word string) string { return POSIX.Quote(word) }

// Quote makes one word of any text. A plain word stays bare.
func (d Dialect) Quote(word string) string {
	switch {
	case isPlainWord(word):
		return word
	case d == Cmd:
		return `"` + strings.NewReplacer(`"`, `""`, "%", `"^%"`).Replace(word) + `"`
	case d == PowerShell, d == AnyWindows:
		// PowerShell ends a string at a curly quote too.
		return "'" + strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛").Replace(word) + "'"
	}
	quoted, err := syntax.Quote(word, syntax.LangBash)
	if err != nil {
		return strconv.Quote(word) // it holds a NUL, which no path or argument can
	}
	return quoted
}

func isPlainWord(word string) bool {
	return word != "" && !strings.ContainsFunc(word, func(char rune) bool {
		return char > '~' || !isNameByte(byte(char)) && !strings.ContainsRune("/.:-", char)
	})
}

// InFolder returns a command line that runs command in dir, quoted for the dialect.
func InFolder(dir, command string, dialect Dialect) string {
	if dir == "" || dir == "." || dir == UnknownDir {
		return command
	}
	if dir[0] == '-' || dir[0] == '~' {
		dir = "./" + dir
	}
	switch dialect = dialect.resolve(command); {
	case dialect == Cmd:
		return "cd /d " + dialect.Quote(strings.ReplaceAll(dir, "/", `\`)) + " && " + command
	case dialect == PowerShell && !isPlainWord(dir):
		return dialect.then("Set-Location -LiteralPath "+dialect.Quote(dir), command)
	}
	return dialect.then("cd "+dialect.Quote(dir), command)
}
