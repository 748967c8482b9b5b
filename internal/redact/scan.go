package redact

import (
	"strings"
	"sync"
)

// A scanner collects the secrets of one text. To keep the time linear, each rule
// either looks a bounded way from its cue or notes how far it has read.
type scanner struct {
	text      string
	secrets   []span
	strongest name // see strongestName

	lastValue span // the last secret found after a name, in which no name counts
	vendorTo  int  // the end of the last token read for a vendor's prefix
	tableRows span // the last lines that are known to be no header of a table
	pipeTo    int  // the end of the last pipeline that was read
	storeTo   int  // the end of the last text in which values need no name
	cookiesTo int  // the end of the last cookie
}

func findSecrets(text string) []span {
	s := scanner{text: text}
	s.findCues(loadCues())
	s.findURLCredentials()
	s.findLongRuns()
	return s.secrets
}

// strongestName returns the name in text that most surely announces a secret, or a harmless one.
func strongestName(text string) name {
	if loadNames().next(text, 0) == len(text) { // as for most calls' subjects, which then allocate nothing
		return name{}
	}
	s := scanner{text: text}
	s.findCues(loadNames())
	return s.strongest
}

func (s *scanner) withhold(secret span) {
	if secret.start < secret.end {
		s.secrets = append(s.secrets, secret)
	}
}

// A cue is a text that makes a rule look closer. One of two bytes counts only before a separator.
type cue struct {
	text string // matched in either case
	rule rule
	next uint16 // the next cue of the same hash, or 0
}

// A rule looks for secrets around the place of its cue.
type rule func(s *scanner, cue span)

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
	index := &cueIndex{cues: make([]cue, 1, 384)}
	for _, class := range tellingWords {
		index.add(class.find, class.words...)
	}
	for _, known := range vendors {
		index.add(known.find, known.prefixes...)
	}
	for _, known := range commands {
		index.add(known.find, known.programs...)
	}
	index.add((*scanner).findEchoed, "echo ", "printf ", "Write-Output ", "yes ")
	index.add((*scanner).findPipedString, `" |`, `' |`)
	index.add((*scanner).findHereDocument, "<<", "<<<", "<<-", "<<E")
	index.add((*scanner).findInStoreCommand, storeCommands...)
	index.add((*scanner).findInManifest, "kind: Secret", "stringData:")
	index.add((*scanner).findInQuotedFile, ".env")
	index.add((*scanner).findCookies, "cookie")
	index.add((*scanner).findOAuthCode, "?code=", "&code=", "#code=")
	index.add((*scanner).findPrivateKey, privateKeyLabel)
	return index
})

// loadNames has only the telling words, and looks for no value.
var loadNames = sync.OnceValue(func() *cueIndex {
	index := &cueIndex{cues: make([]cue, 1, 128)}
	for _, class := range tellingWords {
		index.add(class.weigh, class.words...)
	}
	return index
})

func (x *cueIndex) add(rule rule, texts ...string) {
	for _, text := range texts {
		if isVisible(text[0]) { // other scripts are matched as they are written
			text = strings.ToLower(text)
		}
		starts := []string{text}
		if len(text) < cueLength {
			starts = []string{text + " ", text + ":", text + "=", text + `"`, text + "'"}
		}
		for _, start := range starts {
			slot := &x.first[hashAt(start, 0)]
			x.cues = append(x.cues, cue{text: text, rule: rule, next: *slot})
			*slot = uint16(len(x.cues) - 1)
		}
	}
}

// hashAt hashes the cueLength bytes at the offset, whatever their case.
func hashAt(text string, at int) uint32 {
	return hashOf(uint32(text[at])<<16 | uint32(text[at+1])<<8 | uint32(text[at+2]))
}

func hashOf(window uint32) uint32 { return (window | 0x202020) << 8 * 0x9E3779B1 >> (32 - hashBits) }

// next returns the first offset from this one on at which a cue may start, or the end. All the time goes here, so it calls nothing.
func (x *cueIndex) next(text string, at int) int {
	if at+cueLength > len(text) {
		return len(text)
	}
	window := uint32(text[at])<<8 | uint32(text[at+1])
	for i, char := range []byte(text[at+2:]) {
		if window = window<<8 | uint32(char); x.first[hashOf(window)] != 0 {
			return at + i
		}
	}
	return len(text)
}

func (s *scanner) findCues(index *cueIndex) {
	text := s.text
	for at := index.next(text, 0); at < len(text); at = index.next(text, at+1) {
		for i := index.first[hashAt(text, at)]; i != 0; i = index.cues[i].next {
			if cue := &index.cues[i]; hasPrefixFold(text[at:], cue.text) {
				cue.rule(s, span{at, at + len(cue.text)})
			}
		}
	}
}
