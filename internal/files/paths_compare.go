package files

import (
	"runtime"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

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
		if !sameName(name, other, ignoreCase) {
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
	if a != b && (!isASCII(a) || !isASCII(b)) {
		a = norm.NFC.String(a)
		b = norm.NFC.String(b)
	}
	return a == b || ignoreCase && strings.EqualFold(a, b)
}

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}
