package claudecode

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"golang.org/x/text/unicode/norm"
)

const maxFolderName = 200

// FolderName returns the name under projects/ for a launch folder. Different
// folders can share a name, so it is only a hint.
func FolderName(dir string) string {
	var name strings.Builder
	var hash int32
	for _, unit := range utf16.Encode([]rune(dir)) {
		hash = hash*31 + int32(unit)
		if isAlphanumeric(unit) {
			name.WriteByte(byte(unit))
		} else {
			name.WriteByte('-')
		}
	}
	if name.Len() <= maxFolderName {
		return name.String()
	}
	return name.String()[:maxFolderName] + "-" + strconv.FormatInt(max(int64(hash), -int64(hash)), 36)
}

func isAlphanumeric(unit uint16) bool {
	isLetter := 'a' <= unit && unit <= 'z' || 'A' <= unit && unit <= 'Z'
	return isLetter || '0' <= unit && unit <= '9'
}

// folderNames returns a folder's name in both of Unicode's normal forms: macOS
// stores é as two characters, and the client may have seen either.
func folderNames(dir string) []string {
	return slices.Compact([]string{FolderName(dir), FolderName(norm.NFC.String(dir)), FolderName(norm.NFD.String(dir))})
}

func isFolderOf(folder, dir string) bool {
	return dir != "" && slices.ContainsFunc(folderNames(dir), func(name string) bool { return strings.EqualFold(name, folder) })
}

// launchFolderAbove returns the folder at or above dir that a project folder is named after, or "".
func launchFolderAbove(dir, folder string) string {
	for dir != "" && !isFolderOf(folder, dir) {
		dir = dir[:max(strings.LastIndexAny(dir, `/\`), 0)]
	}
	return dir
}

// folderFilter judges from a project folder's name whether it can hold sessions in, under or above some roots.
type folderFilter struct {
	stems  []string
	chosen string // the value of CLAUDE_CODE_PROJECT_DIR_NAME
}

func (s source) filterFor(roots []string) folderFilter {
	filter := folderFilter{chosen: s.chosenFolder}
	for _, root := range roots {
		for _, name := range folderNames(root) {
			filter.stems = append(filter.stems, stemOf(name))
		}
	}
	return filter
}

// stemOf makes the name of a folder a prefix of the names of the folders under it.
func stemOf(name string) string {
	name = strings.ToLower(strings.TrimSuffix(name, "-")) + "-"
	return name[:min(len(name), maxFolderName)]
}

// admits does not rely on the variable for a chosen name, since another client does not pass it on.
func (f folderFilter) admits(folder string) bool {
	spellsPath := strings.HasPrefix(folder, "-") || strings.HasPrefix(folder[1:], "--") // /x, or C:\x
	if len(f.stems) == 0 || !spellsPath || folder == f.chosen {
		return true
	}
	stem := stemOf(folder)
	return slices.ContainsFunc(f.stems, func(root string) bool { return strings.HasPrefix(root, stem) || strings.HasPrefix(stem, root) })
}
