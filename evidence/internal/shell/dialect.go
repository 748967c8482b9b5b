package shell

import "strings"

// Dialect is the language that a command line is written in.
type Dialect int

// The dialects.
const (
	POSIX Dialect = iota
	// GitBash is POSIX on Windows, where /c/x stands for C:\x.
	GitBash
	PowerShell
	Cmd
)

// DialectOf works out a call's dialect from the shell that the client recorded
// (or ""), the client's name for the tool, and the clean folder that it ran in.
func DialectOf(recordedShell, tool, dir string) Dialect {
	if strings.Contains(strings.ToLower(recordedShell+tool), "powershell") {
		return PowerShell
	}
	if len(dir) > 1 && dir[1] == ':' {
		return GitBash
	}
	return POSIX
}
