package trajectory

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"mcp-recover/evidence/excerpt"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/internal/outline"
	"mcp-recover/evidence/internal/shell"
	"mcp-recover/internal/lazy"
	"mcp-recover/schemas"
)

// prosePlan is a plan that no record gives a status for. A step counts as done
// only on evidence: the agent's word, or edits that it then moved on from.
type prosePlan struct {
	steps     []proseStep // copied before any change, since a snapshot may share them
	title     string
	file      string
	success   note
	at        Moment
	named     bool // it was called a plan
	document  bool // it came from a plan mode or from the user
	accepted  bool // the user has said yes to it
	displaced *prosePlan
	edits     int
}

type proseStep struct {
	text      string
	box       outline.Box
	files     []string
	symbols   []string
	detailed  bool // it has a body, so one edit is unlikely to be all of it
	touched   []string
	named     bool // an edit held one of its symbols
	settled   bool // a file was written whole, or the agent then turned to something else
	saidDone  bool
	announced bool
	editsThen int // the plan's edit count when it was announced
}

var (
	fileName   = lazy.Regexp(`[\w./-]*\w\.[A-Za-z]\w{0,5}\b|\b(?:README|CHANGELOG|Makefile|Dockerfile)\b`)
	symbolName = lazy.Regexp(`\b[A-Za-z]\w*(?:_\w+|[a-z][A-Z]\w*)\b|\b\w+\(\)`)
)

const fileEndings = " go py js jsx ts tsx mjs rs java kt cs rb php c h cc cpp hpp md json yaml yml toml sql sh css html vue swift txt xml proto "

func newProseStep(text string, box outline.Box) proseStep {
	s := proseStep{text: excerpt.Line(text, 240), box: box, saidDone: box == outline.Checked || strings.Contains(text, "✅")}
	s.files = filesNamedIn(s.text)
	for _, symbol := range symbolName().FindAllString(fileName().ReplaceAllString(s.text, " "), 8) {
		s.symbols = append(s.symbols, strings.TrimSuffix(symbol, "()"))
	}
	return s
}

func filesNamedIn(text string) []string {
	return slices.DeleteFunc(fileName().FindAllString(text, 8), func(name string) bool {
		return strings.Contains(name, ".") && !strings.Contains(fileEndings, " "+path.Ext(name)[1:]+" ")
	})
}

func (s *proseStep) addDetail(block outline.Block) {
	if s.detailed = true; len(s.files) == 0 && block.Kind != outline.Code {
		s.files = filesNamedIn(excerpt.Clip(block.Text, 300))
	}
}

// naming returns the name by which the step mentions a file, or "".
func (s *proseStep) naming(file string) string {
	for _, name := range s.files {
		if strings.HasSuffix(file, "/"+strings.TrimPrefix(name, "./")) || strings.TrimSuffix(path.Base(file), path.Ext(file)) == name {
			return name
		}
	}
	return ""
}

func (p *prosePlan) awaitsApproval() bool { return p.named && len(p.steps) > 0 && p.edits == 0 }

func (p *prosePlan) isUnderWay() bool {
	return slices.ContainsFunc(p.steps, func(s proseStep) bool { return !s.saidDone && len(s.touched) == 0 })
}

// credit gives an edit to the one step that it fits best: by symbol, else the first open one that names the file.
func (p *prosePlan) credit(file string, edit history.Edit, at Moment) {
	if len(p.steps) == 0 || !at.after(p.at) {
		return
	}
	p.edits++
	holdsSymbol := func(s proseStep) bool {
		return slices.ContainsFunc(s.symbols, func(symbol string) bool {
			return strings.Contains(edit.New, symbol) && !strings.Contains(edit.Old, symbol)
		})
	}
	i := slices.IndexFunc(p.steps, func(s proseStep) bool {
		return !s.saidDone && !s.named && holdsSymbol(s) && (s.naming(file) != "" || len(s.files) == 0)
	})
	if i < 0 {
		i = slices.IndexFunc(p.steps, func(s proseStep) bool { return !s.saidDone && s.naming(file) != "" })
	}
	if i < 0 {
		return
	}
	p.steps = slices.Clone(p.steps)
	s := &p.steps[i]
	if name := path.Base(file); !slices.Contains(s.touched, name) {
		s.touched = append(slices.Clone(s.touched), name)
	}
	s.named, s.settled = s.named || holdsSymbol(*s), edit.Op == history.Write
}

// settle notes that the agent has turned from its edits to something else, unless that names the same files.
func (p *prosePlan) settle(next string) {
	for i, s := range p.steps {
		if len(s.touched) > 0 && !s.settled && !slices.ContainsFunc(s.touched, func(name string) bool { return strings.Contains(next, name) }) {
			p.steps = slices.Clone(p.steps)
			p.steps[i].settled = true
		}
	}
}

var stepMention = lazy.Regexp(`(?i)\b(?:steps?|phases?|tasks?|items?) #?(\d+)(?: *(?:and|&|,|-|–|to|through) *(\d+)\b)?`)

const (
	finishing phrases = "done|complete|completed|finished|in place"
	starting  phrases = "now|next|starting|start|on to|onto|moving"
)

// hear takes the agent's narration, such as "Step 2 is done, now step 3".
func (p *prosePlan) hear(sentence string, words wording) {
	if len(p.steps) == 0 || !words.has("step|steps|phase|phases|task|tasks|item|items") {
		return
	}
	p.steps = slices.Clone(p.steps)
	for clause := range strings.FieldsFuncSeq(sentence, func(char rune) bool { return strings.ContainsRune(",;—", char) }) {
		mentions, words := stepMention().FindAllStringSubmatch(clause, 2), wordingOf(clause)
		done := (words.has(finishing) || strings.Contains(clause, "✅")) && !words.has(negations) && !words.has(hedges) && !words.has("when|after|almost|partly|half|to complete")
		for n, mention := range mentions {
			first, _ := strconv.Atoi(mention[1])
			last, _ := strconv.Atoi(mention[2])
			for i := max(first, 1) - 1; i < min(max(first, last), len(p.steps)); i++ {
				if s := &p.steps[i]; done && n == 0 {
					s.saidDone = true
				} else if !s.announced && (words.has(starting) || words.opens("step|phase")) {
					s.announced, s.editsThen = true, p.edits
				}
			}
		}
	}
}

const checkWords phrases = "test|tests|suite|lint|linter|build|specs|checks|typecheck"

// isCheckStep recognises a step that is done by running something rather than by editing.
func isCheckStep(text string) bool {
	words := wordingOf(text)
	return words.has(checkWords) && (words.opens("run|rerun|re run|verify|make sure|ensure|confirm") || words.has("passing|green|tests pass|to pass|suite pass"))
}

// resolve gives each step the status that the evidence supports.
func (p *prosePlan) resolve(checks []Check, finished bool) []step {
	steps := make([]step, len(p.steps))
	reached := -1
	for i, s := range p.steps {
		if s.saidDone || len(s.touched) > 0 || s.announced {
			reached = i
		}
	}
	for i, s := range p.steps {
		steps[i].note = note{s.text, p.at}
		if s.saidDone || !isCheckStep(s.text) {
			steps[i].status, steps[i].evidence = p.editStatus(i, reached, finished)
			continue
		}
		words := wordingOf(s.text)
		earlierOpen := slices.ContainsFunc(steps[:i], func(s step) bool { return s.status != schemas.StepDone && s.status != schemas.StepUnknown })
		steps[i].status, steps[i].evidence = p.checkStatus(words, checkFor(words, checks, p.at), earlierOpen, i < reached)
	}
	return steps
}

// checkFor returns the latest check since the plan that is of the kind a step asks for.
func checkFor(words wording, checks []Check, since Moment) *Check {
	kind := shell.Test
	if !words.has("test|tests|suite|specs|checks") {
		if kind = shell.Lint; words.has("build") {
			kind = shell.Build
		}
	}
	for i, check := range slices.Backward(checks) {
		if check.at.after(since) && (slices.Contains(check.kinds, kind) || check.Outcome != schemas.OutcomePassed) {
			return &checks[i]
		}
	}
	return nil
}

func (p *prosePlan) checkStatus(words wording, last *Check, earlierOpen, passedBy bool) (schemas.StepStatus, string) {
	switch {
	case last != nil && words.has("reproduce|baseline|to see"):
		return schemas.StepDone, "the check ran"
	case last == nil || earlierOpen || p.edits == 0:
		return schemas.StepPending, ""
	case last.Outcome == schemas.OutcomePassed && (last.StaleBecause == "" || passedBy):
		return schemas.StepDone, "the last check passed"
	}
	return schemas.StepInProgress, "a check ran, with no current pass"
}

func (p *prosePlan) editStatus(i, reached int, finished bool) (schemas.StepStatus, string) {
	s := p.steps[i]
	edited := "edited " + strings.Join(s.touched, ", ")
	shared := slices.ContainsFunc(p.steps[i+1:], func(later proseStep) bool {
		return slices.ContainsFunc(later.files, func(name string) bool { return slices.Contains(s.files, name) })
	})
	whole := len(s.touched) > 0 && len(s.touched) >= len(s.files)
	worked := s.announced && p.edits > s.editsThen
	switch {
	case s.saidDone:
		return schemas.StepDone, "the agent said so"
	case whole && (i < reached || finished || s.settled && !s.detailed && (s.named || !shared)):
		return schemas.StepDone, edited + ", then moved on"
	case len(s.touched) > 0:
		return schemas.StepInProgress, edited
	case worked && i < reached:
		return schemas.StepDone, "the agent began it, edited, then began a later step"
	case worked && !finished:
		return schemas.StepInProgress, "the agent began it"
	case p.edits == 0 || s.box == outline.Unchecked && reached < i || p.isUntouched(i, reached, finished):
		return schemas.StepPending, ""
	}
	return schemas.StepUnknown, ""
}

// isUntouched is true when no edit can have been this step's.
func (p *prosePlan) isUntouched(i, reached int, finished bool) bool {
	s := p.steps[i]
	if i < reached && wordingOf(s.text).opens("read|review|look|inspect|check|study|understand|explore|find") {
		return false // such a step leaves no edit
	}
	if len(s.files) > 0 {
		return !slices.ContainsFunc(p.steps, func(other proseStep) bool {
			return !other.saidDone && !other.named && slices.ContainsFunc(s.files, func(name string) bool { return slices.Contains(other.touched, path.Base(name)) })
		})
	}
	return !finished && reached >= 0 && i >= reached && (p.steps[reached].announced || p.steps[reached].saidDone)
}
