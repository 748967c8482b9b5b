package redact

import (
	"strings"
	"sync"
)

// A scanner collects the secrets of one text. To keep the time linear, each rule
// either looks a bounded way from its cue or notes how far it has read.
type scanner struct {
	text    string
	secrets []span
	// strongest is the name that most surely announces a secret, whether or not a value follows it.
	strongest name

	lastValue span // the last secret found after a name, in which no name counts
	vendorTo  int  // the end of the last token read for a vendor's prefix
	tableRows span // the last lines that are known to be no header of a table
	pipeTo    int  // the end of the last pipeline that was read
	cookiesTo int  // the end of the last cookie
}

func findSecrets(text string) []span {
	s := scanner{text: text}
	s.findCues()
	s.findURLCredentials()
	s.findLongRuns()
	return s.secrets
}

func (s *scanner) withhold(secret span) {
	if secret.start < secret.end {
		s.secrets = append(s.secrets, secret)
	}
}

// A cue is a text that makes a rule look closer. One of two bytes counts only before a separator.
type cue struct {
	text string // matched in either case
	rule cueRule
	row  int    // in the rule's table
	next uint16 // the next cue of the same hash, or 0
}

type cueRule int

const (
	nameRule cueRule = iota
	vendorRule
	commandRule
	pipeRule
	cookieRule
	oauthCodeRule
	privateKeyRule
)

const (
	cueLength = 3
	hashBits  = 13
)

// cueIndex finds cues by a hash of their first bytes.
type cueIndex struct {
	first [1 << hashBits]uint16
	cues  []cue // the first is unused, so that 0 means none
}

// loadCues takes some microseconds, and only once there is a text to redact.
var loadCues = sync.OnceValue(func() *cueIndex {
	index := &cueIndex{cues: make([]cue, 1, 256)}
	for row, word := range tellingWords {
		index.add(word.text, nameRule, row)
	}
	for row, vendor := range vendors {
		index.add(vendor.prefix, vendorRule, row)
	}
	for row, command := range commands {
		index.add(command.program, commandRule, row)
	}
	index.add("echo ", pipeRule, 0)
	index.add("printf ", pipeRule, 0)
	index.add("cookie", cookieRule, 0)
	index.add("?code=", oauthCodeRule, 0)
	index.add("&code=", oauthCodeRule, 0)
	index.add("#code=", oauthCodeRule, 0)
	index.add(privateKeyLabel, privateKeyRule, 0)
	return index
})

func (x *cueIndex) add(text string, rule cueRule, row int) {
	if isVisible(text[0]) { // other scripts are matched as they are written
		text = strings.ToLower(text)
	}
	starts := []string{text}
	if len(text) < cueLength {
		starts = []string{text + " ", text + ":", text + "=", text + `"`, text + "'"}
	}
	for _, start := range starts {
		slot := &x.first[hashAt(start, 0)]
		x.cues = append(x.cues, cue{text: text, rule: rule, row: row, next: *slot})
		*slot = uint16(len(x.cues) - 1)
	}
}

func hashAt(text string, at int) uint32 {
	folded := uint32(fold(text[at]))<<16 | uint32(fold(text[at+1]))<<8 | uint32(fold(text[at+2]))
	return folded * 0x9E3779B1 >> (32 - hashBits)
}

func (s *scanner) findCues() {
	index := loadCues()
	text := s.text
	for at := 0; at+cueLength <= len(text); at++ {
		for i := index.first[hashAt(text, at)]; i != 0; i = index.cues[i].next {
			if cue := &index.cues[i]; hasPrefixFold(text[at:], cue.text) {
				s.apply(cue, at)
			}
		}
	}
}

func (s *scanner) apply(found *cue, at int) {
	switch found.rule {
	case nameRule:
		s.findNamedValue(at, &tellingWords[found.row])
	case vendorRule:
		s.findVendorToken(at, &vendors[found.row])
	case commandRule:
		s.findCommandPassword(at, &commands[found.row])
	case pipeRule:
		s.findPipedValue(at + len(found.text))
	case oauthCodeRule:
		s.findOAuthCode(span{at + 1, at + len(found.text) - 1})
	case cookieRule:
		s.findCookies(at + len(found.text))
	case privateKeyRule:
		s.findPrivateKey(at)
	}
}
