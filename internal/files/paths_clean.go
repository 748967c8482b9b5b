package files

import (
	"path"
	"strings"
)

// CleanPath gives a path from any system one spelling: forward slashes, a capital
// drive letter, and no `\\?\`. It does not allocate for a path that is clean already.
func CleanPath(recorded string) string {
	if recorded == "" || isPlain(recorded) {
		return recorded
	}
	recorded = withoutDevicePrefix(recorded)
	switch {
	case hasDrive(recorded):
		drive := strings.ToUpper(recorded[:2])
		rest := path.Clean(forwardSlashes(recorded[2:]))
		if drive == recorded[:2] && rest == recorded[2:] {
			return recorded
		}
		return drive + rest
	case isNetwork(recorded):
		rest := path.Clean(forwardSlashes(recorded[1:]))
		if recorded[0] == '/' && rest == recorded[1:] && rest != "/" {
			return recorded
		}
		return strings.TrimSuffix("/"+rest, "/")
	}
	return path.Clean(recorded)
}

// isPlain recognises most clean POSIX paths, several times faster than path.Clean.
func isPlain(file string) bool {
	if file[0] != '/' || file[len(file)-1] == '/' || hasDrive(file[1:]) {
		return false
	}
	return !strings.Contains(file, "//") && !strings.Contains(file, "/.")
}

// JoinPath resolves a recorded path against the clean folder dir. Beside a Windows
// folder, /c/x (Git Bash) and /mnt/c/x (WSL) become C:/x.
func JoinPath(dir, recorded string) string {
	if isWindows(dir) {
		recorded = forwardSlashes(recorded)
		if letter, rest, ok := mountedDrive(recorded); ok {
			return CleanPath(letter + ":/" + rest)
		}
	}
	isAbsolute := hasDrive(recorded) || isNetwork(recorded) || strings.HasPrefix(recorded, "/")
	if dir == "" || isAbsolute {
		return CleanPath(recorded)
	}
	return CleanPath(strings.TrimSuffix(dir, "/") + "/" + recorded)
}

// withoutDevicePrefix drops what can stand before a Windows path: `\\?\`, `\\.\`, or the slash of a file URL.
func withoutDevicePrefix(recorded string) string {
	if recorded[0] == '/' && hasDrive(recorded[1:]) {
		return recorded[1:]
	}
	if len(recorded) < 4 || !isNetwork(recorded) {
		return recorded
	}
	isDevice := recorded[2] == '?' || recorded[2] == '.'
	if !isDevice || !isSeparator(recorded[3]) {
		return recorded
	}
	switch rest := recorded[4:]; {
	case hasDrive(rest):
		return rest
	case len(rest) > 4 && strings.EqualFold(rest[:3], "UNC") && isSeparator(rest[3]):
		return "//" + rest[4:]
	}
	return recorded
}

// driveMounts are the folders in which WSL, Cygwin and Git Bash show Windows's drives.
var driveMounts = []string{"/mnt/", "/cygdrive/", "/"}

// mountedDrive splits "/mnt/c/x" into "c" and "/x".
func mountedDrive(file string) (letter, rest string, ok bool) {
	for _, mount := range driveMounts {
		after, found := strings.CutPrefix(file, mount)
		if !found || after == "" || !isLetter(after[0]) {
			continue
		}
		if len(after) == 1 || after[1] == '/' {
			return after[:1], after[1:], true
		}
	}
	return "", "", false
}

func forwardSlashes(file string) string { return strings.ReplaceAll(file, `\`, "/") }

func isWindows(file string) bool { return hasDrive(file) || isNetwork(file) }

func isNetwork(file string) bool {
	return strings.HasPrefix(file, `\\`) || strings.HasPrefix(file, "//")
}

func hasDrive(file string) bool {
	return len(file) >= 3 && isLetter(file[0]) && file[1] == ':' && isSeparator(file[2])
}

func isSeparator(char byte) bool { return char == '/' || char == '\\' }

func isLetter(char byte) bool { return 'a' <= char && char <= 'z' || 'A' <= char && char <= 'Z' }
