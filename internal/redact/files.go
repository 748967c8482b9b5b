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
	folders, base := path.Split(strings.ToLower(strings.ReplaceAll(file, `\`, "/")))
	base = strings.TrimRight(base, ". ") // as Windows opens it
	isSecret := isSecretName(base)
	last := ""
	for last = range strings.SplitSeq(strings.TrimSuffix(folders, "/"), "/") {
		isSecret = isSecret || secretFolders.has(last)
	}
	if !isSecret && dataExtensions.has(path.Ext(strings.TrimPrefix(base, "."))) {
		isSecret = secretWords.hasWordOf(base) || wordList{"secrets", "credentials"}.has(strings.TrimPrefix(last, "."))
	}
	return isSecret && !templateWords.hasWordOf(base)
}

func isSecretName(base string) bool {
	extension := path.Ext(base)
	isTerraforms := wordList{".tfvars", ".tfstate"}.has(path.Ext(strings.TrimSuffix(base, extension)))
	isServiceAccount := extension == ".json" && strings.HasPrefix(base, "service") && strings.Contains(base, "account")
	isSSHKey := strings.HasSuffix(base, "_rsa") || strings.HasSuffix(base, "_ed25519")
	return secretNames.has(base) || secretFolders.has(base) || secretExtensions.has(extension) || isTerraforms || isServiceAccount || isSSHKey ||
		slices.ContainsFunc(secretStarts, func(start string) bool { return hasPrefixFold(base, start) })
}
