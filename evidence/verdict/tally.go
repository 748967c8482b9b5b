package verdict

import (
	"strconv"
	"strings"
	"sync"
)

// counted is what a number in a runner's summary counts.
type counted uint8

const (
	filler counted = iota // the word counts nothing
	passes
	failures
	errorCount
	findings
	skips
	cancellations
	total
	assertions
	containers // files, suites or tasks, which pass even if all their tests were skipped
	other
	unfamiliar // a word of no list, which may follow two counts
	trailer    // the word ends the counts

	sortsCounted
)

// tallyWords are all the words that a summary line may have.
var tallyWords = sync.OnceValue(func() map[string]counted {
	lists := [...]string{
		filler:        "ok result summary found ran executed with and of s inspected detected generated success done count phpunit",
		passes:        "pass passes passed passing succeeded successful successes",
		failures:      "fail fails failed failing failure failures",
		errorCount:    "error errors errored",
		findings:      "issue issues offense offenses violation violations",
		skips:         "skip skips skipped pending ignored todo deselected incomplete disabled excluded pendings omissions",
		cancellations: "cancelled interrupted aborted",
		total:         "test tests total example examples spec specs run runs scenario scenarios cases",
		assertions:    "assertion assertions",
		containers:    "file files suite suites snapshots tasks",
		other: "warning warnings problem problems xfailed xpassed measured filtered flaky flakes rerun risky slow steps subtests completed " +
			"unexpected inconclusive notrun canceled deprecations informations doctest doctests autocorrectable " +
			"notice notices notifications deprecation deprecated",
		trailer: "time duration finished across out",
	}
	words := make(map[string]counted, 128)
	for sort, list := range lists {
		for word := range strings.FieldsSeq(list) {
			words[word] = counted(sort)
		}
	}
	return words
})

// tally is a line that does nothing but count results, in any runner's layout:
// "1 failed, 3 passed in 0.1s", "Tests run: 3, Failures: 0" or "ℹ pass 3".
// A line that opens with other words, such as "Import finished, 2 errors, 10 rows", is none.
type tally struct {
	counts  [sortsCounted]int
	stated  [sortsCounted]bool
	numbers int
	heading counted // the last word that came before any number and took none
	saysOK  bool
	timed   bool // it ends with how long the run took
}

// item is a word or a number of a summary line.
type item struct {
	word      counted
	isNumber  bool
	number    int32
	separator byte // what follows it: ':' for a label, ',' at the end of a clause, else ' '
}

// maxItems is more than any runner's summary has.
const maxItems = 32

// read fills in an empty tally, and reports whether the line is one.
func (t *tally) read(line string) bool {
	var buffer [maxItems]item
	items, ok := t.split(line, buffer[:0])
	if !ok {
		return false
	}
	for i, it := range items {
		if it.isNumber {
			sort := sortOf(items, i)
			t.counts[sort] += int(it.number)
			t.stated[sort] = true
			t.numbers++
		} else if t.numbers == 0 && it.word != filler && t.heading != containers {
			t.heading = it.word
		}
	}
	isErrorCode := len(items) == 2 && t.heading == errorCount // Error: 404
	mayBeProse := t.stated[unfamiliar] && !t.stated[passes] && !t.stated[total]
	return t.numbers > 0 && !isErrorCode && !mayBeProse
}

// split appends a line's items, and reports whether all its words are a summary's.
func (t *tally) split(line string, items []item) ([]item, bool) {
	numbers := 0
	for at := 0; at < len(line); {
		if !isLetter(line[at]) && !isDigit(line[at]) {
			if len(items) > 0 {
				items[len(items)-1].separate(line[at])
			}
			at++
			continue
		}
		text := leadingWord(line[at:])
		at += len(text)
		switch {
		case len(items) == maxItems:
			return nil, false
		case strings.HasPrefix(line[at:], "%"): // a share is no count
		case isDigit(text[0]):
			if number, err := strconv.Atoi(text[:min(len(text), 9)]); err == nil { // else it is a duration
				numbers++
				items = append(items, item{isNumber: true, number: int32(number), separator: ' '})
			}
		case text == "in":
			t.timed = at+1 < len(line) && isDigit(line[at+1])
			return items, t.timed
		default:
			word := wordOf(text)
			if word == trailer || word == unfamiliar && numbers < 2 {
				return items, word == trailer
			}
			t.stated[unfamiliar] = t.stated[unfamiliar] || word == unfamiliar
			t.saysOK = t.saysOK || text == "OK" || text == "PASSED"
			items = append(items, item{word: word, separator: ' '})
		}
	}
	return items, true
}

func (it *item) separate(char byte) {
	switch char {
	case ':', '=':
		it.separator = ':'
	case ',', ';', '|', '(', ')', '.':
		it.separator = ','
	}
}

// leadingWord returns the letters and digits that text opens with, and the decimals of a number.
func leadingWord(text string) string {
	end := 0
	for ; end < len(text); end++ {
		isPoint := text[end] == '.' && isDigit(text[0]) && end+1 < len(text) && isDigit(text[end+1])
		if !isLetter(text[end]) && !isDigit(text[end]) && !isPoint {
			break
		}
	}
	return text[:end]
}

func wordOf(text string) counted {
	var lower [16]byte
	if len(text) > len(lower) {
		return unfamiliar
	}
	for i := range len(text) {
		lower[i] = text[i] | 0x20
	}
	if word, known := tallyWords()[string(lower[:len(text)])]; known {
		return word
	}
	return unfamiliar
}

// sortOf says what the number at an index counts: the words after it, unless it has a label of its own.
func sortOf(items []item, at int) counted {
	var label item
	if at > 0 && items[at-1].separator != ',' {
		label = items[at-1]
	}
	isHeading := label.word == total || label.word == containers || label.word == filler
	if label.separator == ':' && !isHeading {
		return label.word
	}
	sort := filler
	for next := at + 1; next < len(items) && !items[next].isNumber && items[next-1].separator == ' '; next++ {
		word := items[next].word
		labelsNext := items[next].separator == ':' && next+1 < len(items)
		refines := sort == filler || sort == total && word != other // "3 tests failed" counts failures
		if word != filler && !labelsNext && refines {
			sort = word
		}
	}
	if sort == filler {
		return label.word
	}
	return sort
}

// mark says what the counts mean. ran is the total of the summary line before, since unittest gives it on a line of its own.
func (t *tally) mark(ran int) mark {
	about := t.subject()
	if t.counts[failures]+t.counts[errorCount]+t.counts[findings] > 0 {
		return mark{meaning: closingFailed, subject: about}
	}
	if t.counts[cancellations] > 0 {
		return mark{meaning: stopped}
	}
	if t.counts[unfamiliar] > 0 {
		return mark{} // it may count tests that crashed
	}
	if about != tests {
		if t.stated[errorCount] || t.stated[findings] {
			return mark{meaning: passed, subject: code}
		}
		return mark{}
	}
	if t.stated[total] {
		ran = t.counts[total]
	}
	reportsResults := t.saysOK || t.stated[failures] || t.stated[assertions]
	someRan := ran > t.counts[skips] && (t.stated[total] || t.saysOK)
	somePassed := t.counts[passes] > 0 || !t.stated[passes] && reportsResults && someRan
	switch {
	case t.heading == containers && somePassed:
		return mark{meaning: filePassed, subject: tests}
	case t.heading == containers:
	case somePassed && t.isWhole():
		return mark{meaning: closingPassed, subject: tests}
	case somePassed:
		return mark{meaning: passed, subject: tests}
	case t.stated[passes], t.counts[skips] > 0, t.stated[total] && ran == 0:
		return mark{meaning: noTests, subject: tests}
	}
	return mark{}
}

func (t *tally) subject() subject {
	for _, sort := range [...]counted{passes, failures, skips, total} {
		if t.stated[sort] {
			return tests
		}
	}
	if t.stated[findings] || t.stated[other] || t.heading == filler && !t.timed {
		return code
	}
	return anyCheck
}

// isWhole tells a summary of one line from one line of a longer summary, such as "3 passing".
func (t *tally) isWhole() bool { return t.numbers > 1 || t.timed || t.saysOK }
