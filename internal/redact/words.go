package redact

import "iter"

// splitsWords reports whether one word can end and another begin at the offset,
// as in "api_key", "apiKey" and "APIKey" but not in "monkey".
func splitsWords(text string, at int) bool {
	before := byteAt(text, at-1)
	after := byteAt(text, at)
	if !isLetter(before) || !isLetter(after) || endsEscape(text, at) {
		return true
	}
	return isUpper(after) && (isLower(before) || isLower(byteAt(text, at+1)))
}

// words yields the words of a name or a phrase, without digits.
func words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for start := 0; start < len(text); {
			end := start + 1
			for !splitsWords(text, end) {
				end++
			}
			if isLetter(text[start]) && !yield(text[start:end]) {
				return
			}
			start = end
		}
	}
}

// A wordList holds words in lower case and finds them in any case.
type wordList []string

func (l wordList) has(word string) bool {
	for _, listed := range l {
		if len(listed) == len(word) && hasPrefixFold(word, listed) {
			return true
		}
	}
	return false
}

func (l wordList) hasWordOf(text string) bool {
	for word := range words(text) {
		if l.has(word) {
			return true
		}
	}
	return false
}

// Words in a name.
var (
	// secretQualifiers strengthen the telling word after them.
	secretQualifiers = wordList{
		"api", "secret", "access", "private", "priv", "auth", "oauth", "bearer", "refresh", "session", "personal", "shared", "preshared",
		"encryption", "encrypt", "decryption", "crypto", "cipher", "signing", "sign", "hmac", "aes", "jwt", "master", "root", "admin",
		"app", "application", "client", "consumer", "account", "service", "subscription", "license", "licence", "deploy", "webhook", "bot",
		"db", "database", "mysql", "pg", "postgres", "redis", "mongo", "smtp", "mail", "email", "ftp", "ssh", "ldap", "proxy", "wifi",
		"user", "login", "basic", "require", "store", "key", "wallet", "security", "github", "gitlab", "openai", "anthropic", "stripe",
	}
	// harmlessQualifiers make a key or a token something else.
	harmlessQualifiers = wordList{
		"public", "pub", "publishable", "host", "cache", "idempotency", "primary", "foreign", "unique", "sort", "partition", "row", "index",
		"object", "bucket", "lookup", "map", "routing", "dedupe", "lock", "gpg", "max", "min", "next", "page", "continuation", "cancellation",
	}
	// describingWords, after the telling word, name something about the secret.
	describingWords = wordList{
		"url", "uri", "endpoint", "host", "port", "file", "filename", "path", "dir", "name", "names", "id", "ids", "arn", "ref", "env", "var",
		"type", "kind", "format", "method", "mode", "provider", "algorithm", "alg", "version", "prefix", "pattern", "regex", "policy",
		"count", "length", "len", "size", "limit", "usage", "ttl", "timeout", "expiry", "expires", "expiration", "at", "enabled", "required",
		"label", "field", "prompt", "hint", "message", "error", "fingerprint", "user", "username", "domain", "test", "tests", "spec",
	}
	// variantWords, after the telling word, only say which secret it is or how it is written.
	variantWords = wordList{
		"base", "value", "val", "data", "string", "str", "text", "plain", "raw", "bytes", "hex", "b", "v", "phrase", "confirmation",
		"prod", "production", "live", "staging", "stage", "dev", "development", "local", "old", "new", "primary", "secondary", "backup",
	}
)

// Words between a name and its value.
var (
	// schemes open the value of an Authorization header.
	schemes = wordList{"bearer", "basic", "token", "digest", "bot", "apikey", "api-key", "key", "oauth", "negotiate", "ntlm", "ssws", "splunk"}
	// valueWords stand in for the name, as in `name: DB_PASSWORD, value: ...`.
	valueWords = wordList{"value", "val", "default", "defaultvalue", "content", "body", "parametervalue", "secret-string"}
	// wrappers turn a string into another type, as in `key = []byte("...")`.
	wrappers = wordList{"byte", "bytes", "bytes.fromhex", "buffer.from", "string.from", "hex.decodestring", "secretstr", "secret", "some", "new"}
	// statingWords say what the secret is.
	statingWords = wordList{"is", "was", "be", "equals", "becomes", "or", "ist", "lautet", "est", "es"}
	// fillerWords change nothing.
	fillerWords = wordList{
		"now", "still", "just", "currently", "here", "below", "follows", "should", "will", "has", "been", "set", "changed", "reset", "to", "as",
	}
	// prepositions open a phrase that says whose secret it is: "the password for staging is".
	prepositions = wordList{"for", "of", "on", "in", "at", "from", "i", "we", "you", "für", "pour", "para", "de"}
	// idWords announce a value that only looks like a secret.
	idWords = wordList{"commit", "sha", "sha1", "sha256", "md5", "hash", "checksum", "fingerprint", "id", "uuid", "session", "request", "branch", "revision"}
)

// Words in a value.
var (
	// placeholderWords mark a value that its reader is meant to replace.
	placeholderWords = wordList{"your", "yours", "here", "example", "placeholder", "redacted", "insert", "replace", "todo", "tbd", "dummy", "fake", "xxx"}
	// sentenceWords mark a message about a secret, where a passphrase has none.
	sentenceWords = wordList{"is", "are", "be", "must", "not", "no", "the", "to", "for", "of", "at", "or", "please", "enter", "invalid", "required", "too"}
	// ordinaryValues follow a secret's name in code and prose.
	ordinaryValues = wordList{
		"true", "false", "null", "none", "undefined", "empty", "unset", "blank", "missing", "unknown", "required", "optional", "default", "auto",
		"string", "text", "bytes", "number", "integer", "bool", "boolean", "object", "varchar", "value", "include", "omit", "same-origin", "inherit",
		"hidden", "masked", "hashed", "encrypted", "enabled", "disabled", "present", "found", "valid", "invalid", "incorrect", "wrong", "expired",
		"done", "passed", "failed", "error", "skipped", "pending", "changed", "updated", "unchanged", "read", "write", "basic", "bearer",
	}
	// technicalWords are followed by digits without being passwords: sha256, argon2id.
	technicalWords = wordList{
		"sha", "md", "aes", "rsa", "ed", "hs", "rs", "es", "argon", "pbkdf", "pkcs", "base", "utf", "latin", "oauth", "http", "tls", "rfc", "iso",
		"int", "uint", "float", "wpa", "v", "x",
	}
	// idPrefixes open random values that are no secrets.
	idPrefixes = wordList{
		"toolu", "srvtoolu", "tooluse", "call", "msg", "req", "resp", "ses", "prt", "evt", "chatcmpl", "run", "thread", "asst", "file", "user", "org",
		"cus", "sub", "price", "prod", "pi", "ch", "acct", "pk", "sha", "tmp",
	}
)
