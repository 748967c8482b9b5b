package redact

// A strength is how surely a name announces a secret.
type strength int

const (
	harmless strength = iota // cache_key, token_url
	weak                     // key, signature: mostly something else
	medium                   // token: also a word of lexers and models
	strong                   // api_key, client_secret
	password                 // its value may be anything that a person would type
)

// A wordClass is telling words of the same weight. Each makes the name that holds it a secret's name.
type wordClass struct {
	alone     strength // as in "key"
	qualified strength // after one of secretQualifiers, as in "api key"
	usage     usage
	words     []string // in lower case
}

// usage says where a telling word counts.
type usage int

const (
	anywhere    usage = iota // also at the end of another word: PGPASSWORD
	wholeWord                // not in "monkey"
	settingOnly              // a whole word that tells nothing in a sentence: "the tests pass"
)

var tellingWords = []wordClass{
	{password, password, anywhere, []string{
		"password", "passwd", "passphrase", "passcode", "pswd", "passwort", "kennwort", "wachtwoord",
		"密码", "密碼", "口令", "パスワード", "パスフレーズ", "暗証番号", "비밀번호", "비번", "패스워드", "암호", "пароль", "Пароль",
	}},
	{password, password, wholeWord, []string{"pass phrase", "securestring", "psk", "identified by", "mot de passe", "contraseña", "senha"}},
	{password, password, settingOnly, []string{"pwd", "pw", "passin", "passout", "pass show", "pass insert"}},
	{strong, strong, anywhere, []string{
		"secret", "credential", "authorization", "apikey",
		"授权码", "密钥", "秘钥", "私钥", "密鑰", "金鑰", "令牌", "權杖", "凭证", "凭据", "シークレット", "認証情報", "秘密鍵", "アクセスキー", "시크릿", "비밀키", "인증키",
	}},
	{strong, strong, wholeWord, []string{"bearer"}},
	{medium, password, settingOnly, []string{"pass"}},
	{medium, strong, wholeWord, []string{"cred"}},
	{medium, strong, anywhere, []string{"token", "トークン", "토큰", "токен"}},
	{medium, strong, settingOnly, []string{"auth", "jwt"}},
	{weak, password, settingOnly, []string{"pin", "mnemonic"}},
	{weak, strong, wholeWord, []string{"pat", "key", "schlüssel", "clé", "clave", "chave"}},
	{weak, strong, settingOnly, []string{"salt", "pepper"}},
	{weak, strong, anywhere, []string{"キー", "키", "ключ"}},
	{weak, weak, wholeWord, []string{"login"}},
	{weak, weak, settingOnly, []string{"sig", "signature"}},
}

// A name is an identifier or a word that announces a secret.
type name struct {
	span
	word        string // the telling word in it
	strength    strength
	settingOnly bool // its value must follow an operator
	upperCase   bool // written as an environment variable is
	flag        bool // --token
	inQuery     bool // ?key=
	incidental  bool // part of a path, a branch or a test's name: fix/refresh-token
}

// maxNamePart bounds what is read of a name on each side of its telling word.
const maxNamePart = 48

func (c wordClass) find(s *scanner, word span) {
	if s.lastValue.holds(word.start) {
		return
	}
	found := c.readName(s.text, word)
	if found.strength == harmless {
		return
	}
	s.findColumn(found)
	s.withhold(valueBefore(s.text, found))
	s.withholdValue(valueAfter(s.text, found, found.end))
	if equals, ok := annotationEnd(s.text, found.end); ok {
		s.withholdValue(valueAfter(s.text, found, equals))
	}
}

func (c wordClass) weigh(s *scanner, word span) {
	if found := c.readName(s.text, word); found.strength > s.strongest.strength {
		s.strongest = found
	}
}

func (s *scanner) withholdValue(secret span) {
	if secret.start < secret.end {
		s.withhold(secret)
		s.lastValue = secret
	}
}

// readName reads the name around a telling word. It is harmless if the word is only part of another.
func (c wordClass) readName(text string, word span) name {
	at, wordEnd := word.start, word.end
	plural := fold(byteAt(text, wordEnd)) == 's' && splitsWords(text, wordEnd+1)
	if plural {
		wordEnd++
	}
	if !splitsWords(text, wordEnd) {
		return name{}
	}
	qualifier := wordBefore(text, at)
	qualified := secretQualifiers.has(qualifier)
	if c.usage != anywhere && !qualified && !splitsWords(text, at) {
		return name{}
	}
	found := nameAround(text, span{at, wordEnd})
	found.word = word.of(text)
	variable := found.upperCase && found.start < at
	switch {
	case qualified:
		found.strength = c.qualified
	case c.alone <= medium && harmlessQualifiers.has(qualifier):
		return name{}
	case variable && c.alone == medium:
		found.strength = c.qualified
	case variable || found.flag || found.inQuery:
		found.strength = max(c.alone, medium)
	default:
		found.strength = c.alone
	}
	found.strength = min(found.strength, suffixLimit(text[wordEnd:found.end], found.upperCase))
	// The last part of a path can be a secret's own name, as in op://dev/db/password.
	isLastPart := c.alone == password && found.span == span{at, wordEnd} && !isVisible(byteAt(text, wordEnd))
	if found.incidental && !isLastPart || plural && c.alone == medium {
		found.strength = min(found.strength, medium)
	}
	ambiguous := c.usage == settingOnly && !qualified && !variable && !found.flag
	reference := byteAt(text, found.start-1) == '$'
	found.settingOnly = ambiguous || reference || found.incidental
	return found
}

// nameAround widens a telling word to its name, and notes how that is written.
func nameAround(text string, word span) name {
	found := name{span: span{skipBack(text, word.start, maxNamePart, isNameByte), word.end}}
	if found.start < word.start && endsEscape(text, found.start+1) {
		found.start++
	}
	if isLetter(text[word.start]) {
		end := skip(upTo(text, word.end+maxNamePart), word.end, isNameByte)
		found.end = skipBack(text, end, end-word.end, func(char byte) bool { return !isAlphanumeric(char) })
	}
	whole := found.of(text)
	before := byteAt(text, found.start-1)
	found.upperCase = has(whole, isUpper) && !has(whole, isLower)
	found.flag = whole[0] == '-'
	found.inQuery = isOneOf(before, "?&") && byteAt(text, found.end) == '='
	inPath := before == '/' && isNameByte(byteAt(text, found.start-2)) && byteAt(text, found.end) != '='
	isTest := hasPrefixFold(whole, "test") && !found.upperCase
	found.incidental = inPath || isTest
	return found
}

// suffixLimit is the most strength that a name keeps when more follows its telling
// word: all of it in API_KEY_PROD, and none in TOKEN_URL.
func suffixLimit(suffix string, upperCase bool) strength {
	limit := password
	for word := range words(suffix) {
		switch {
		case describingWords.has(word):
			return harmless
		case variantWords.has(word):
		case upperCase:
			limit = min(limit, medium)
		default:
			limit = weak
		}
	}
	return limit
}

// wordBefore returns the word that ends at the offset, or one separator before it.
func wordBefore(text string, at int) string {
	end := at
	if isOneOf(byteAt(text, end-1), "_-. ") {
		end--
	}
	start := max(end-1, 0)
	for start > max(end-maxNamePart, 0) && !splitsWords(text, start) {
		start--
	}
	return text[start:end]
}
