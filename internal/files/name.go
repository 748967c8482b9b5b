package files

import "strings"

// IsPlainName reports whether name is safe as part of a file name on any system.
func IsPlainName(name string) bool {
	return name != "" && len(name) <= 128 && !strings.ContainsFunc(name, func(char rune) bool {
		letter := 'a' <= char && char <= 'z' || 'A' <= char && char <= 'Z'
		return !letter && (char < '0' || char > '9') && char != '-' && char != '_'
	})
}
