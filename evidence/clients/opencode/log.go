package opencode

import (
	"bufio"
	"bytes"
	"io"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"mcp-recover/internal/files"
)

// lastStreamError returns the failure of a session's last model request. While
// the client retries, which can take days, only its log has it.
func lastStreamError(root, id string) (at time.Time, text string) {
	const tail = 4 << 20
	file, info, err := files.Open(root, filepath.Join("log", "opencode.log"))
	if err != nil {
		return at, ""
	}
	defer file.Close()
	lines := bufio.NewScanner(io.NewSectionReader(file, max(info.Size()-tail, 0), tail))
	lines.Buffer(nil, tail+1)
	mark := []byte(" session.id=" + id + " ")
	for lines.Scan() {
		if !bytes.Contains(lines.Bytes(), mark) {
			continue
		}
		switch line := " " + lines.Text(); {
		case logField(line, "small") == "true": // the request for a title
		case logField(line, "message") == "stream":
			text = ""
		case logField(line, "message") == "stream error":
			at, _ = time.Parse(time.RFC3339, logField(line, "timestamp"))
			text = strings.TrimPrefix(logField(line, "error.error"), "AI_APICallError: ")
		}
	}
	return at, text
}

// logField reads key=value or key="quoted value".
func logField(line, key string) string {
	_, rest, _ := strings.Cut(line, " "+key+"=")
	if quoted, err := strconv.QuotedPrefix(rest); err == nil {
		value, _ := strconv.Unquote(quoted)
		return strings.ToValidUTF8(value, "\uFFFD")
	}
	value, _, _ := strings.Cut(rest, " ")
	return strings.ToValidUTF8(value, "\uFFFD")
}
