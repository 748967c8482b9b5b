package redact

import (
	"path"
	"slices"
	"strings"
)

// The names of files that hold secrets and little else: whole, by their start and by their extension.
var (
	secretNames = wordList{
		".envrc", ".flaskenv", ".netrc", "_netrc", ".authinfo", ".git-credentials", ".npmrc", ".pypirc", ".dockercfg", ".dev.vars",
		".pgpass", "pgpass.conf", ".my.cnf", ".mylogin.cnf", ".s3cfg", ".boto", ".htpasswd", "htpasswd", "id_dsa", "kubeconfig",
		"auth.json", "key.properties", "keystore.properties", "local.settings.json", "wp-config.php",
	}
	secretStarts     = []string{".env.", ".env-", ".env_", ".dev.vars.", ".vault_pass", ".vault-pass", ".vaultpass", "id_ecdsa", "id_ed25519"}
	secretExtensions = wordList{
		".env", ".key", ".pem", ".p8", ".p12", ".pfx", ".ppk", ".jks", ".keystore", ".keytab", ".kdbx", ".ovpn",
		".tfvars", ".tfstate", ".kubeconfig",
	}
)

var (
	// secretFolders hold credentials under any name.
	secretFolders = wordList{".ssh", ".gnupg", ".aws", ".azure", ".kube", ".password-store", "gcloud"}
	// secretWords name a file of data, or its folder, that holds secrets: secrets/db.txt, api_token.
	secretWords = wordList{"secret", "secrets", "credential", "credentials", "creds", "password", "passwords", "passwd", "token", "apikey"}
	// dataExtensions tell such a file from code and documents about secrets.
	dataExtensions = wordList{"", ".txt", ".json", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".conf", ".properties", ".xml", ".csv", ".local"}
	// templateWords mark a file that shows the form of one, with placeholders.
	templateWords = wordList{"example", "sample", "template", "dist", "pub"}
)

// IsSecretFile reports whether a path's name marks it as a file of secrets.
func IsSecretFile(file string) bool {
	file = strings.TrimRight(file, ". ") // as Windows opens it
	folder, start, inSecretFolder := "", 0, false
	for at, char := range []byte(file) {
		if char == '/' || char == '\\' {
			folder, start = file[start:at], at+1
			inSecretFolder = inSecretFolder || secretFolders.has(folder)
		}
	}
	base := file[start:]
	return (inSecretFolder || secretFolders.has(base) || isSecretName(folder, base)) && !templateWords.hasWordOf(base)
}

func isSecretName(folder, base string) bool {
	extension := path.Ext(base)
	stem := strings.TrimSuffix(base, extension)
	switch {
	case secretNames.has(base), secretExtensions.has(extension), wordList{".tfvars", ".tfstate"}.has(path.Ext(stem)):
		return true
	case isOneOf(byteAt(base, 0), ".iI") && slices.ContainsFunc(secretStarts, func(start string) bool { return hasPrefixFold(base, start) }):
		return true
	case stem != "" && !dataExtensions.has(extension):
		return false
	}
	isServiceAccount := hasPrefixFold(base, "service") && strings.EqualFold(extension, ".json") && strings.Contains(strings.ToLower(stem), "account")
	isSSHKey := wordList{"_rsa", "_ed25519"}.has(base[max(strings.LastIndexByte(base, '_'), 0):])
	return isServiceAccount || isSSHKey || secretWords.hasWordOf(base) || wordList{"secrets", "credentials"}.has(strings.TrimPrefix(folder, "."))
}
