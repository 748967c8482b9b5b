package redact

import (
	"regexp"
	"strings"
	"sync"
)

// In a store of secrets, a value that was generated, or made to satisfy a password policy, needs no name.

// storeCommands are the words of commands that put their arguments into one.
var storeCommands = []string{
	"secret set ", "secrets set ", "secret put ", "secret create ", "create secret generic ", "set --secret ",
	"htpasswd -b", "wandb login ", "net user ", "cmdkey /", "rabbitmqctl ", "keyring.set_password(",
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
	start := max(cue.start-maxLearned, s.storeTo) // kubectl prints the data first
	around := upTo(s.text, cue.start+2*maxLearned)
	start += strings.LastIndex(s.text[start:cue.start], "\n---") + 1
	s.storeTo = cue.start + reach
	if found := manifestData().FindStringSubmatchIndex(around[start:]); found != nil && start+found[0] < s.storeTo {
		s.findInStore(span{start + found[2], start + found[3]})
	}
}

// findInQuotedFile judges what grep or a diff shows of a file of secrets.
func (s *scanner) findInQuotedFile(cue span) {
	file := span{skipBack(s.text, cue.start, maxNamePart, isNameByte), skip(upTo(s.text, cue.end+maxNamePart), cue.end, isNameByte)}
	rest := upTo(s.text[file.end:], 4*maxLearned)
	isFoundLine := byteAt(rest, 0) == ':' && isAlphanumeric(byteAt(rest, 1))
	switch {
	case file.start < s.storeTo || !isFoundLine && !strings.HasPrefix(rest, "\n@@ ") || !IsSecretFile(file.of(s.text)):
	case isFoundLine:
		s.findInStore(s.restOfLine(file.end))
	default:
		end := file.end + 1
		for line := range strings.Lines(rest[1:]) {
			if !isOneOf(line[0], "@+- ") || strings.HasPrefix(line, "--- ") {
				break
			}
			end += len(line)
		}
		s.findInStore(span{file.end, end})
	}
}

func (s *scanner) findInStore(store span) {
	s.storeTo = max(s.storeTo, store.end)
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
