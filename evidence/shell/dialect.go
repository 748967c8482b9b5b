package shell

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Dialect is the language that a command line is written in.
type Dialect int

// The dialects.
const (
	POSIX Dialect = iota
	// GitBash is POSIX on Windows, where /c/x stands for C:\x.
	GitBash
	PowerShell
	Cmd
	// AnyWindows is one of the last three, to be told from each command's text.
	AnyWindows
)

const posixShells = "sh bash zsh dash ash ksh"

// DialectOf works out a call's dialect from the shell that the client recorded
// (or ""), the client's name for the tool, and the clean folder that it ran in.
func DialectOf(recordedShell, tool, dir string) Dialect {
	program := programName(strings.ToLower(recordedShell))
	switch {
	case program == "pwsh", program == "powershell", strings.EqualFold(tool, "powershell"):
		return PowerShell
	case program == "cmd":
		return Cmd
	case !hasDrive(dir) && !strings.HasPrefix(dir, "//"):
		return POSIX
	case hasWord(posixShells, program), tool == "Bash":
		return GitBash // a tool named "bash" in small letters runs whichever shell the user has
	}
	return AnyWindows
}

// dialectSigns are spellings that only one dialect has. The first row that matches decides.
var dialectSigns = []struct {
	dialect Dialect
	signs   []string
}{
	{PowerShell, []string{"$env:", "$null", "$LASTEXITCODE", "@'", `@"`, "-Object", "-Content", "-Item", "if ($"}},
	{GitBash, []string{"<<", "/dev/null", " /c/", " /d/", "export ", "source ", "; then", "; do", "\\\n", "|| true"}},
	{Cmd, []string{"cd /d ", " /s ", " /q ", "%ERRORLEVEL%", "%errorlevel%", `set "`, " & "}},
}

// resolve settles AnyWindows. Without a sign it is PowerShell, the clients' default there.
func (d Dialect) resolve(text string) Dialect {
	if d != AnyWindows {
		return d
	}
	for _, row := range dialectSigns {
		found := containsAny(text, row.signs)
		if found && (row.dialect != Cmd || !strings.Contains(text, ";") && !strings.HasPrefix(text, "cmd")) {
			return row.dialect
		}
	}
	first, rest, _ := strings.Cut(text, " ")
	switch {
	case isAssignment(first):
		return GitBash
	case first == "set" && isAssignment(rest):
		return Cmd
	}
	return PowerShell
}

// usesBackslash reports whether a backslash separates folders, and letter case means nothing.
func (d Dialect) usesBackslash() bool { return d == PowerShell || d == Cmd }

// path spells a word that names a file with forward slashes and a drive.
func (d Dialect) path(word string) string {
	if d == POSIX {
		return word
	}
	if strings.EqualFold(strings.TrimSuffix(word, ":"), "nul") {
		return "/dev/null"
	}
	if d == GitBash {
		rest := strings.TrimPrefix(word, "/cygdrive")
		startsWithDrive := len(rest) >= 2 && rest[0] == '/' && isLetter(rest[1])
		if startsWithDrive && (len(rest) == 2 || rest[2] == '/') {
			return strings.ToUpper(rest[1:2]) + ":/" + rest[min(3, len(rest)):]
		}
	}
	return strings.ReplaceAll(word, `\`, "/")
}

// then joins two commands so that the second runs after the first.
func (d Dialect) then(first, second string) string {
	switch d {
	case PowerShell:
		return first + "; " + second // Windows PowerShell 5 has no &&
	case Cmd:
		return first + "&& " + second // set would take a space for part of the value
	default:
		return first + " && " + second
	}
}

func hasDrive(file string) bool { return len(file) >= 2 && file[1] == ':' && isLetter(file[0]) }

func isAbsolute(file string) bool { return strings.HasPrefix(file, "/") || hasDrive(file) }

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
