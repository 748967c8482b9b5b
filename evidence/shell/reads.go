package shell

import (
	"cmp"
	"slices"
	"strings"
)

// maxReads is how many files Line.Reads holds.
const maxReads = 50

// reader is a program that prints the files that it is given.
type reader struct {
	programs    string
	valued      string // its flags that take a value
	hasScript   bool   // its first operand is a script
	scriptFlags string // unless one of these gives it
}

var readers = []reader{
	{"cat tac less more bat xxd od strings", "", false, ""},
	{"head tail", "-n -c", false, ""},
	{"nl", "-b -w -s -v -n", false, ""},
	{"sed gsed", "-e -f", true, "-e -f"},
	{"awk gawk", "-F -v -f", true, "-f"},
	{"jq yq", "-f", true, "-f"},
}

var readersOf = byProgram(readers, func(row *reader) string { return row.programs })

func (w *walker) noteReads(c command) {
	rows := readersOf()[c.program]
	if len(rows) == 0 || c.editsInPlace() || rows[0].hasScript && hasAny(c.args, "--arg --argjson") {
		return
	}
	isScript := rows[0].hasScript && !hasAny(c.args, rows[0].scriptFlags)
	for _, word := range operands(c.args, rows[0].valued) {
		if !isScript {
			w.noteRead(word)
		}
		isScript = false
	}
}

func (w *walker) noteRead(word string) {
	if word == "" || strings.HasPrefix(word, "/dev/") || len(w.line.Reads) == maxReads {
		return
	}
	if file := cmp.Or(w.locate(word), word); !slices.Contains(w.line.Reads, file) {
		w.line.Reads = append(w.line.Reads, file)
	}
}
