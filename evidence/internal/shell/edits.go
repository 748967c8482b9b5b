package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/lazy"
)

const maxEdits = 200

// target is a file that output is sent to.
type target struct {
	file    string
	appends bool
}

func (w *walker) redirections(redirects []*syntax.Redirect, around *flow) []target {
	var targets []target
	for _, redirect := range redirects {
		file := literal(redirect.Word)
		switch redirect.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			around.input = hereDocument(redirect)
		case syntax.RdrOut, syntax.AppOut, syntax.RdrAll, syntax.AppAll, syntax.RdrClob:
			w.noteScratch(file)
			if redirect.N != nil && redirect.N.Value != "1" {
				around.view.Filtered = true // errors go elsewhere, so silence proves nothing
				continue
			}
			around.view.Hidden = true
			targets = append(targets, target{file, redirect.Op == syntax.AppOut || redirect.Op == syntax.AppAll})
		default:
		}
	}
	return targets
}

func (w *walker) write(to target, content string) {
	edit := history.Edit{Path: to.file, New: content}
	if content != "" && !to.appends {
		edit.Op = history.Write
	}
	w.add(edit, content == "")
}

func (w *walker) add(edit history.Edit, incidental bool) {
	file := edit.Path
	unplaced := w.dir == UnknownDir && !path.IsAbs(file)
	if file == "" || unplaced || strings.ContainsAny(file, "{\n") || edit.Op != history.Delete && strings.ContainsAny(file, "*?") || file[0] == '~' || strings.HasPrefix(file, "/dev/") || len(w.line.Edits) == maxEdits {
		return
	}
	w.line.Edits = append(w.line.Edits, Edit{Edit: edit, Dir: w.dir, Incidental: incidental, AfterCheck: len(w.line.Checks) > 0, Last: true})
}

func (w *walker) addAll(files []string, op history.Op, incidental bool) {
	for _, file := range files {
		w.add(history.Edit{Path: file, Op: op}, incidental)
	}
}

func (w *walker) edits(c command, input string) {
	if c.program == "git" && len(c.args) > 0 && hasWord("mv rm apply", c.args[0]) {
		c = command{program: c.args[0], args: c.args[1:]}
	}
	switch c.program {
	case "tee":
		for _, file := range operands(c.args, "") {
			if len(w.line.Checks) == 0 {
				w.write(target{file, slices.Contains(c.args, "-a")}, input)
			}
		}
	case "sed", "gsed", "perl":
		w.inPlace(c)
	case "rm":
		w.addAll(operands(c.args, ""), history.Delete, true)
	case "touch":
		w.addAll(operands(c.args, "-d -t -r"), history.Modify, true)
	case "mv", "cp":
		w.copyOrMove(c)
	case "apply_patch":
		for _, edit := range history.EditsFromPatch(input + strings.Join(c.args, "\n")) {
			w.add(edit, false)
		}
	case "apply", "patch":
		w.unifiedDiff(c, input)
	case "python", "node", "ruby":
		w.addAll(filesWrittenBy(input+"\n"+strings.Join(c.args, "\n")), history.Modify, false)
	}
}

func (w *walker) inPlace(c command) {
	if !slices.ContainsFunc(c.args, func(arg string) bool {
		flags, _, _ := strings.Cut(arg, ".")
		return strings.HasPrefix(arg, "--in-place") || strings.HasPrefix(arg, "-") && len(flags) <= 6 && !strings.HasPrefix(arg, "--") && strings.Contains(flags, "i")
	}) {
		return
	}
	const scriptFlags = "-e -f -pe -pie --expression"
	args := c.args
	if at := slices.Index(args, "-i"); at >= 0 && at+2 < len(args) && args[at+1] == "" && len(operands(args[at+2:], "")) > 1 {
		args = slices.Delete(slices.Clone(args), at+1, at+2) // BSD sed's empty backup suffix
	}
	files, script := operands(args, scriptFlags), ""
	if !slices.ContainsFunc(args, func(arg string) bool { return hasWord(scriptFlags, arg) }) && len(files) > 0 {
		script, files = files[0], files[1:]
	}
	for _, file := range files {
		edit := history.Edit{Path: file}
		// Only a substitution of plain text in one file says what that file now holds.
		if parts := strings.Split(script, script[min(1, len(script)):min(2, len(script))]); len(files) == 1 && len(parts) == 4 && parts[0] == "s" && !strings.ContainsAny(parts[2], `\&`) {
			edit.Old, edit.New = parts[1], parts[2]
		}
		w.add(edit, false)
	}
}

func (w *walker) copyOrMove(c command) {
	files := operands(c.args, "")
	if len(files) != 2 {
		return
	}
	if c.program == "mv" {
		w.add(history.Edit{Path: files[0], Op: history.Delete}, true)
	}
	if strings.HasSuffix(files[1], "/") || files[1] == "." {
		files[1] = path.Join(files[1], path.Base(files[0]))
	}
	w.add(history.Edit{Path: files[1]}, true)
}

func (w *walker) unifiedDiff(c command, diff string) {
	if slices.Contains(c.args, "--check") || slices.Contains(c.args, "--dry-run") {
		return
	}
	for _, section := range strings.Split("\n"+diff, "\n+++ ")[1:] {
		header, hunks, _ := strings.Cut(section, "\n")
		file, _, _ := strings.Cut(header, "\t")
		w.add(history.EditFromDiff(strings.TrimPrefix(file, "b/"), hunks+"\n"), false)
	}
}

const fileOperand = `(?:["']([^"'\n]+)["']|(\w+))`

// scriptFiles matches, in an inline script, a path given a name, and the three common ways to write a file.
var scriptFiles = lazy.Regexp(`(\w+) *= *(?:(?:pathlib\.)?Path\()?["']([^"'\n]+)["']\)? *(?:;|\n|$)` +
	`|open\(` + fileOperand + `, *["'][wa]` +
	`|(?:Path\(["']([^"'\n]+)["']\)|(\w+))\.write_text\(` +
	`|(?:writeFileSync|File\.write)\(` + fileOperand)

func filesWrittenBy(script string) []string {
	if !strings.Contains(script, "write") && !strings.Contains(script, "dump") {
		return nil
	}
	var files []string
	named := map[string]string{}
	for _, match := range scriptFiles().FindAllStringSubmatch(script, -1) {
		if match[1] != "" {
			named[match[1]] = match[2]
		} else {
			files = append(files, match[3]+match[5]+match[7]+named[match[4]+match[6]+match[8]])
		}
	}
	return files
}
