package host

import (
	"path"
	"slices"
	"strings"
)

var (
	// windowsExtensions mark a name whose letter case means nothing.
	windowsExtensions = []string{".exe", ".cmd", ".bat", ".ps1"}
	scriptExtensions  = []string{".js", ".mjs", ".cjs"}
	// targets start the suffix of a native binary, as in codex-aarch64-apple-darwin.
	targets = []string{"-x86_64", "-aarch64"}
	// packageSuffixes are what an npm package's name has beyond its command's, as in gemini-cli.
	packageSuffixes = []string{"-cli", "-code", "-ai", "-coding-agent"}

	scriptRunners = []string{"node", "nodejs", "bun", "deno"}
	// valueOptions are the options of script runners that take the next word.
	valueOptions = []string{"-r", "--require", "--import", "--loader", "--experimental-loader", "--env-file"}
	// shimOptions precede the script that a Windows shell runs.
	shimOptions = map[string]string{"cmd": "/c", "powershell": "-file", "pwsh": "-file"}
)

// ProgramNames lists what a process with this name and these arguments can be called:
// its own program, and the script or shim that it runs.
func ProgramNames(processName string, args []string) []string {
	names := []string{ProgramName(processName)}
	if len(args) == 0 {
		return names
	}
	first := ProgramName(args[0])
	names = append(names, first)
	if script := scriptOf(first, args[1:]); script != "" {
		names = append(names, ScriptNames(script)...)
	}
	return names
}

// ScriptNames lists what a file that is run can be called: by its own name, and by that of the npm package that holds it.
func ScriptNames(file string) []string {
	names := []string{ProgramName(file)}
	const modules = "node_modules/"
	file = strings.ReplaceAll(file, `\`, "/")
	at := strings.LastIndex(file, modules)
	if at < 0 {
		return names
	}
	name, rest, _ := strings.Cut(file[at+len(modules):], "/")
	if strings.HasPrefix(name, "@") {
		name, _, _ = strings.Cut(rest, "/")
	}
	for _, suffix := range packageSuffixes {
		name = strings.TrimSuffix(name, suffix)
	}
	return append(names, name)
}

// ProgramName reduces a program's path to what a user would type: `C:\npm\Codex.CMD` gives "codex".
func ProgramName(file string) string {
	name := file[strings.LastIndexAny(file, `/\`)+1:]
	switch extension := strings.ToLower(path.Ext(name)); {
	case slices.Contains(windowsExtensions, extension):
		name = strings.ToLower(name[:len(name)-len(path.Ext(name))])
	case slices.Contains(scriptExtensions, extension):
		name = name[:len(name)-len(extension)]
	}
	for _, target := range targets {
		name, _, _ = strings.Cut(name, target)
	}
	return strings.TrimPrefix(name, ".") // as Nix and some npm packages name the real binary
}

// scriptOf returns the file that an interpreter was given, or "".
func scriptOf(interpreter string, args []string) string {
	if option, ok := shimOptions[interpreter]; ok {
		at := slices.IndexFunc(args, func(arg string) bool { return strings.EqualFold(arg, option) })
		if at < 0 {
			return ""
		}
		return shimIn(strings.Join(args[at+1:], " "))
	}
	if !slices.Contains(scriptRunners, interpreter) {
		return ""
	}
	for i, arg := range args {
		isValue := i > 0 && slices.Contains(valueOptions, args[i-1])
		if !isValue && !strings.HasPrefix(arg, "-") && arg != "run" {
			return arg
		}
	}
	return ""
}

// shimIn returns the program at the start of a Windows command. Its path may
// hold spaces and have lost its quotes, so its extension marks where it ends.
func shimIn(command string) string {
	words := strings.Fields(strings.ReplaceAll(command, `"`, " "))
	if len(words) == 0 {
		return ""
	}
	if strings.ContainsAny(words[0], `/\`) {
		for _, word := range words {
			if slices.Contains(windowsExtensions, strings.ToLower(path.Ext(word))) {
				return word
			}
		}
	}
	return words[0]
}
