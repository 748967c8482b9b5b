package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Signals are the echoes by which a line tells how a check ended. Any may be nil.
type Signals struct {
	Status  *Signal // check; echo "exit: $?"
	Success *Signal // check && echo OK
	Failure *Signal // check || echo broken
}

// Signal is one such echo. The checks of `a && b && echo OK` share it.
type Signal struct {
	Text    string // the line that it prints; for a status, what comes before the number
	Nth     int    // for a status, its index in Line.StatusLabels
	Certain bool   // what it reports on was started, so that its absence means something
	Shared  bool   // it also reports on a program that is no check

	ofFirstStage bool // it prints the status of a pipeline's first command
}

// pipeStatus is the variable for that status. PowerShell's $LASTEXITCODE is parsed as it.
const pipeStatus = "PIPESTATUS"

// share notes that a program other than a check could have set the signals off.
func (s Signals) share() {
	for _, signal := range [...]*Signal{s.Status, s.Success, s.Failure} {
		if signal != nil {
			signal.Shared = true
		}
	}
}

// signalOf returns the signal that the statements open with, or nil.
func (w *walker) signalOf(around flow, list ...*syntax.Stmt) *Signal {
	if len(list) == 0 || around.view.Hidden || around.piped {
		return nil
	}
	if block, ok := list[0].Cmd.(*syntax.Block); ok && len(list[0].Redirs) == 0 {
		return w.signalOf(around, block.Stmts...)
	}
	args, _ := simpleCall(list[0], "echo")
	text := strings.TrimSpace(echoed(w.literals(args)))
	if text == "" || strings.Contains(text, "\n") {
		return nil
	}
	return &Signal{Text: text, Certain: !around.optional}
}

// beforeStatusEcho reads a statement, and ties its checks to the next one if that is `echo "exit: $?"`.
func (w *walker) beforeStatusEcho(statement, next *syntax.Stmt, around flow) {
	if !around.view.Hidden && !around.piped {
		around.signals.Status = w.statusSignal(next)
	}
	checksBefore := len(w.line.Checks)
	w.statement(statement, around)
	if signal := around.signals.Status; signal != nil && len(w.line.Checks) > checksBefore {
		signal.Nth = len(w.line.StatusLabels)
		w.line.StatusLabels = append(w.line.StatusLabels, signal.Text)
	}
}

func (w *walker) statusSignal(statement *syntax.Stmt) *Signal {
	args, _ := simpleCall(statement, "echo")
	if len(args) == 0 {
		return nil
	}
	before, status := cutStatus(args[len(args)-1].Parts)
	if status == "" {
		return nil
	}
	words := append(w.literals(args[:len(args)-1]), w.literal(&syntax.Word{Parts: before}))
	return &Signal{Text: strings.TrimLeft(strings.Join(words, " "), " "), ofFirstStage: status == pipeStatus}
}

// cutStatus splits off the $? or ${PIPESTATUS[0]} that a word ends with, and names it.
func cutStatus(parts []syntax.WordPart) (before []syntax.WordPart, status string) {
	last := len(parts) - 1
	if last < 0 {
		return nil, ""
	}
	switch part := parts[last].(type) {
	case *syntax.DblQuoted:
		if inner, status := cutStatus(part.Parts); status != "" {
			return slices.Concat(parts[:last], inner), status
		}
	case *syntax.ParamExp:
		index, _ := part.Index.(*syntax.Word)
		ofFirst := part.Index == nil || index != nil && index.Lit() == "0"
		if part.Param != nil && ofFirst && hasWord("? "+pipeStatus, part.Param.Value) {
			return parts[:last], part.Param.Value
		}
	}
	return nil, ""
}

// passesStatusOn recognises `exit $?`.
func passesStatusOn(statement *syntax.Stmt) bool {
	args, _ := simpleCall(statement, "exit")
	if len(args) != 1 {
		return false
	}
	_, status := cutStatus(args[0].Parts)
	return status != ""
}

// keepsFailure reports whether `check || handler` still fails the line, as `|| exit 1` does.
func (w *walker) keepsFailure(handler *syntax.Stmt, around flow) bool {
	if block, ok := handler.Cmd.(*syntax.Block); ok && len(block.Stmts) > 0 {
		handler = block.Stmts[len(block.Stmts)-1]
	}
	if passesStatusOn(handler) {
		return around.exitDecides
	}
	if _, ok := simpleCall(handler, "false"); ok {
		return around.decides
	}
	args, _ := simpleCall(handler, "exit")
	return around.exitDecides && len(args) == 1 && strings.Trim(w.literal(args[0]), "0") != ""
}
