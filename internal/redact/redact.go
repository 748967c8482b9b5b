// Package redact withholds secrets from text.
package redact

import (
	"regexp"
	"slices"
	"strings"

	"mcp-recover/internal/lazy"
)

const redacted = "[redacted]"

// A secretRule's pattern runs only on text that holds one of its lower-case
// hints. The last group that took part in a match is the secret.
type secretRule struct {
	hints   []string
	pattern func() *regexp.Regexp
	accept  func(secret string) bool
}

const (
	secretName  = `[\w.-]*(?:passw(?:or)?d|passphrase|secret|token|api[_-]?key|[_-]pass|[_-]pwd|credentials?|(?:access|private|account|secret|signing)[_-]?key)`
	quotedValue = `\\?"([^"\\\n]+)|'([^'\n]+)`
	bareValue   = `([^\s"'` + "`" + `,;&\\]+)`
)

var nameHints = []string{"pass", "secret", "token", "key", "pwd", "credential"}

// Prefixed tokens need only eight characters, so that one cut short is still caught.
var secretRules = []secretRule{
	{[]string{"private key"}, lazy.Regexp(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(.+?)(?:-----END|$)`), always},
	{[]string{"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"}, lazy.Regexp(`((?:gh[pousr]_|github_pat_)\w{8,})`), always},
	{[]string{"sk-"}, lazy.Regexp(`(?:^|[^\w-]|\\[nt])(sk-[\w-]{8,})`), looksRandom},
	{[]string{"k_live_", "k_test_", "whsec_"}, lazy.Regexp(`((?:[sr]k_(?:live|test)_|whsec_)[A-Za-z0-9]{8,})`), looksRandom},
	{[]string{"akia", "asia"}, lazy.Regexp(`(AKIA[A-Z0-9]{8,}|ASIA[A-Z0-9]{16}\b)`), always},
	{[]string{"aiza", "ya29.", "gocspx-"}, lazy.Regexp(`((?:AIza|ya29\.|GOCSPX-)[\w.-]{12,})`), always},
	{[]string{"xox", "xapp-"}, lazy.Regexp(`((?:xox[abeoprs]|xapp)-[\w-]{8,})`), always},
	{[]string{"glpat-", "npm_", "hf_", "pypi-", "dop_v1_", "shpat_", "gsk_", "xai-", "hvs.", "sg."}, lazy.Regexp(`\b((?:glpat-|npm_|hf_|pypi-|dop_v1_|shpat_|gsk_|xai-|hvs\.|SG\.)[\w.-]{16,})`), looksRandom},
	{[]string{"eyj"}, lazy.Regexp(`(eyJ[\w-]{8,}\.[\w-]{4,}(?:\.[\w-]*)?)`), always},
	{[]string{"hooks.slack.com", "/api/webhooks/"}, lazy.Regexp(`(?:hooks\.slack\.com/\w+|/api/webhooks)/([\w/-]{16,})`), always},
	{[]string{"://"}, lazy.Regexp(`://[^\s:/@]*:([^\s/]+)@`), isLiteral},
	{[]string{"://"}, lazy.Regexp(`://([\w-]{16,})@`), isGenerated},
	{[]string{"sshpass", "login ", "redis-cli"}, lazy.Regexp(`\b(?:sshpass|login|redis-cli) (?:.*? )?-[pa] ?["']?` + bareValue), looksLikeCredential},
	{[]string{"authorization"}, lazy.Regexp(`(?i)authorization\\?["']?\s*[:=]\s*\\?["']?(?:bearer|basic|token)\s+` + bareValue), isLiteral},
	{[]string{"bearer "}, lazy.Regexp(`(?i)\bbearer +([\w.~+/=-]{12,})`), looksRandom},
	{[]string{"cookie:"}, lazy.Regexp(`(?i)\bcookie: *(\w+=[^\n"']{12,})`), isLiteral},
	{[]string{"curl "}, lazy.Regexp(`curl .*?(?:-u|--user) +["']?[^\s:]+:` + bareValue), isLiteral},
	{[]string{"mysql"}, lazy.Regexp(`\bmysql\w* (?:.*? )?-p` + bareValue), isLiteral},
	{[]string{"sig="}, lazy.Regexp(`[?&]sig=([\w%+/=-]{16,})`), always},
	{nameHints, lazy.Regexp(`\b[A-Z0-9_]*(?:PASSW(?:OR)?D|SECRET|TOKEN|API_?KEY|_PASS|_PWD)=(?:` + quotedValue + `|([^\s"'` + "`" + `\\]*[^\s"'` + "`" + `\\,;&)]))`), isLiteral},
	{nameHints, lazy.Regexp(`\b[A-Z0-9_]*(?:PASSWORD|SECRET|TOKEN|_KEY)[A-Z0-9_]*=["']?` + bareValue), looksLikeCredential},
	{[]string{"_password:"}, lazy.Regexp(`(?m)\b[A-Z0-9_]+_PASSWORD: +(\w+)$`), isLiteral},
	{nameHints, lazy.Regexp(`(?i)(?:passw(?:or)?d|passphrase|secret)\\?["']?[ \t]*(?::=|=>|[:=])[ \t]*(?:` + quotedValue + `)`), isPassphrase},
	{nameHints, lazy.Regexp(`(?i)` + secretName + `\\?["']?[ \t]*(?::=|=>|[:=])[ \t]*(?:` + quotedValue + `|` + bareValue + `)`), looksLikeCredential},
	{nameHints, lazy.Regexp(`(?i)(?:--` + secretName + `|\b(?:password|passphrase|secret|token|key) is:?) +["'` + "`" + `]?` + bareValue), looksLikeCredential},
	// Whatever the syntax: a generated value soon after a telling word.
	{append([]string{"auth"}, nameHints...), lazy.Regexp(`(?i)(?:passw(?:or)?d|secret|token|key|credential|authorization|_auth\b|\bpass\b)[^\n]{0,24}?[^\w+/.-]([\w+/-]{16,}={0,2})`), isGenerated},
}

// Text replaces secrets in text and makes it valid UTF-8. Placeholders,
// variable references, hashes and paths are left alone.
func Text(text string) string { return redact(text, false) }

// Lines is Text, but keeps every line break, so that a document can be
// redacted whole before some of its lines are selected.
func Lines(text string) string { return redact(text, true) }

func redact(text string, keepLines bool) string {
	text = strings.ToValidUTF8(text, "\uFFFD")
	lower := strings.ToLower(text)
	for _, rule := range secretRules {
		if slices.ContainsFunc(rule.hints, func(hint string) bool { return strings.Contains(lower, hint) }) {
			text = rule.apply(text, keepLines)
		}
	}
	return redactKeyLines(text)
}

func (r secretRule) apply(text string, keepLines bool) string {
	var out strings.Builder
	done := 0
	for _, match := range r.pattern().FindAllStringSubmatchIndex(text, -1) {
		group := len(match) - 2
		for match[group] < 0 {
			group -= 2
		}
		if start, end := match[group], match[group+1]; r.accept(text[start:end]) {
			out.WriteString(text[done:start] + redacted)
			if keepLines {
				out.WriteString(strings.Repeat("\n", strings.Count(text[start:end], "\n")))
			}
			done = end
		}
	}
	return out.String() + text[done:]
}

var keyLine = lazy.Regexp(`[A-Za-z0-9+/]{60,}={0,2}`)

// keyLineWidths are those of PEM, OpenSSH and MIME.
var keyLineWidths = []int{64, 70, 76}

// redactKeyLines catches the body of a private key whose header was cut away.
func redactKeyLines(text string) string {
	run := 0
	for i := range len(text) {
		if run++; !isAlphanumeric(text[i]) && text[i] != '+' && text[i] != '/' {
			run = 0
		}
		if run == 60 {
			return keyLine().ReplaceAllStringFunc(text, func(line string) string {
				if !slices.Contains(keyLineWidths, len(line)) || caseChanges(line)*5 < len(line) || readsAsWords(line) {
					return line
				}
				return redacted
			})
		}
	}
	return text
}

func caseChanges(text string) int {
	changes := 0
	for i := 1; i < len(text); i++ {
		if isUpper(text[i]) != isUpper(text[i-1]) {
			changes++
		}
	}
	return changes
}

func always(string) bool { return true }

// isLiteral is false for references and placeholders such as $TOKEN and <TOKEN>.
func isLiteral(value string) bool {
	if len(value) < 4 || strings.ContainsAny(value[:1], "$<{[(%=/~") || strings.Trim(value, "*xX.…") == "" {
		return false
	}
	return !slices.Contains([]string{"true", "false", "null", "none", "redacted"}, strings.ToLower(value))
}

// looksRandom tells a generated token from words joined by dashes or underscores.
func looksRandom(value string) bool {
	hasDigit := strings.ContainsAny(value, "0123456789")
	return hasDigit && len(value) >= 11 || caseChanges(value)*3 >= len(value)
}

// isPassphrase spares a message about a password, such as "Password is required".
func isPassphrase(value string) bool {
	return isLiteral(value) && (!strings.Contains(value, " ") || !strings.Contains(strings.ToLower(value), "pass"))
}

var word = lazy.Regexp(`[A-Za-z][a-z]{3,}`)

// isGenerated is strict, for a value that only stands near a telling word. Hashes and names do not pass.
func isGenerated(value string) bool {
	mixed := strings.ContainsAny(value, "0123456789") && strings.ToLower(value) != value && strings.ToUpper(value) != value
	return mixed && !readsAsWords(value)
}

// readsAsWords recognises a name or a path: words fill much of it, and they favour the letters that English does.
func readsAsWords(value string) bool {
	words := strings.ToLower(strings.Join(word().FindAllString(value, -1), ""))
	common := 0
	for _, letter := range words {
		if strings.ContainsRune("etaoinsrlchd", letter) {
			common++
		}
	}
	return len(words)*2 >= len(value) && common*3 >= len(words)*2
}

var codeExpression = lazy.Regexp(`^[*&]?[A-Za-z_][\w.]*[(\[{<]|^[A-Za-z_]+\d{0,3}(?:\.[A-Za-z_]+\d{0,3})+[.):]*$|^[A-Z]+(?:_[A-Z0-9]+)+$|^\.\.?/|^[\d._]+$`)

// looksLikeCredential judges a value whose name alone does not prove it secret.
func looksLikeCredential(value string) bool {
	if !isLiteral(value) || len(value) < 7 || strings.Contains(value, " ") || codeExpression().MatchString(value) {
		return false
	}
	return strings.ContainsAny(value, "0123456789!@#^") || len(value) >= 16 && looksRandom(value)
}

func isUpper(char byte) bool { return 'A' <= char && char <= 'Z' }

func isAlphanumeric(char byte) bool {
	return isUpper(char) || 'a' <= char && char <= 'z' || '0' <= char && char <= '9'
}
