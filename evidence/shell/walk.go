package shell

import (
	"cmp"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

// maxNesting is how many shells deep a script such as bash -c '…' is read.
const maxNesting = 4

// flow is what surrounds a command.
type flow struct {
	decides     bool    // its failure would be the line's
	exitDecides bool    // so would an `exit 1` in its place
	signals     Signals // the echoes that would tell how it ended
	view        View
	piped       bool    // its output goes through another command
	optional    bool    // it may not have run
	doubtful    bool    // even if the line succeeded
	inBranch    bool    // it is in the body of a condition or a loop
	input       content // a here-document or echoed text on stdin
	enclosing   string  // the loop or wrapper without which it would not run as it did
	launch      launch  // what the wrappers of an outer shell add
}

// unwatched is the flow of a command whose exit status nothing takes up.
func (f flow) unwatched() flow {
	f.decides = false
	f.signals = Signals{}
	return f
}

// branch is the flow in the body of a condition or a loop.
func (f flow) branch() flow {
	f = f.unwatched()
	f.exitDecides = false
	f.optional = true
	f.doubtful = true
	f.inBranch = true
	f.view.Filtered = true // it is also silent if it did not run
	return f
}

// walker reads a line's commands in order, and fills in the Line.
type walker struct {
	state
	line   Line
	parser *syntax.Parser

	checkDecides bool // a check's failure would be the line's
	otherDecides bool // so would that of another program
	fallible     int  // how many programs that may well fail have been read
	risks        int  // and how many that are risky
	lastEdits    int  // the index of the latest command's first edit

	afterPipedCheck bool // the command being read takes a check's output, so what it writes is a log
}

// walkers are reused because each parser holds several kilobytes of buffers.
var walkers = sync.Pool{New: func() any { return &walker{parser: syntax.NewParser()} }}

func (w *walker) release() {
	*w = walker{parser: w.parser}
	walkers.Put(w)
}

func (w *walker) script(text string, around flow) {
	w.source = text
	if statements, ok := w.parse(text); ok {
		w.statements(statements, around)
		return
	}
	w.line.mayChange = true
	first, _, _ := strings.Cut(text, "\n")
	if words := strings.Fields(first); len(words) > 0 {
		w.run(&command{text: strings.TrimSpace(first)}, words, around.branch())
	}
}

func (w *walker) parse(text string) (statements []*syntax.Stmt, ok bool) {
	if w.dialect.usesBackslash() {
		return parseWindows(text, w.dialect)
	}
	file, err := w.parser.Parse(strings.NewReader(text), "")
	if err != nil {
		return nil, false
	}
	return file.Stmts, true
}

// textOf returns a node as it was written.
func (s *state) textOf(node syntax.Node) string {
	end := min(int(node.End().Offset()), len(s.source))
	return s.source[min(int(node.Pos().Offset()), end):end]
}

// commandText returns a simple command as it was written, without its redirections.
func (w *walker) commandText(statement *syntax.Stmt) string {
	if w.dialect.usesBackslash() {
		return w.source[statement.Position.Offset():statement.Semicolon.Offset()] // see spanning
	}
	return w.textOf(statement.Cmd)
}

func (w *walker) statements(list []*syntax.Stmt, around flow) {
	for i, statement := range list {
		if i == len(list)-1 {
			w.statement(statement, around)
			return
		}
		inner := around.unwatched()
		// `set -e` lets a failure pass that comes before the last command of `a && b`.
		stopsLine := w.errexit && asBinary(statement, syntax.AndStmt) == nil
		inner.decides = around.exitDecides && (stopsLine || passesStatusOn(list[i+1]))
		w.beforeStatusEcho(statement, list[i+1], inner)
		if w.mayHaveSucceeded {
			around = around.branch()
		}
	}
}

// statement returns the simple command that the statement was, if it was one.
func (w *walker) statement(statement *syntax.Stmt, around flow) step {
	done := step{view: opaque}
	if statement.Background || statement.Negated {
		around = around.unwatched()
		around.view.Filtered = around.view.Filtered || statement.Background
		around.doubtful = around.doubtful || statement.Background
	}
	firstEdit := len(w.line.Edits)
	outputs := w.redirections(statement.Redirs, &around)
	checksBefore := len(w.line.Checks)
	switch node := statement.Cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		done = w.call(node, w.commandText(statement), around)
	case *syntax.DeclClause:
		w.assign(node.Args, w.commandText(statement), node.Variant.Value == "export", around)
	case *syntax.BinaryCmd:
		w.binary(node, around)
	case *syntax.Block:
		w.statements(node.Stmts, around)
	case *syntax.Subshell:
		w.subshell(node.Stmts, around)
	case *syntax.TimeClause:
		if node.Stmt != nil {
			w.statement(node.Stmt, around)
		}
	case *syntax.IfClause:
		w.condition(node, around)
	case *syntax.ForClause:
		w.loop(node, around)
	default:
		w.within(node, around.branch())
	}
	for _, to := range outputs {
		w.touch(to.file)
		if len(w.line.Checks) == checksBefore && !w.afterPipedCheck {
			done.printed.exact = done.printed.exact && len(outputs) == 1
			w.write(to, done.printed, !done.printed.isKnown())
		}
	}
	for i := firstEdit; around.doubtful && i < len(w.line.Edits); i++ {
		w.line.Edits[i].Conditional = true
	}
	if len(outputs) > 0 {
		return step{content{text: done.printed.text}, View{Hidden: true}}
	}
	return done
}

func (w *walker) subshell(list []*syntax.Stmt, around flow) {
	outer := w.state
	around.exitDecides = around.decides
	w.statements(list, around)
	w.state = outer
}

func (w *walker) loop(node *syntax.ForClause, around flow) {
	w.within(node.Loop, around.branch())
	if each, ok := node.Loop.(*syntax.WordIter); ok {
		w.set(variable{name: each.Name.Value})
	}
	body := around.branch()
	body.enclosing = cmp.Or(body.enclosing, w.textOf(node))
	body.launch.repeats = body.launch.repeats || around.piped || around.view.Hidden
	w.statements(node.Do, body)
}

// within reads the commands inside any node, such as the $(…) in a word.
func (w *walker) within(node syntax.Node, around flow) {
	syntax.Walk(node, func(inner syntax.Node) bool {
		switch inner := inner.(type) {
		case *syntax.Stmt:
			w.statement(inner, around)
		case *syntax.CmdSubst:
			w.subshell(inner.Stmts, around.captured())
		case *syntax.ProcSubst:
			w.subshell(inner.Stmts, around.captured())
		default:
			return true
		}
		return false
	})
}

// captured is the flow inside $(…).
func (f flow) captured() flow {
	f = f.unwatched()
	f.view.Hidden = true
	f.input = content{}
	return f
}

func (w *walker) condition(node *syntax.IfClause, around flow) {
	test := around.unwatched()
	test.exitDecides = false
	test.signals.Success = w.signalOf(around, node.Then...)
	if node.Else != nil && len(node.Else.Cond) == 0 {
		test.signals.Failure = w.signalOf(around, node.Else.Then...)
	}
	w.statements(node.Cond, test)
	w.statements(node.Then, around.branch())
	if node.Else != nil {
		w.condition(node.Else, around.branch())
	}
}

func (w *walker) binary(node *syntax.BinaryCmd, around flow) {
	left := around
	right := around
	switch node.Op {
	case syntax.AndStmt:
		left.signals.Success = cmp.Or(w.signalOf(around, node.Y), around.signals.Success)
	case syntax.OrStmt:
		left = around.unwatched()
		left.decides = w.keepsFailure(node.Y, around)
		left.signals.Failure = w.signalOf(around, node.Y)
		right = around.unwatched()
		right.view.Filtered = true
	default:
		w.pipeline(node, around)
		return
	}
	right.optional = true
	fallible := w.fallible
	w.statement(node.X, left)
	right.doubtful = right.doubtful || node.Op == syntax.OrStmt || w.fallible > fallible && !around.decides
	w.statement(node.Y, right)
}

// appendStages adds a pipeline's commands from left to right.
func appendStages(stages []*syntax.Stmt, node *syntax.BinaryCmd) []*syntax.Stmt {
	if left := asBinary(node.X, syntax.Pipe, syntax.PipeAll); left != nil {
		return append(appendStages(stages, left), node.Y)
	}
	return append(stages, node.X, node.Y)
}

func (w *walker) pipeline(node *syntax.BinaryCmd, around flow) {
	stages := appendStages(make([]*syntax.Stmt, 0, 4), node)
	firstCheck := len(w.line.Checks)
	outer := w.afterPipedCheck
	var later View // what the stages after the first check do to its output
	input := around.input
	for i, stage := range stages {
		inner := around
		if i < len(stages)-1 && !w.pipefail {
			inner = around.unwatched()
		}
		if status := around.signals.Status; status != nil && status.ofFirstStage {
			inner.signals.Status = nil
			if i == 0 {
				inner.signals.Status = status
			}
		}
		inner.piped = around.piped || i < len(stages)-1
		inner.exitDecides = inner.decides
		inner.input = input
		w.afterPipedCheck = len(w.line.Checks) > firstCheck
		done := w.statement(stage, inner)
		if w.afterPipedCheck {
			later = later.and(done.view)
		}
		input = done.printed
	}
	w.afterPipedCheck = outer
	for i := firstCheck; i < len(w.line.Checks); i++ {
		w.line.Checks[i].View = w.line.Checks[i].View.and(later)
	}
}
