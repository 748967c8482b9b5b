package launch

import (
	"errors"
	"path/filepath"
	"strings"
	"unicode/utf16"
)

const (
	// maxShimLine is cmd.exe's limit of 8,191 characters, less room for the paths that a shim adds.
	maxShimLine = 7500
	// activeInQuotes are the characters that cmd.exe acts on even between double quotes.
	activeInQuotes = "\"%\r\n\x00\x1a"
)

func isBatchFile(path string) bool {
	extension := strings.ToLower(filepath.Ext(path))
	return extension == ".cmd" || extension == ".bat"
}

// shimLine returns the command line of a cmd.exe that runs a batch file.
// /d skips the user's AutoRun, /v:off makes "!" plain, and /s strips only the outer quotes.
func shimLine(path string, args []string) (string, error) {
	var words []string
	for _, word := range append([]string{path}, args...) {
		if strings.ContainsAny(word, activeInQuotes) {
			return "", errors.New("cmd.exe would change an argument that holds a double quote, a percent sign or a line break")
		}
		words = append(words, quoteForShim(word))
	}
	line := `cmd.exe /d /v:off /s /c "` + strings.Join(words, " ") + `"`
	if len(utf16.Encode([]rune(line))) > maxShimLine {
		return "", errors.New("the arguments are too long for cmd.exe")
	}
	return line, nil
}

// quoteForShim doubles final backslashes, or the program behind the shim would read `\"` as a quote in the text.
func quoteForShim(word string) string {
	finalBackslashes := word[len(strings.TrimRight(word, `\`)):]
	return `"` + word + finalBackslashes + `"`
}
