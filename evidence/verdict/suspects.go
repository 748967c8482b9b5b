package verdict

import (
	"slices"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/shell"
)

// where lists the indexes of the checks for which holds is true.
func (j *judgement) where(holds func(i int) bool) []int {
	var found []int
	for i := range j.checks {
		if holds(i) {
			found = append(found, i)
		}
	}
	return found
}

// blamed returns the checks that the failing lines can have come from.
func (j *judgement) blamed() []int {
	open := j.where(func(i int) bool { return j.endings[i].status != history.Succeeded })
	if len(open) == 0 {
		open = j.where(func(int) bool { return true })
	}
	ofTests := j.sources(open, tests)
	ofCode := j.sources(open, code)
	switch {
	case len(ofTests) > 0:
		// In `lint && test` and `test && lint`, a failing test leaves no failure to the lint.
		if slices.ContainsFunc(ofTests, func(i int) bool { return j.checks[i].Decides }) {
			ofCode = slices.DeleteFunc(ofCode, func(i int) bool { return j.checks[i].Decides && j.checks[i].Signals.Status == nil })
		}
	case len(ofCode) == 0:
		return open
	case j.seen.testPasses == 0:
		// A test may have been the one to compile the code, if it came first or a build is seen to have passed.
		ofTests = slices.DeleteFunc(open, func(i int) bool {
			mayHaveRun := i < ofCode[0] || j.seen.codePasses > 0
			return j.checks[i].Kind != shell.Test || !mayHaveRun
		})
	}
	byEcho := j.where(func(i int) bool {
		return j.endings[i].status == history.Failed && j.checks[i].Signals != shell.Signals{}
	})
	suspects := slices.Concat(ofTests, ofCode, byEcho)
	slices.Sort(suspects)
	return slices.Compact(suspects)
}

// sources returns those of the candidates that could have printed the failing lines about a subject.
func (j *judgement) sources(candidates []int, about subject) []int {
	var toolchains []shell.Toolchain
	found := false
	for _, m := range j.seen.failed {
		if m.subject == about {
			found = true
			if m.toolchain != shell.AnyToolchain {
				toolchains = append(toolchains, m.toolchain)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(candidates), func(i int) bool {
		check := j.checks[i]
		fitsKind := (check.Kind == shell.Test) == (about == tests)
		// Outside one && chain several may have failed, and only one of them in words that name its tool chain.
		mayDiffer := len(toolchains) == 0 || check.Toolchain == shell.AnyToolchain || !check.Decides
		return !found || !fitsKind || !mayDiffer && !slices.Contains(toolchains, check.Toolchain)
	})
}
