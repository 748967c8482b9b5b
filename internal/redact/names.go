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

// A tellingWord makes the name that holds it a secret's name.
type tellingWord struct {
	text      string   // in lower case
	alone     strength // as in "key"
	qualified strength // after one of secretQualifiers, as in "api key"
	usage     usage
}

// usage says where a telling word counts.
type usage int

const (
	anywhere    usage = iota // also at the end of another word: PGPASSWORD
	wholeWord                // not in "monkey"
	settingOnly              // a whole word that tells nothing in a sentence: "the tests pass"
)

var tellingWords = []tellingWord{
	{"password", password, password, anywhere},
	{"passwd", password, password, anywhere},
	{"passphrase", password, password, anywhere},
	{"pass phrase", password, password, wholeWord},
	{"passcode", password, password, anywhere},
	{"pwd", password, password, settingOnly},
	{"pswd", password, password, anywhere},
	{"pw", password, password, settingOnly},
	{"passin", password, password, settingOnly},
	{"passout", password, password, settingOnly},
	{"securestring", password, password, wholeWord},
	{"pass", medium, password, settingOnly},
	{"pin", weak, password, settingOnly},
	{"psk", password, password, wholeWord},
	{"identified by", password, password, wholeWord},
	{"mnemonic", weak, password, settingOnly},
	{"secret", strong, strong, anywhere},
	{"credential", strong, strong, anywhere},
	{"cred", medium, strong, wholeWord},
	{"authorization", strong, strong, anywhere},
	{"bearer", strong, strong, wholeWord},
	{"token", medium, strong, anywhere},
	{"auth", medium, strong, settingOnly},
	{"jwt", medium, strong, settingOnly},
	{"pat", weak, strong, wholeWord},
	{"apikey", strong, strong, anywhere},
	{"key", weak, strong, wholeWord},
	{"login", weak, weak, wholeWord},
	{"salt", weak, strong, settingOnly},
	{"pepper", weak, strong, settingOnly},
	{"sig", weak, weak, settingOnly},
	{"signature", weak, weak, settingOnly},

	{"密码", password, password, anywhere},
	{"密碼", password, password, anywhere},
	{"口令", password, password, anywhere},
	{"授权码", strong, strong, anywhere},
	{"密钥", strong, strong, anywhere},
	{"秘钥", strong, strong, anywhere},
	{"私钥", strong, strong, anywhere},
	{"密鑰", strong, strong, anywhere},
	{"金鑰", strong, strong, anywhere},
	{"令牌", strong, strong, anywhere},
	{"權杖", strong, strong, anywhere},
	{"凭证", strong, strong, anywhere},
	{"凭据", strong, strong, anywhere},
	{"パスワード", password, password, anywhere},
	{"パスフレーズ", password, password, anywhere},
	{"暗証番号", password, password, anywhere},
	{"シークレット", strong, strong, anywhere},
	{"認証情報", strong, strong, anywhere},
	{"秘密鍵", strong, strong, anywhere},
	{"アクセスキー", strong, strong, anywhere},
	{"トークン", medium, strong, anywhere},
	{"キー", weak, strong, anywhere},
	{"비밀번호", password, password, anywhere},
	{"비번", password, password, anywhere},
	{"패스워드", password, password, anywhere},
	{"암호", password, password, anywhere},
	{"시크릿", strong, strong, anywhere},
	{"비밀키", strong, strong, anywhere},
	{"인증키", strong, strong, anywhere},
	{"토큰", medium, strong, anywhere},
	{"키", weak, strong, anywhere},
	{"passwort", password, password, anywhere},
	{"kennwort", password, password, anywhere},
	{"wachtwoord", password, password, anywhere},
	{"mot de passe", password, password, wholeWord},
	{"contraseña", password, password, wholeWord},
	{"senha", password, password, wholeWord},
	{"schlüssel", weak, strong, wholeWord},
	{"clé", weak, strong, wholeWord},
	{"clave", weak, strong, wholeWord},
	{"chave", weak, strong, wholeWord},
	{"ключ", weak, strong, anywhere},
	{"пароль", password, password, anywhere},
	{"Пароль", password, password, anywhere},
	{"токен", medium, strong, anywhere},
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

func (s *scanner) findNamedValue(at int, word *tellingWord) {
	if s.lastValue.start <= at && at < s.lastValue.end {
		return
	}
	found := readName(s.text, at, word)
	if found.strength == harmless {
		return
	}
	if found.strength > s.strongest.strength {
		s.strongest = found
	}
	s.findColumn(found)
	s.withhold(valueBefore(s.text, found))
	s.withholdValue(valueAfter(s.text, found, found.end))
	if equals, ok := annotationEnd(s.text, found.end); ok {
		s.withholdValue(valueAfter(s.text, found, equals))
	}
}

func (s *scanner) withholdValue(secret span) {
	if secret.start < secret.end {
		s.withhold(secret)
		s.lastValue = secret
	}
}

// readName reads the name around the telling word at the offset. It is harmless if the word is only part of another.
func readName(text string, at int, word *tellingWord) name {
	wordEnd := at + len(word.text)
	plural := fold(byteAt(text, wordEnd)) == 's' && splitsWords(text, wordEnd+1)
	if plural {
		wordEnd++
	}
	if !splitsWords(text, wordEnd) {
		return name{}
	}
	qualifier := wordBefore(text, at)
	qualified := secretQualifiers.has(qualifier)
	if word.usage != anywhere && !qualified && !splitsWords(text, at) {
		return name{}
	}
	found := nameAround(text, span{at, wordEnd})
	found.word = word.text
	variable := found.upperCase && found.start < at
	switch {
	case qualified:
		found.strength = word.qualified
	case word.alone <= medium && harmlessQualifiers.has(qualifier):
		return name{}
	case variable && word.alone == medium:
		found.strength = word.qualified
	case variable || found.flag || found.inQuery:
		found.strength = max(word.alone, medium)
	default:
		found.strength = word.alone
	}
	found.strength = min(found.strength, suffixLimit(text[wordEnd:found.end], found.upperCase))
	// The last part of a path can be a secret's own name, as in op://dev/db/password.
	isLastPart := word.alone == password && found.span == span{at, wordEnd} && !isVisible(byteAt(text, wordEnd))
	if found.incidental && !isLastPart || plural && word.alone == medium {
		found.strength = min(found.strength, medium)
	}
	ambiguous := word.usage == settingOnly && !qualified && !variable && !found.flag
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
	whole := text[found.start:found.end]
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
