// Package launch starts a client with its arguments unchanged, watches it for a usage limit, and ends it.
//
// On Windows, npm installs a command as a batch file (a shim), which only
// cmd.exe can run. os/exec does not quote for cmd.exe, where a "&" in an
// argument would start a second command.
package launch

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"unicode/utf16"

	"mcp-recover/evidence/host"
)

const (
	// maxShimLine is cmd.exe's limit of 8,191 characters, less room for the paths that a shim adds.
	maxShimLine = 7500
	// activeInQuotes are the characters that cmd.exe acts on even between double quotes.
	activeInQuotes = "\"%\r\n\x00\x1a"
)

// Command prepares the program at path, which host.Env.Program has found, to
// run in env's folder and with its variables. The caller connects stdio.
func Command(ctx context.Context, env host.Env, path string, args ...string) (*exec.Cmd, error) {
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Dir = env.Dir
	cmd.Env = env.Vars
	if !isShim(path) {
		return cmd, nil
	}
	line, err := shimLine(path, args)
	if err != nil {
		return nil, fmt.Errorf("cannot run the batch file %s: %w", path, err)
	}
	return cmd, throughShim(cmd, line)
}

// Check returns the error that Command would. Only a shim has any.
func Check(path string, args ...string) error {
	_, err := Command(context.Background(), host.Env{}, path, args...)
	return err
}

func isShim(path string) bool {
	extension := strings.ToLower(filepath.Ext(path))
	return runtime.GOOS == "windows" && (extension == ".cmd" || extension == ".bat")
}

// shimLine returns the command line of a cmd.exe that runs a batch file.
// /d skips the user's AutoRun, /v:off makes "!" plain, and /s strips only the outer quotes.
func shimLine(path string, args []string) (string, error) {
	var words []string
	for _, word := range append([]string{path}, args...) {
		if strings.ContainsAny(word, activeInQuotes) {
			return "", errors.New("cmd.exe would change an argument that holds a double quote, a percent sign or a line break")
		}
		// Final backslashes are doubled, or the program behind the shim would read `\"` as a quote in the text.
		finalBackslashes := word[len(strings.TrimRight(word, `\`)):]
		words = append(words, `"`+word+finalBackslashes+`"`)
	}
	line := `cmd.exe /d /v:off /s /c "` + strings.Join(words, " ") + `"`
	if len(utf16.Encode([]rune(line))) > maxShimLine {
		return "", errors.New("the arguments are too long for cmd.exe")
	}
	return line, nil
}
