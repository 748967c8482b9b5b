package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"mcp-recover/evidence/history"
)

// flow is what surrounds a command.
type flow struct {
	decides bool
	view    View
	input   string // a here-document or echoed text on stdin
}

type walker struct {
	line              Line
	source            string
	nesting           int
	dir               string
	errexit, pipefail bool
}

func (w *walker) script(text string, around flow, nesting int) {
	var file *syntax.File
	if strings.ContainsAny(text, "|&;<>()$`\\\"'\n#*?{[=~") && nesting <= maxNesting && isShallow(text) {
		parser, _ := parsers.Get().(*syntax.Parser)
		file, _ = parser.Parse(strings.NewReader(text), "")
		parsers.Put(parser)
		if file == nil || len(file.Stmts) == 0 {
			file, around = nil, flow{}
			text, _, _ = strings.Cut(text, "\n")
		}
	}
	outerSource, outerNesting := w.source, w.nesting
	w.source, w.nesting = text, nesting
	if file == nil {
		w.run(strings.Fields(text), strings.TrimSpace(text), around)
	} else {
		w.statements(file.Stmts, around)
	}
	w.source, w.nesting = outerSource, outerNesting
}

// isShallow guards the recursive parser against a line built to exhaust the stack.
func isShallow(text string) bool {
	return len(text) < 64<<10 || strings.Count(text, "(")+strings.Count(text, "{")+strings.Count(text, "|")+strings.Count(text, "&") < 20000
}

func (w *walker) statements(list []*syntax.Stmt, around flow) {
	for i, statement := range list {
		inner := around
		inner.decides = around.decides && (w.errexit || i == len(list)-1)
		label, echoed := "", false
		if i+1 < len(list) && !around.view.Hidden && !around.view.Filtered {
			label, echoed = statusLabel(list[i+1])
		}
		inner.decides = inner.decides || echoed
		checks := len(w.line.Checks)
		if w.statement(statement, inner); echoed && len(w.line.Checks) > checks {
			w.line.StatusLabels = append(w.line.StatusLabels, label)
		}
	}
}

func (w *walker) statement(statement *syntax.Stmt, around flow) {
	around.decides = around.decides && !statement.Background && !statement.Negated
	targets := w.redirections(statement.Redirs, &around)
	checksBefore := len(w.line.Checks)
	content := ""
	switch node := statement.Cmd.(type) {
	case *syntax.CallExpr:
		content = w.call(node, around)
	case *syntax.BinaryCmd:
		w.binary(node, around)
	case *syntax.Subshell:
		outer := w.dir
		w.statements(node.Stmts, around)
		w.dir = outer
	case *syntax.Block:
		w.statements(node.Stmts, around)
	case *syntax.TimeClause:
		if node.Stmt != nil {
			w.statement(node.Stmt, around)
		}
	case *syntax.IfClause:
		for branch := node; branch != nil; branch = branch.Else {
			w.statements(slices.Concat(branch.Cond, branch.Then), flow{view: around.view})
		}
	case *syntax.ForClause:
		w.statements(node.Do, flow{view: around.view})
	case *syntax.WhileClause:
		w.statements(node.Do, flow{view: around.view})
	}
	if len(w.line.Checks) == checksBefore {
		for _, target := range targets {
			w.write(target, content)
		}
	}
}

func (w *walker) binary(node *syntax.BinaryCmd, around flow) {
	left, right := around, around
	switch node.Op {
	case syntax.OrStmt:
		left.decides = false
	case syntax.Pipe, syntax.PipeAll:
		left.decides = around.decides && w.pipefail
		if filter, ok := node.Y.Cmd.(*syntax.CallExpr); ok {
			left.view = left.view.through(unwrap(literals(filter.Args)))
		} else {
			left.view.Filtered, left.view.OnlyGood = true, true
		}
		right.input = printedBy(node.X)
	default:
	}
	w.statement(node.X, left)
	w.statement(node.Y, right)
}

// call returns what the command prints, where that is plain from its words.
func (w *walker) call(node *syntax.CallExpr, around flow) string {
	for _, assignment := range node.Assigns {
		if assignment.Value == nil {
			continue
		}
		for _, part := range assignment.Value.Parts {
			if captured, ok := part.(*syntax.CmdSubst); ok {
				w.statements(captured.Stmts, flow{view: View{Hidden: true}})
			}
		}
	}
	start, end := min(int(node.Pos().Offset()), len(w.source)), min(int(node.End().Offset()), len(w.source))
	return w.run(literals(node.Args), w.source[start:max(start, end)], around)
}

// quiet programs neither fail in a check's place nor run for long.
var quiet = []string{"cd", "pushd", "popd", "set", "export", "echo", "printf", "true", ":", "cat", "tee", "head", "tail", "sleep", "wc", "sort"}

func (w *walker) run(words []string, text string, around flow) (printed string) {
	c := unwrap(words)
	if c.text = text; c.program == "" {
		return ""
	}
	for i := range w.line.Edits {
		w.line.Edits[i].Last = false
	}
	if script, ok := inlineScript(c); ok {
		w.script(script, around, w.nesting+1)
		return ""
	}
	w.noteScratch(c.args...)
	w.builtin(c)
	if kind, ok := checkKind(c); ok {
		variables := leadingAssignments(text)
		narrow := variables != "" || slices.ContainsFunc(c.args, func(arg string) bool { return hasWord(testFilters, arg) || strings.Contains(arg, "::") })
		key := variables + c.program + " " + strings.Join(slices.DeleteFunc(slices.Clone(c.args), isVerbosity), " ")
		w.line.Checks = append(w.line.Checks, Check{Text: text, Key: key, Dir: w.dir, Kind: kind, Narrow: narrow, Decides: around.decides, View: around.view})
		w.line.Blames = around.decides
	} else {
		w.edits(c, around.input)
		w.line.Blames = w.line.Blames && slices.Contains(quiet, c.program)
	}
	if !slices.Contains(quiet, c.program) {
		w.line.Programs = append(w.line.Programs, append([]string{c.program}, c.args...))
	}
	if w.line.Risk == "" {
		w.line.Risk = riskOf(c)
	}
	w.line.Git |= gitEffect(c)
	if printed = c.prints(around.input); printed != "" && !around.view.Hidden {
		w.line.Echoes = append(w.line.Echoes, printed)
	}
	return printed
}

const testFilters = "-run -k -t -g --grep --filter --tests --testNamePattern"

func leadingAssignments(text string) string {
	rest := text
	for {
		word, after, _ := strings.Cut(rest, " ")
		if !strings.Contains(word, "=") {
			return text[:len(text)-len(rest)]
		}
		rest = after
	}
}

func isVerbosity(arg string) bool {
	return slices.Contains([]string{"-v", "-vv", "-q", "--verbose", "--quiet", "-count=1"}, arg)
}

func (w *walker) builtin(c command) {
	switch {
	case c.program == "set":
		w.pipefail = w.pipefail || slices.Contains(c.args, "pipefail")
		w.errexit = w.errexit || len(c.args) > 0 && strings.HasPrefix(c.args[0], "-") && strings.Contains(c.args[0], "e")
	case c.program != "cd" && c.program != "pushd":
	case len(c.args) != 1 || c.args[0] == "" || c.args[0] == "-" || c.args[0][0] == '~':
		w.dir = UnknownDir
	case w.dir != UnknownDir || path.IsAbs(c.args[0]):
		w.dir = history.JoinPath(w.dir, c.args[0])
	}
}
