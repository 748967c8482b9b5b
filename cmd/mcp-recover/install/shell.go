package install

import (
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"mcp-recover/evidence/shell"
)

var (
	// plainFolders matches the folders at the start of a path that no shell needs quoted.
	plainFolders = regexp.MustCompile(`^[\w:./-]*/`)
	plainPath    = regexp.MustCompile(`^[\w:./-]*$`)
	// quotedParts alternates between what bash or PowerShell acts on between double quotes, and what neither does.
	quotedParts = regexp.MustCompile("([$`“”„]+)|[^$`“”„]+")
)

// programWord returns how a hook's command line names a program.
func programWord(path, system string) string {
	if system == "windows" {
		return windowsWord(strings.ReplaceAll(path, `\`, "/"))
	}
	return shell.Quote(path)
}

// windowsWord quotes a path for Git Bash and PowerShell alike, since which of
// them runs a hook depends on the client and on what is installed.
//
// PowerShell takes a line that starts with a quote for a string, and bash does
// not know its "&". Both accept quotes within a word: C:/"Program Files/x.exe".
func windowsWord(path string) string {
	if plainPath.MatchString(path) {
		return path
	}
	start := plainFolders.FindString(path)
	var word strings.Builder
	word.WriteString(start)
	for _, part := range quotedParts.FindAllStringSubmatch(path[len(start):], -1) {
		quote := `"`
		if part[1] != "" {
			quote = "'"
		}
		word.WriteString(quote + part[0] + quote)
	}
	return word.String()
}

// shellLine is for showing a command to a person.
func shellLine(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = shell.Quote(word)
	}
	return strings.Join(quoted, " ")
}

// hookProgram finds our program in a command line that runs the hook and nothing else.
// The span includes PowerShell's call operator, if the line starts with one.
func hookProgram(line string) (span, bool) {
	rest, hasOperator := strings.CutPrefix(line, "& ")
	script, err := syntax.NewParser().Parse(strings.NewReader(rest), "")
	if err != nil || len(script.Stmts) != 1 {
		return span{}, false
	}
	call, ok := script.Stmts[0].Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) < 2 || call.Args[1].Lit() != "hook" {
		return span{}, false
	}
	word := span{int(call.Args[0].Pos().Offset()), int(call.Args[0].End().Offset())}
	if hasOperator {
		word = span{0, word.end + len(line) - len(rest)}
	}
	if word.end > len(line) {
		return span{}, false
	}
	return word, isOurProgram(strings.NewReplacer(`"`, "", "'", "").Replace(line[word.start:word.end]))
}
