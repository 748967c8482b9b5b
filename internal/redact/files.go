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
	cut := strings.LastIndexAny(file, `/\`)
	folders, base := file[:max(cut, 0)], file[cut+1:]
	return (isSecretName(base) || isInSecretFolder(file) || isSecretData(folders, base)) && !templateWords.hasWordOf(base)
}

func isSecretName(base string) bool {
	extension := path.Ext(base)
	stem := strings.TrimSuffix(base, extension)
	isTerraforms := wordList{".tfvars", ".tfstate"}.has(path.Ext(stem))
	isServiceAccount := hasPrefixFold(base, "service") && strings.EqualFold(extension, ".json") && strings.Contains(strings.ToLower(stem), "account")
	isSSHKey := wordList{"_rsa", "_ed25519"}.has(base[max(strings.LastIndexByte(base, '_'), 0):])
	hasSecretStart := func(start string) bool { return hasPrefixFold(base, start) }
	return secretNames.has(base) || secretExtensions.has(extension) || isTerraforms || isServiceAccount || isSSHKey ||
		isOneOf(byteAt(base, 0), ".iI") && slices.ContainsFunc(secretStarts, hasSecretStart)
}

func isInSecretFolder(file string) bool {
	start := 0
	for at := range len(file) + 1 {
		if at == len(file) || file[at] == '/' || file[at] == '\\' {
			if secretFolders.has(file[start:at]) {
				return true
			}
			start = at + 1
		}
	}
	return false
}

func isSecretData(folders, base string) bool {
	if !dataExtensions.has(path.Ext(strings.TrimPrefix(base, "."))) {
		return false
	}
	folder := strings.TrimPrefix(folders[strings.LastIndexAny(folders, `/\`)+1:], ".")
	return secretWords.hasWordOf(base) || wordList{"secrets", "credentials"}.has(folder)
}
