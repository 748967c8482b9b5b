package redact

import (
	"path"
	"slices"
	"strings"
	"sync"
)

// secretFiles are patterns for the names of files that hold secrets and little else.
var secretFiles = []string{
	".env", ".env.*", ".env-*", ".env_*", "*.env", ".envrc", ".flaskenv", ".dev.vars", ".dev.vars.*",
	".netrc", "_netrc", ".authinfo", ".git-credentials", ".npmrc", ".pypirc", ".dockercfg",
	".pgpass", "pgpass.conf", ".my.cnf", ".mylogin.cnf", ".s3cfg", ".boto", ".htpasswd", "htpasswd", ".vault*pass*",
	"id_rsa", "id_dsa", "id_ecdsa*", "id_ed25519*", "*_rsa", "*_ed25519",
	"*.key", "*.pem", "*.p8", "*.p12", "*.pfx", "*.ppk", "*.jks", "*.keystore", "*.keytab", "*.kdbx", "*.ovpn",
	"*.tfvars", "*.tfvars.json", "*.tfstate", "*.tfstate.*", "kubeconfig", "*.kubeconfig",
	"auth.json", "service*account*.json", "key.properties", "keystore.properties", "local.settings.json", "wp-config.php",
}

var (
	// secretFolders hold credentials under any name.
	secretFolders = wordList{".ssh", ".gnupg", ".aws", ".azure", ".kube", ".password-store", "gcloud"}
	// secretWords name a file of data, or its folder, that holds secrets: secrets/db.txt, api_token.
	secretWords = wordList{"secret", "secrets", "credential", "credentials", "creds", "password", "passwords", "passwd", "token", "apikey"}
	// dataExtensions tell such a file from code and documents about secrets.
	dataExtensions = wordList{"", ".txt", ".json", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".conf", ".properties", ".xml", ".csv", ".local"}
	// templateWords mark a file that shows the form of one, with placeholders.
	templateWords = wordList{"example", "sample", "template", "dist", "pub"}
	// settingsWords mark a file or a command that tends to show a secret, alone or among other things.
	settingsWords = slices.Concat(secretWords, wordList{
		"key", "keys", "pass", "pwd", "auth", "login", "vault", "openssl", "curl", "inspect",
		"env", "printenv", "environ", "export", "config", "conf", "cfg", "settings", "yaml", "yml", "toml", "ini", "properties",
	})
)

// IsSecretFile reports whether a path's name marks it as a file of secrets.
func IsSecretFile(file string) bool {
	parts := strings.Split(strings.ToLower(strings.ReplaceAll(file, `\`, "/")), "/")
	base := strings.TrimRight(parts[len(parts)-1], ". ") // as Windows opens it
	matches := func(pattern string) bool {
		ok, _ := path.Match(pattern, base)
		return ok
	}
	switch {
	case templateWords.hasWordOf(base):
		return false
	case slices.ContainsFunc(secretFiles, matches) || slices.ContainsFunc(parts, secretFolders.has):
		return true
	}
	folder := strings.TrimPrefix(parts[max(len(parts)-2, 0)], ".")
	isNamed := secretWords.hasWordOf(base) || folder == "secrets" || folder == "credentials"
	return isNamed && dataExtensions.has(path.Ext(strings.TrimPrefix(base, ".")))
}

// MayShowSecrets reports whether a command or a path is of a kind whose output or content often holds a secret.
func MayShowSecrets(subject string) bool {
	for word := range words(subject) {
		if isSettingsWord()[strings.ToLower(word)] {
			return true
		}
	}
	return false
}

// isSettingsWord is a set, since every call of a thread is put to it.
var isSettingsWord = sync.OnceValue(func() map[string]bool {
	set := map[string]bool{}
	for _, word := range settingsWords {
		set[word] = true
	}
	return set
})
