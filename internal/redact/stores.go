package redact

import (
	"regexp"
	"strings"
	"sync"
)

// In a store of secrets, a value that was generated, or made to satisfy a password policy, needs no name.

// storeCommands are the words of commands that put their arguments into one.
var storeCommands = []string{
	"secret set ", "secrets set ", "secret put ", "secret create ", "create secret generic ", "set --secret ", "htpasswd -b", "wandb login ",
}

func (s *scanner) findInStoreCommand(words span) {
	if words.start >= s.storeTo {
		s.findInStore(s.restOfCommand(words.end))
	}
}

var manifestData = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(?:data|stringData):\r?\n((?: +[\w.-]+: +\S+\r?(?:\n|$))+)`)
})

// findInManifest judges the data of a Kubernetes secret.
func (s *scanner) findInManifest(cue span) {
	if cue.start < s.storeTo {
		return
	}
	s.storeTo = cue.start + reach
	if found := manifestData().FindStringSubmatchIndex(upTo(s.text[cue.start:], 2*maxLearned)); found != nil && found[0] < reach {
		s.findInStore(span{cue.start + found[2], cue.start + found[3]})
	}
}

// findInFoundLine judges a line that grep has found in a file of secrets.
func (s *scanner) findInFoundLine(cue span) {
	file := span{skipBack(s.text, cue.start, maxNamePart, isNameByte), skip(upTo(s.text, cue.end+maxNamePart), cue.end, isNameByte)}
	if file.start >= s.storeTo && byteAt(s.text, file.end) == ':' && isAlphanumeric(byteAt(s.text, file.end+1)) && IsSecretFile(file.of(s.text)) {
		s.findInStore(s.restOfLine(file.end))
	}
}

func (s *scanner) findInStore(store span) {
	s.storeTo = store.end
	isValueByte := func(char byte) bool { return isURLByte(char) && !isOneOf(char, `=:/@?&,;\`) }
	for start := store.start; start < store.end; start++ {
		end := skip(s.text[:store.end], start, isValueByte)
		if isSecretInStore(s.text[start:end]) {
			s.withhold(span{start, end})
		}
		start = end
	}
}

func isSecretInStore(value string) bool {
	if !isDistinctive(value) || isID(value) {
		return false
	}
	found := shapeOf(value, true)
	return found > uuid || found == typed && (isDecorated(value) && has(value, isLower) || strings.ContainsAny(value, "!#%^*"))
}
