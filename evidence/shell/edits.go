package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
	"mcp-recover/internal/text"
)

// output is a file that a command's output is sent to.
type output struct {
	file    string
	appends bool
}

// redirections returns the files that stdout goes to, and notes in around what they do to input and view.
func (w *walker) redirections(redirects []*syntax.Redirect, around *flow) []output {
	var outputs []output
	for _, redirect := range redirects {
		file := w.literal(redirect.Word)
		if file == "" || redirect.Hdoc != nil && len(redirect.Hdoc.Parts) > 1 {
			w.within(redirect, *around)
		}
		switch redirect.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			around.input = w.hereDocument(redirect)
		case syntax.WordHdoc:
			around.input = content{text: echoed([]string{file})}
		case syntax.RdrIn, syntax.DplIn:
			around.input = content{}
		case syntax.DplOut:
			if file != "1" && file != "2" && file != "-" {
				around.view.Hidden = true
				w.touch(file)
			}
		default:
			w.noteScratch(file)
			if redirect.N != nil && redirect.N.Value != "1" {
				around.view.Filtered = true // errors go elsewhere, so silence proves nothing
				w.touch(file)
				continue
			}
			around.view.Hidden = true
			outputs = append(outputs, output{file, redirect.Op == syntax.AppOut || redirect.Op == syntax.AppAll})
		}
	}
	return outputs
}

// touch notes that a file is written to.
func (w *walker) touch(word string) {
	if !hasWord("/dev/null /dev/stdout /dev/stderr /dev/tty", w.dialect.path(word)) {
		w.line.mayChange = true
	}
}

func (w *walker) write(to output, written content, incidental bool) {
	edit := history.Edit{Path: to.file, New: written.text}
	if written.isKnown() && !to.appends {
		edit.Op = history.Write
	}
	switch {
	case written.exact && to.appends:
		edit.Form = history.Append
	case written.exact:
		edit.Form = history.Whole
	}
	w.add(edit, incidental)
}

func (w *walker) add(edit history.Edit, incidental bool) {
	w.touch(edit.Path)
	edit.Path = w.dialect.path(edit.Path)
	isPattern := strings.ContainsAny(edit.Path, "{\n") || edit.Op != history.Delete && strings.ContainsAny(edit.Path, "*?")
	isFile := !isPattern && !strings.HasPrefix(edit.Path, "/dev/") && w.locate(edit.Path) != ""
	if isFile && len(w.line.Edits) < maxFiles {
		w.line.Edits = append(w.line.Edits, Edit{Edit: edit, Dir: w.dir, Incidental: incidental, AfterCheck: len(w.line.Checks) > 0, Last: true})
	}
}

func (w *walker) addAll(named []string, edit history.Edit, incidental bool) {
	for _, edit.Path = range named {
		w.add(edit, incidental)
	}
}

func (w *walker) noteEdits(c *command) {
	program, args := c.program, c.args
	if program == "git" && len(args) > 0 && hasWord("mv rm apply", args[0]) && !slices.Contains(args, "--cached") {
		program, args = args[0], args[1:]
	}
	switch program {
	case "tee", setContent:
		for _, file := range operands(args, "") {
			w.touch(file)
			if !w.afterPipedCheck {
				w.write(output{file, hasAny(args, "-a --append")}, c.input, !c.input.isKnown() && program == "tee")
			}
		}
	case "sed", "gsed", "perl":
		if c.editsInPlace() {
			script, named := c.inPlaceOperands()
			w.addAll(named, substitution(script, len(named)), false)
		}
	case "rm", "unlink":
		w.addAll(operands(args, ""), history.Edit{Op: history.Delete}, true)
	case "touch":
		w.addAll(operands(args, "-d -t -r"), history.Edit{Form: history.Append}, true)
	case "mv", "cp":
		w.copyFiles(args, program == "mv")
	case "apply_patch":
		for _, edit := range history.EditsFromPatch(c.input.text + strings.Join(args, "\n")) {
			w.add(edit, false)
		}
	case "apply", "patch":
		if !hasAny(args, "--check --dry-run --stat") {
			w.unifiedDiff(c.input.text)
		}
	case "python", "node", "ruby":
		w.addAll(filesWrittenBy(c.input.text+"\n"+strings.Join(args, "\n")), history.Edit{}, false)
	}
}

func (c *command) editsInPlace() bool {
	return hasWord("sed gsed perl yq awk gawk", c.program) && slices.ContainsFunc(c.args, func(arg string) bool {
		flags, _, _ := strings.Cut(arg, ".") // -i.bak
		return hasFlag([]string{flags}, "-i --in-place --inplace")
	})
}

// inPlaceOperands returns the files of sed -i or perl -i, and the script if it is an operand too.
func (c *command) inPlaceOperands() (script string, named []string) {
	const scriptFlags = "-e -f -pe -pie --expression"
	args := c.args
	if at := slices.Index(args, "-i"); at >= 0 && at+2 < len(args) && args[at+1] == "" && len(operands(args[at+2:], "")) > 1 {
		args = slices.Concat(args[:at+1], args[at+2:]) // BSD sed's empty backup suffix
	}
	named = operands(args, scriptFlags)
	if hasAny(args, scriptFlags) || len(named) == 0 {
		return "", named
	}
	return named[0], named[1:]
}

// substitution reads s/old/new/ on one file where new is plain text, the only script that says what the file now holds.
func substitution(script string, fileCount int) history.Edit {
	if fileCount == 1 && len(script) > 1 && script[0] == 's' {
		if parts := strings.Split(script, script[1:2]); len(parts) == 4 && !strings.ContainsAny(parts[2], `\&`) {
			return history.Edit{Old: parts[1], New: parts[2]}
		}
	}
	return history.Edit{}
}

func (w *walker) copyFiles(args []string, moves bool) {
	named := operands(args, "")
	if len(named) < 2 || hasFlag(args, "-t --target-directory") {
		return
	}
	sources := named[:len(named)-1]
	target := w.dialect.path(named[len(sources)])
	intoFolder := len(sources) > 1 || strings.HasSuffix(target, "/") || target == "." || target == ".."
	mayKeep := hasFlag(args, "-n -u -i --no-clobber --update")
	for _, source := range sources {
		source = w.dialect.path(source)
		if moves {
			w.add(history.Edit{Path: source, Op: history.Delete}, true)
		}
		if target == "" || intoFolder && source == "" {
			continue
		}
		edit := history.Edit{Path: files.CleanPath(target)}
		if intoFolder {
			edit.Path = files.JoinPath(target, path.Base(source))
		}
		if w.locate(source) != "" && !strings.ContainsAny(source, "*?{") && !mayKeep {
			edit.From = source
			edit.Form = history.Unchanged
		}
		w.add(edit, true)
	}
}

func (w *walker) unifiedDiff(diff string) {
	for _, section := range strings.Split("\n"+diff, "\n+++ ")[1:] {
		header, hunks, _ := strings.Cut(section, "\n")
		file, _, _ := strings.Cut(header, "\t")
		w.add(history.EditFromDiff(strings.TrimPrefix(file, "b/"), hunks+"\n"), false)
	}
}

const fileOperand = `(?:["']([^"'\n]+)["']|(\w+))`

// scriptFiles matches, in an inline script, a path given a name, and the three common ways to write a file.
var scriptFiles = text.Regexp(`(\w+) *= *(?:(?:pathlib\.)?Path\()?["']([^"'\n]+)["']\)? *(?:;|\n|$)` +
	`|open\(` + fileOperand + `, *["'][wa]` +
	`|(?:Path\(["']([^"'\n]+)["']\)|(\w+))\.write_text\(` +
	`|(?:writeFileSync|File\.write)\(` + fileOperand)

// writeCalls are cheap signs of those ways, without which the pattern is not run.
var writeCalls = []string{`'w`, `"w`, `'a'`, `"a"`, `'ab'`, `"ab"`, "write_text(", "writeFileSync(", "File.write("}

func filesWrittenBy(script string) []string {
	if !containsAny(script, writeCalls) {
		return nil
	}
	var written []string
	named := map[string]string{}
	for _, match := range scriptFiles().FindAllStringSubmatch(script, -1) {
		if match[1] != "" {
			named[match[1]] = match[2]
		} else {
			written = append(written, match[3]+match[5]+match[7]+named[match[4]+match[6]+match[8]])
		}
	}
	return written
}
