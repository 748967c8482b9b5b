package install

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"mcp-recover/evidence/clients"
	"mcp-recover/evidence/host"
	"mcp-recover/internal/files"
	"mcp-recover/internal/text"
)

// cacheFolder matches where package runners unpack what they run.
var cacheFolder = text.Regexp(`/(?:_npx|dlx|dlx-[^/]*|bunx-[^/]*|\.pnpm|\.yarn)/`)

// A Program is the file that clients are told to start.
type Program struct {
	// Path is absolute, because a client's PATH may differ from the shell's.
	Path string
	// source is set if Path has yet to be made, as a copy of it.
	source string
}

// Locate chooses a lasting path for the running program, which is at executable.
// It prefers the entry on PATH, since a package manager keeps that link across upgrades.
func Locate(env host.Env, executable string) (Program, error) {
	if isInPackageCache(env, executable) {
		program := Program{Path: copyPath(env)}
		if !sameContent(executable, program.Path) {
			program.source = executable
		}
		return program, nil
	}
	if linked, found := env.Program(name); found && files.SameFile(linked, executable) {
		return Program{Path: linked}, nil
	}
	if strings.Contains(executable, string(filepath.Separator)+"go-build") {
		return Program{}, errors.New("this is a temporary build from go run: use go install ./cmd/mcp-recover, then run that program")
	}
	return Program{Path: executable}, nil
}

// isInPackageCache is also true of a project's own node_modules, when npx runs the program from there.
func isInPackageCache(env host.Env, executable string) bool {
	path := filepath.ToSlash(executable)
	return strings.Contains(path, "/node_modules/") && (env.Get("npm_command") == "exec" || cacheFolder().MatchString(path))
}

// copyPath is where a program that runs from a cache is copied.
func copyPath(env host.Env) string {
	if runtime.GOOS == "windows" {
		return filepath.Join(clients.Path("$LOCALAPPDATA|~/AppData/Local").Resolve(env, runtime.GOOS, ""), name, name+".exe")
	}
	return filepath.Join(clients.Path("$XDG_DATA_HOME|~/.local/share").Resolve(env, runtime.GOOS, ""), name, name)
}

// copy makes Path from source. Servers that are running from an older copy go on.
func (p Program) copy() error {
	content, err := os.ReadFile(p.source)
	if err != nil {
		return err
	}
	write := func() error { return files.WriteUnconfined(p.Path, content, files.ReplaceOptions{NewMode: 0o700}) }
	err = write()
	// Windows lets a running program be renamed, but not replaced.
	if err != nil && runtime.GOOS == "windows" && os.Rename(p.Path, p.Path+".old") == nil {
		return write()
	}
	return err
}

func sameContent(a, b string) bool {
	first, errFirst := os.ReadFile(a)
	second, errSecond := os.ReadFile(b)
	return errFirst == nil && errSecond == nil && bytes.Equal(first, second)
}
