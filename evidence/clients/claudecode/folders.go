package claudecode

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"golang.org/x/text/unicode/norm"

	"mcp-recover/evidence/clients/kit"
)

const maxFolderName = 200

// FolderName returns the name under projects/ for a launch folder. Different
// folders can share a name, so it is only a hint.
func FolderName(dir string) string {
	name := kit.Slug(dir)
	if len(name) <= maxFolderName {
		return name
	}
	var hash int32
	for _, unit := range utf16.Encode([]rune(dir)) {
		hash = hash*31 + int32(unit)
	}
	return name[:maxFolderName] + "-" + strconv.FormatInt(max(int64(hash), -int64(hash)), 36)
}

// folderNames returns a folder's name in both of Unicode's normal forms: macOS
// stores é as two characters, and the client may have seen either.
func folderNames(dir string) []string {
	return slices.Compact([]string{FolderName(dir), FolderName(norm.NFC.String(dir)), FolderName(norm.NFD.String(dir))})
}

func isFolderOf(folder, dir string) bool {
	isNamed := func(name string) bool { return strings.EqualFold(name, folder) }
	return dir != "" && (isNamed(FolderName(dir)) || slices.ContainsFunc(folderNames(dir), isNamed))
}

// launchFolderAbove returns the folder at or above dir that a project folder is named after, or "".
func launchFolderAbove(dir, folder string) string {
	for dir != "" && !isFolderOf(folder, dir) {
		dir = dir[:max(strings.LastIndexAny(dir, `/\`), 0)]
	}
	return dir
}

// folderFilter judges from a project folder's name whether it can hold sessions in, under or above some roots.
// It does not rely on being told a name that the user chose, since another client does not pass the variable on.
func folderFilter(roots []string, chosen string) func(folder string) bool {
	var stems []string
	for _, root := range roots {
		for _, name := range folderNames(root) {
			stems = append(stems, stemOf(name))
		}
	}
	return func(folder string) bool {
		spellsPath := strings.HasPrefix(folder, "-") || strings.HasPrefix(folder[1:], "--") // /x, or C:\x
		stem := stemOf(folder)
		touches := func(root string) bool { return strings.HasPrefix(root, stem) || strings.HasPrefix(stem, root) }
		return len(stems) == 0 || !spellsPath || folder == chosen || slices.ContainsFunc(stems, touches)
	}
}

// stemOf makes the name of a folder a prefix of the names of the folders under it.
func stemOf(name string) string {
	name = strings.ToLower(strings.TrimSuffix(name, "-")) + "-"
	return name[:min(len(name), maxFolderName)]
}
