package claudecode

import (
	"io"
	"path"
	"path/filepath"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
	"mcp-recover/internal/text"
)

// withSavedOutput swaps a large output's preview for the file, where a test's
// summary is. Only the file's name is trusted; it is sought in the session's folder.
func (s *stream) withSavedOutput(output string) string {
	before, preview, saved := strings.Cut(output, "<persisted-output>")
	if !saved {
		return output
	}
	_, location, _ := strings.Cut(preview, "saved to: ")
	location, _, _ = strings.Cut(location, "\n")
	for _, folder := range s.folders() {
		name := path.Base(history.CleanPath(strings.TrimSpace(location)))
		if text, err := readEnds(filepath.Dir(folder), filepath.Join(folder, "tool-results", name)); err == nil {
			return before + text
		}
	}
	s.Inaccessible("a large tool output whose saved file is gone")
	return output + "\n" + text.Ellipsis
}

func readEnds(root, name string) (string, error) {
	file, info, err := files.Open(root, name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	const span = history.MaxOutput
	var input io.Reader = file
	if info.Size() > 2*span {
		input = io.MultiReader(io.NewSectionReader(file, 0, span), io.NewSectionReader(file, info.Size()-span, span))
	}
	content, err := io.ReadAll(io.LimitReader(input, 2*span))
	return text.WordEnds(strings.ToValidUTF8(string(content), "\uFFFD"), span), err
}
