//go:build proof

package proof

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/windows"

	"mcp-recover/evidence/shell"
)

// drives is the host's path of wine's dosdevices folder. The build sets it.
var drives string

// actAsGit is what these tests' program does under the name git.exe: it has the host's git do the work.
// Wine can start a program of the host but cannot wait for it, so the two talk through files.
func actAsGit() (status int) {
	status, err := askHostGit()
	if err != nil {
		fmt.Fprintln(os.Stderr, "hostgit:", err)
		return 128
	}
	return status
}

func askHostGit() (status int, err error) {
	dir, err := os.MkdirTemp(`C:\windows\temp`, "hostgit")
	if err != nil {
		return 0, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	input, _ := io.ReadAll(os.Stdin) // there may be none
	here, err := filepath.Abs(".")
	err = errors.Join(err,
		os.WriteFile(filepath.Join(dir, "in"), input, 0o600),
		os.WriteFile(filepath.Join(dir, "run"), []byte(hostScript(here, dir)), 0o600))
	if err != nil {
		return 0, err
	}
	if err := startOnHost(onHost(filepath.Join(dir, "run"))); err != nil {
		return 0, err
	}
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(2 * time.Millisecond) {
		if code, _ := os.ReadFile(filepath.Join(dir, "status")); len(code) > 0 {
			if err := errors.Join(pass(dir, "out", os.Stdout), pass(dir, "err", os.Stderr)); err != nil {
				return 0, err
			}
			return strconv.Atoi(strings.TrimSpace(string(code)))
		}
	}
	return 0, errors.New("the host's git did not answer")
}

func hostScript(here, dir string) string {
	words := []string{"env", "-i", "PATH=/usr/local/bin:/usr/bin:/bin"}
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		if name == "HOME" || strings.HasPrefix(name, "GIT_") {
			words = append(words, name+"="+shell.Quote(onHost(value)))
		}
	}
	words = append(words, "git")
	for _, arg := range os.Args[1:] {
		words = append(words, shell.Quote(onHost(arg)))
	}
	return fmt.Sprintf("d=%s\n(cd %s && %s) <\"$d/in\" >\"$d/out\" 2>\"$d/err\"\necho $? >\"$d/status\"\n",
		shell.Quote(onHost(dir)), shell.Quote(onHost(here)), strings.Join(words, " "))
}

// onHost translates an absolute path, and leaves any other word alone.
func onHost(word string) string {
	if word == os.DevNull {
		return "/dev/null"
	}
	if !filepath.IsAbs(word) {
		return word
	}
	return drives + "/" + strings.ToLower(word[:2]) + filepath.ToSlash(word[2:])
}

func startOnHost(script string) error {
	line, err := windows.UTF16PtrFromString(windows.ComposeCommandLine([]string{`Z:\bin\sh`, script}))
	if err != nil {
		return err
	}
	shell, _ := windows.UTF16PtrFromString(`Z:\bin\sh`)
	root, _ := windows.UTF16PtrFromString(`C:\`)
	return windows.CreateProcess(shell, line, nil, nil, false, windows.DETACHED_PROCESS, nil, root, &windows.StartupInfo{}, &windows.ProcessInformation{})
}

func pass(dir, name string, to io.Writer) error {
	content, err := os.ReadFile(filepath.Join(dir, name))
	if err == nil && len(content) > 0 {
		_, err = to.Write(content)
	}
	return err
}
