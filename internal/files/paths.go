package files

import (
	"path"
	"runtime"
	"strings"

	"golang.org/x/text/unicode/norm"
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

// systemIgnoresCase is true where every path is compared without letter case. Windows's paths show it by their form.
const systemIgnoresCase = runtime.GOOS == "darwin"

// SamePath reports whether two paths name the same place, by the rules of Under.
func SamePath(a, b string) bool {
	rel, ok := Under(a, b)
	return ok && rel == "."
}

// Under returns file relative to dir, in file's spelling, or "." if they are
// the same. It disregards Unicode's normal form, and letter case in a Windows
// path and on macOS. Beside C:/x, both /c/x and /mnt/c/x are that path.
// It does not allocate for clean ASCII paths.
func Under(dir, file string) (rel string, ok bool) {
	return under(CleanPath(dir), CleanPath(file), systemIgnoresCase)
}

func under(dir, file string, ignoreCase bool) (rel string, ok bool) {
	if dir == "" || file == "" {
		return "", false
	}
	if rest, found := strings.CutPrefix(file, dir); found && len(dir) > 1 && strings.HasPrefix(rest, "/") {
		return rest[1:], true // the usual case, spelled alike
	}
	ignoreCase = ignoreCase || isWindows(dir) || isWindows(file)
	if hasDrive(dir) || hasDrive(file) {
		var dirDrive, fileDrive string
		dirDrive, dir = splitDrive(dir)
		fileDrive, file = splitDrive(file)
		if !strings.EqualFold(dirDrive, fileDrive) {
			return "", false
		}
	}
	if isNetwork(dir) != isNetwork(file) {
		return "", false
	}
	for name := range strings.SplitSeq(strings.TrimSuffix(dir, "/"), "/") {
		var other string
		other, file, _ = strings.Cut(file, "/")
		if name != other && !sameName(name, other, ignoreCase) {
			return "", false
		}
	}
	if file == "" {
		return ".", true
	}
	return file, true
}

// splitDrive returns the letter of the drive that a clean path lies on, or "", and the path on that drive.
func splitDrive(clean string) (letter, rest string) {
	if hasDrive(clean) {
		return clean[:1], clean[2:]
	}
	letter, rest, _ = mountedDrive(clean)
	return letter, rest
}

func sameName(a, b string, ignoreCase bool) bool {
	a = norm.NFC.String(a)
	b = norm.NFC.String(b)
	return a == b || ignoreCase && strings.EqualFold(a, b)
}
