package launch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"mcp-recover/evidence/clients"
	"mcp-recover/evidence/host"
)

const (
	// maxArgumentBytes stays below Linux's 128 KiB for one argument.
	maxArgumentBytes = 100_000
	// maxWindowsArgument stays below the 32,767 characters of a whole command line.
	maxWindowsArgument = 30_000
)

// An Installed client has its terminal program on PATH.
type Installed struct {
	clients.Client
	Path string
}

// Find looks for a client's program. The error says why the client cannot be started.
func Find(env host.Env, wanted clients.Client) (Installed, error) {
	if wanted.Start.Program == "" {
		return Installed{}, fmt.Errorf("%s cannot be started from a terminal; paste it what `mcp-recover continue --print` writes", wanted.Title)
	}
	path, found := env.Program(wanted.Start.Program)
	if !found {
		return Installed{}, fmt.Errorf("%s is not installed: there is no %s on PATH", wanted.Title, wanted.Start.Program)
	}
	return Installed{wanted, path}, nil
}

// A Prompt is what a client is opened with.
type Prompt struct {
	Text string
	// Pointer returns the few words that stand for Text when that is in a file.
	Pointer func(path string) string
}

// ExitError says that a client ended with another status than 0.
type ExitError struct{ Code int }

func (e ExitError) Error() string { return fmt.Sprintf("the client exited with status %d", e.Code) }

// WithPrompt opens the client in a folder. A prompt that cannot be an argument
// goes by a private temporary file, which is removed when the client exits.
func (c Installed) WithPrompt(env host.Env, dir string, prompt Prompt) error {
	args := c.Start.Arguments(prompt.Text)
	if fitsArgument(prompt.Text, runtime.GOOS) && Check(c.Path, args...) == nil {
		return c.With(env, dir, args)
	}
	folder, err := os.MkdirTemp("", "mcp-recover-")
	if err != nil {
		return fmt.Errorf("cannot keep the prompt in a temporary file: %w", err)
	}
	defer func() { _ = os.RemoveAll(folder) }() // It is private, and the system clears it in the end.
	path, err := filepath.Abs(filepath.Join(folder, "handover.md"))
	if err == nil {
		err = os.WriteFile(path, []byte(prompt.Text+"\n"), 0o600)
	}
	if err != nil {
		return fmt.Errorf("cannot keep the prompt in a temporary file: %w", err)
	}
	pointer := prompt.Pointer(path)
	if IsShim(c.Path) {
		pointer = strings.ReplaceAll(pointer, "\n", " ")
	}
	return c.runAndWait(in(env, dir), c.Start.Arguments(pointer))
}

// With opens the client in a folder with these arguments. Where the system
// allows, the client takes this process's place, and With returns only on failure.
func (c Installed) With(env host.Env, dir string, args []string) error {
	env = in(env, dir)
	if runtime.GOOS == "windows" {
		return c.runAndWait(env, args)
	}
	err := os.Chdir(dir)
	if err == nil {
		err = syscall.Exec(c.Path, slices.Concat([]string{c.Path}, args), env.Vars)
	}
	return fmt.Errorf("cannot start %s: %w", c.Path, err)
}

func fitsArgument(text, system string) bool {
	if system != "windows" {
		return len(text) <= maxArgumentBytes
	}
	escapes := strings.Count(text, `"`) + strings.Count(text, `\`)
	return len(text)+escapes <= maxWindowsArgument
}

// in moves an environment to a folder. Some clients trust PWD over their working directory.
func in(env host.Env, dir string) host.Env {
	others := slices.DeleteFunc(slices.Clone(env.Vars), func(variable string) bool { return strings.HasPrefix(variable, "PWD=") })
	env.Vars = slices.Concat(others, []string{"PWD=" + dir})
	env.Dir = dir
	return env
}

// runAndWait outlives the client, whatever signal comes, so that its caller can clean up.
func (c Installed) runAndWait(env host.Env, args []string) error {
	// No context ends the client: Ctrl-C is its own to answer.
	cmd, err := Command(context.Background(), env, c.Path, args...)
	if err != nil {
		return err
	}
	cmd.Stdin = os.Stdin
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, os.Interrupt, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP)
	defer signal.Stop(signals)
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("cannot start %s: %w", c.Path, err)
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	for {
		select {
		case err := <-ended:
			if exit, ok := errors.AsType[*exec.ExitError](err); ok {
				return ExitError{max(exit.ExitCode(), 1)}
			}
			return err
		case received := <-signals:
			// The terminal sends the other two to the client itself.
			if received == syscall.SIGTERM || received == syscall.SIGHUP {
				_ = cmd.Process.Signal(received) // It may have ended already.
			}
		}
	}
}
