package verdict

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"mcp-recover/evidence/shell"
)

const (
	// maxLineRead is how many bytes of each line are looked at.
	maxLineRead = 1000
	// maxLabels is how many labels are taken off a line.
	maxLabels = 3
)

// reading is what an output shows.
type reading struct {
	last         [meanings]int // the number of the last line with each meaning, or 0
	testPasses   int           // how many lines say that a suite passed
	codePasses   int           // and how many, that a lint or a build did
	failed       []mark        // the different marks of the lines that show a failure
	wholeFailure bool          // some closingFailed was more than a lone count, which a test may have logged
	wholePass    int           // the last line with a pass that is more than a lone count
	ran          int           // the total on the last summary line
	lines        int
	printed      bool // it is not empty
	isJSON       bool // it is that of go test -json, which has no closing word

	echoes   map[string]*echo // the lines that the command line prints by itself
	statuses map[string]*echo // and the labels that it prints before an exit status
	quotes   quotes
}

// echo is a text that a command line may print by itself.
type echo struct {
	written int   // how many of its commands would
	printed []int // for each time that one did, the exit status behind the text, if any
}

func expect(echoes map[string]*echo, text string) {
	echoes[text] = cmp.Or(echoes[text], &echo{})
	echoes[text].written++
}

func read(line *shell.Line, output string) *reading {
	r := &reading{echoes: map[string]*echo{}, statuses: map[string]*echo{}}
	for _, echoed := range line.Echoes {
		for text := range strings.Lines(echoed) {
			expect(r.echoes, strings.TrimSpace(text))
		}
	}
	for _, label := range line.StatusLabels {
		expect(r.statuses, label)
	}
	anyName := slices.ContainsFunc(line.Checks, func(check shell.Check) bool { return check.Indirect })
	for raw := range strings.Lines(output) {
		r.lines++
		if quoted, found := quotedOutput(raw); found {
			raw = quoted
			r.isJSON = true
		}
		if text := visible(raw); text != "" && !r.isEcho(text) {
			r.readLine(text, anyName)
		}
	}
	return r
}

// isEcho notes a line that the command line printed by itself.
func (r *reading) isEcho(text string) bool {
	if e := r.echoes[text]; e != nil {
		e.printed = append(e.printed, 0)
		return true
	}
	if len(r.statuses) == 0 {
		return false
	}
	label := strings.TrimRight(text, "0123456789")
	if r.statuses[label] == nil {
		label = strings.TrimSuffix(label, "-")
	}
	e := r.statuses[label]
	status, err := strconv.Atoi(text[len(label):])
	if e == nil || err != nil {
		return false
	}
	e.printed = append(e.printed, status)
	return true
}

func (r *reading) readLine(labelled string, anyName bool) {
	text := labelled
	for range maxLabels {
		rest, found := cutLabel(text, anyName)
		if !found {
			break
		}
		text = rest
	}
	m, lone := r.classify(text)
	if m.meaning == nothing && text != labelled {
		m = markOf(labelled)
		if m.meaning != nothing {
			text = labelled // the label was part of the message
		} else if strings.HasPrefix(labelled, "[ERROR]") {
			m.meaning = symptom
		}
	}
	r.printed = r.printed || m.meaning != silence
	if m.meaning != silence && m.meaning != banner {
		r.note(m, lone)
		r.quotes.offer(text, m)
	}
}

// classify also reports whether the line is a lone count.
func (r *reading) classify(text string) (m mark, lone bool) {
	if text == "" {
		return mark{meaning: banner}, false
	}
	m = markOf(text)
	if m.meaning == banner {
		return m, false
	}
	if t := new(tally); t.read(text) {
		counted := t.mark(r.ran)
		r.ran = t.counts[total]
		if counted.meaning != nothing {
			return counted, !t.isWhole()
		}
	}
	switch {
	case (text == "OK" || text == "PASS") && r.has(noTests) && r.lines-r.last[noTests] <= 2:
		m.meaning = noTests // it closes an empty run
	case m.meaning == progressed && strings.HasPrefix(strings.TrimLeft(text, "s"), " "):
		m.meaning = noTests // pytest draws an s for each test that it skips
	case m.meaning == symptom && strings.HasPrefix(text, "not ok ") && !strings.Contains(text, "#"):
		m = mark{meaning: failure, subject: tests} // TAP, unless the test is marked # TODO
	}
	return m, false
}

func (r *reading) note(m mark, lone bool) {
	switch m.meaning {
	case failure, closingFailed:
		r.wholeFailure = r.wholeFailure || m.meaning == closingFailed && !lone
		if !slices.Contains(r.failed, m) {
			r.failed = append(r.failed, m)
		}
	case passed, closingPassed, builtAll:
		if !lone {
			r.wholePass = r.lines
		}
		if m.subject == tests {
			r.testPasses++
		} else {
			r.codePasses++
		}
	default:
	}
	r.last[m.meaning] = r.lines
}

func (r *reading) has(m meaning) bool { return r.last[m] > 0 }

// lastPass is the last line that reports a pass of more than one test or file.
func (r *reading) lastPass() int { return max(r.last[passed], r.last[closingPassed], r.last[builtAll]) }

// brokeOff reports whether the last runner that began did not get to its end.
func (r *reading) brokeOff() bool {
	return r.last[began] > max(r.lastPass(), r.last[progressed], r.last[noTests]) && !r.has(stopped)
}

// ranNoTests reports whether the output says that one of this many test runs was empty or all skipped.
func (r *reading) ranNoTests(runs int) bool {
	if r.has(onePassed) {
		return false
	}
	return r.has(oneSkipped) || r.has(noTests) && r.testPasses < runs
}

// namesFailure reports whether a test or the code is shown to be at fault, beyond a runner's closing words.
func (r *reading) namesFailure() bool {
	return slices.ContainsFunc(r.failed, func(m mark) bool { return m.subject != anyCheck })
}

// quotedOutput returns the line of the usual output that an event of go test -json holds.
func quotedOutput(event string) (line string, found bool) {
	if !strings.HasPrefix(event, "{") {
		return "", false
	}
	_, field, _ := strings.Cut(event, `,"Output":`)
	quoted, _ := strconv.QuotedPrefix(field)
	line, err := strconv.Unquote(quoted)
	return line, err == nil
}

// visible returns a line as a terminal would leave it, without indentation.
func visible(line string) string {
	if strings.IndexByte(line, '\r') >= 0 {
		line = strings.TrimRight(line, "\r\n")
		line = line[strings.LastIndexByte(line, '\r')+1:]
	}
	line = line[:min(len(line), maxLineRead)]
	if strings.IndexByte(line, '\x1b') >= 0 {
		line = ansi.Strip(line)
	}
	return strings.TrimSpace(line)
}

// cutLabel takes off one of the labels that runners put before each line of a task:
//
//	[lint]  [INFO]  [web]:  web:test:  @shop/web:  packages/web test:  web-1 |  #8 1.25  py311:
//
// A plain "name:" counts only if anyName is set, since tests log such lines too.
func cutLabel(line string, anyName bool) (rest string, found bool) {
	first, rest := cutWord(line)
	second, afterSecond := cutWord(rest)
	name, endsInColon := strings.CutSuffix(first, ":")
	switch {
	case len(name) > 2 && name[0] == '[' && name[len(name)-1] == ']':
		startsLikeName := isLetter(name[1]) || isDigit(name[1]) || name[1] == '@'
		return rest, startsLikeName && name != "[OK]" && !strings.Contains(name, "%")
	case first == "➤" && strings.HasPrefix(second, "YN"):
		return afterSecond, true
	case second == "|" && isName(first):
		return afterSecond, true
	case strings.HasPrefix(first, "#") && pattern("#.#").matches(second):
		return afterSecond, true
	case endsInColon:
		isPackage := strings.ContainsAny(name, ":@/") && !strings.Contains(name, ".")
		isPlainName := anyName && !strings.Contains(name, ".") && !slices.Contains(speakers, name)
		return rest, isName(name) && (isPackage || isPlainName)
	case strings.HasSuffix(second, ":"):
		return afterSecond, isName(first) && containsAny(second, scriptNames)
	}
	return line, false
}

func cutWord(text string) (word, rest string) {
	word, rest, _ = strings.Cut(text, " ")
	return word, strings.TrimSpace(rest)
}

// isName accepts what may name a package, a service or an environment.
func isName(word string) bool {
	return word != "" && !strings.ContainsFunc(word, func(char rune) bool {
		return !unicode.IsLower(char) && !unicode.IsDigit(char) && !strings.ContainsRune("@/:._-", char)
	})
}

// speakers are the names that programs give their own messages.
var speakers = []string{"error", "warning", "panic", "signal", "make", "ninja", "task", "sh", "bash", "zsh", "timeout", "testing", "vet", "e", "left", "right", "got", "expected", "actual"}

var scriptNames = []string{"test", "lint", "build", "check", "e2e", "coverage"}

func containsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
