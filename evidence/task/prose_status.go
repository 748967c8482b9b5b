package task

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/timeline"
	"mcp-recover/evidence/wording"
	"mcp-recover/internal/outline"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

// progress is the evidence for each step of a plan in prose. A step counts as
// done only on the agent's word, or on edits that it then moved on from.
type progress struct {
	steps []stepProgress
	// work counts the edits and other commands since the plan that may have been any step's.
	work int
	// workReported is work as it stood when the agent last called a step done.
	workReported int
}

type stepProgress struct {
	proseStep
	edited      []string // the base names of its files that were edited
	holdsSymbol bool     // an edit added one of its symbols
	movedOn     bool     // a file was written whole, or the agent then turned to something else
	saidDone    bool
	announced   bool
	workBefore  int // the plan's count of work when it was announced
}

// resolve gives each step the status that the entries after the plan support.
func (p *prosePlan) resolve(entries []*timeline.Entry, list Checks, turnEnded bool) []Step {
	evidence := progress{}
	for _, step := range p.steps {
		evidence.steps = append(evidence.steps, stepProgress{proseStep: step, saidDone: step.box == outline.Checked || strings.Contains(step.text, "✅")})
	}
	for _, entry := range entries {
		if len(p.steps) > 0 && entry.At.After(p.at) {
			evidence.see(entry)
		}
	}
	reached := evidence.lastReached()
	steps := make([]Step, len(p.steps))
	earlierOpen := false
	for i, step := range evidence.steps {
		steps[i].Quote = Quote{step.text, p.at}
		if step.saidDone || !steps[i].IsCheck() {
			steps[i].Status, steps[i].Evidence = evidence.editStatus(i, reached, turnEnded)
		} else if last := checkFor(step.text, list.After(p.at)); last == nil || earlierOpen {
			steps[i].Status = schemas.StepPending
		} else {
			steps[i].Status, steps[i].Evidence = evidence.checkStatus(i, reached, last)
		}
		earlierOpen = earlierOpen || steps[i].Status == schemas.StepPending || steps[i].Status == schemas.StepInProgress
	}
	return steps
}

func (p *progress) see(entry *timeline.Entry) {
	switch entry.Kind {
	case timeline.KindMessage:
		for sentence := range wording.Sentences(entry.Text) {
			p.hear(sentence)
		}
		if !wording.Read(entry.Text).Match(wording.Intent, wording.Starting) {
			p.moveOn(entry.Text)
		}
	case timeline.KindCall:
		p.seeCall(entry.Call)
	case timeline.KindGap:
		p.work += entry.Gap.Edits
	default:
	}
}

func (p *progress) seeCall(call *timeline.Call) {
	for _, edit := range call.Changes {
		p.credit(edit)
	}
	if call.Tool == history.Delegate || call.Line != nil && len(call.Changes) == 0 && call.Line.MayWrite() {
		p.work++
	}
	if call.Line != nil && call.HasEnded() && call.Status == history.Succeeded && len(call.Changes) == 0 {
		p.moveOn(call.Text)
	}
}

// credit gives an edit to the one step that it fits best: by symbol, else the first open one that names the file.
func (p *progress) credit(edit history.Edit) {
	p.work++
	addsSymbol := func(step stepProgress) bool {
		return slices.ContainsFunc(step.symbols, func(symbol string) bool {
			return strings.Contains(edit.New, symbol) && !strings.Contains(edit.Old, symbol)
		})
	}
	namesFile := func(step stepProgress) bool {
		return slices.ContainsFunc(step.files, func(name string) bool { return isNamed(edit.Path, name) })
	}
	best := slices.IndexFunc(p.steps, func(step stepProgress) bool {
		mayBeHere := len(step.files) == 0 || namesFile(step)
		return !step.saidDone && !step.holdsSymbol && mayBeHere && addsSymbol(step)
	})
	if best < 0 {
		best = slices.IndexFunc(p.steps, func(step stepProgress) bool { return !step.saidDone && namesFile(step) })
	}
	if best < 0 {
		return
	}
	step := &p.steps[best]
	if name := path.Base(edit.Path); !slices.Contains(step.edited, name) {
		step.edited = append(step.edited, name)
	}
	step.holdsSymbol = step.holdsSymbol || addsSymbol(*step)
	step.movedOn = edit.Op == history.Write
}

// moveOn notes that the agent has turned from its edits to something else, unless that names the same files.
func (p *progress) moveOn(next string) {
	for i, step := range p.steps {
		if len(step.edited) > 0 && !slices.ContainsFunc(step.edited, func(name string) bool { return strings.Contains(next, name) }) {
			p.steps[i].movedOn = true
		}
	}
}

// stepRange matches "step 2" and "steps 1-3", given that the word is a StepWord.
var stepRange = text.Regexp(`(\pL+) #?(\d+)(?: *(?:and|&|-|–|to|through) *(\d+)\b)?`)

// hear takes the agent's narration, such as "Step 2 is done, now step 3".
func (p *progress) hear(sentence string) {
	if !strings.ContainsAny(sentence, "123456789") || !wording.Read(sentence).Match(wording.StepWord) {
		return
	}
	for clause := range strings.FieldsFuncSeq(sentence, func(char rune) bool { return strings.ContainsRune(",;—", char) }) {
		words := wording.Read(clause)
		saysDone := (words.Match(wording.Finished) || strings.Contains(clause, "✅")) && !words.Match(wording.Negation, wording.Hedge)
		for _, mention := range stepRange().FindAllStringSubmatch(clause, 4) {
			if !wording.Read(mention[1]).Match(wording.StepWord) {
				continue
			}
			announces := words.Match(wording.Starting) || strings.HasPrefix(strings.TrimLeft(clause, "#* "), mention[0])
			p.mark(mention[2], mention[3], saysDone, announces)
			saysDone = false // it speaks of the first mention alone
		}
	}
}

func (p *progress) mark(from, to string, done, announced bool) {
	first, _ := strconv.Atoi(from)
	last, _ := strconv.Atoi(to)
	for i := max(first, 1) - 1; i < min(max(first, last), len(p.steps)); i++ {
		step := &p.steps[i]
		if done {
			step.saidDone = true
			p.workReported = p.work
		} else if announced && !step.announced {
			step.announced = true
			step.workBefore = p.work
		}
	}
}

// lastReached returns the index of the last step with any evidence, or -1.
func (p *progress) lastReached() int {
	for i, step := range slices.Backward(p.steps) {
		if step.saidDone || step.announced || len(step.edited) > 0 {
			return i
		}
	}
	return -1
}

// checkFor returns the latest check that is of the kind a step asks for, or that did not pass.
func checkFor(step string, list Checks) *Check {
	kind, _ := KindNamed(wording.Read(step))
	return list.Where(func(check *Check) bool { return check.Is(kind) || check.Open }).Last()
}

func (p *progress) checkStatus(index, reached int, last *Check) (schemas.StepStatus, string) {
	switch {
	case index == 0 && len(p.steps) > 1: // a run before any work is meant to show the fault
		return schemas.StepDone, "the check ran"
	case p.work == 0:
		return schemas.StepPending, ""
	case last.Passed() && (!last.Stale.Any() || index < reached):
		return schemas.StepDone, "the last check passed"
	}
	return schemas.StepInProgress, "a check ran, with no current pass"
}

func (p *progress) editStatus(index, reached int, turnEnded bool) (schemas.StepStatus, string) {
	step := p.steps[index]
	edited := "edited " + strings.Join(step.edited, ", ")
	allEdited := len(step.edited) > 0 && len(step.edited) >= len(step.files)
	isAllOfIt := step.movedOn && !step.hasBody && (step.holdsSymbol || !p.sharesFileWithLater(index))
	workedOn := step.announced && p.work > step.workBefore
	switch {
	case step.saidDone:
		return schemas.StepDone, "the agent said so"
	case allEdited && (index < reached || turnEnded || isAllOfIt):
		return schemas.StepDone, edited + ", then moved on"
	case len(step.edited) > 0:
		return schemas.StepInProgress, edited
	case workedOn && index < reached:
		return schemas.StepDone, "the agent began it, worked, then began a later step"
	case workedOn && !turnEnded:
		return schemas.StepInProgress, "the agent began it"
	case p.work == 0, step.box == outline.Unchecked && reached < index, p.isUntouched(index, reached, turnEnded):
		return schemas.StepPending, ""
	}
	return schemas.StepUnknown, ""
}

func (p *progress) sharesFileWithLater(index int) bool {
	return slices.ContainsFunc(p.steps[index+1:], func(later stepProgress) bool {
		return slices.ContainsFunc(later.files, func(name string) bool { return slices.Contains(p.steps[index].files, name) })
	})
}

// isUntouched is true when none of the work so far can have been this step's.
func (p *progress) isUntouched(index, reached int, turnEnded bool) bool {
	step := p.steps[index]
	switch {
	case index < reached: // it may have needed no edit, or have been done through the shell
		return false
	case len(step.files) == 0 && reached < 0:
		return false
	case len(step.files) == 0:
		last := p.steps[reached]
		stoppedThere := last.saidDone && p.work == p.workReported
		return stoppedThere || !turnEnded && (last.announced || last.saidDone)
	}
	// An edit that was credited to another step with the same file may have been this one's too.
	return !slices.ContainsFunc(p.steps, func(other stepProgress) bool {
		sharesEdit := slices.ContainsFunc(step.files, func(name string) bool { return slices.Contains(other.edited, path.Base(name)) })
		return sharesEdit && !other.saidDone && !other.holdsSymbol
	})
}
