package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcp-recover/internal/text"
)

var errNoGit = errors.New("git is not installed")

// setting overrides one key of git's configuration.
type setting struct{ key, value string }

// inert switches off the ways, other than filters, in which a repository's configuration runs a program.
var inert = []setting{
	{"core.fsmonitor", "false"},
	{"core.hooksPath", os.DevNull},
	{"log.showSignature", "false"},
}

// keptVariables are the inherited GIT_ variables that cannot point git at another repository.
var keptVariables = []string{"GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_EXEC_PATH"}

// command is one run of the git program. Paths and branch names go in stdin,
// where they can neither be taken for options nor overflow a command line.
type command struct {
	args     []string
	stdin    string
	settings []setting
}

func (r *Repo) git(ctx context.Context, args ...string) (string, error) {
	return r.run(ctx, command{args: args})
}

// run returns git's output. A silent exit status 1 is how git says "none", and is no error.
func (r *Repo) run(ctx context.Context, c command) (string, error) {
	program, ok := r.env.Program("git")
	if !ok {
		return "", errNoGit
	}
	ctx, stop := r.limit.start(ctx)
	defer stop()

	var stdout, stderr bytes.Buffer
	options := []string{"--no-optional-locks", "--no-pager", "-c", "core.fsmonitor=false"}
	cmd := exec.CommandContext(ctx, program, append(options, c.args...)...)
	cmd.Dir = r.root
	cmd.Env = r.variables(slices.Concat(inert, c.settings))
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	cmd.WaitDelay = 500 * time.Millisecond
	if c.stdin != "" {
		cmd.Stdin = strings.NewReader(c.stdin)
	}
	err := runAsGroup(cmd)
	switch {
	case err == nil:
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case cmd.ProcessState.ExitCode() != 1 || stderr.Len() > 0:
		reason, _, _ := strings.Cut(strings.TrimSpace(stderr.String()+"\n"+err.Error()), "\n")
		return "", fmt.Errorf("git %s: %s", c.args[0], text.FirstWords(reason, 160))
	}
	return stdout.String(), nil
}

// variables passes settings in the environment, where a key may hold any character.
func (r *Repo) variables(settings []setting) []string {
	vars := slices.DeleteFunc(slices.Clone(r.env.Vars), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return strings.HasPrefix(name, "GIT_") && !slices.Contains(keptVariables, name)
	})
	vars = append(vars,
		"GIT_NO_LAZY_FETCH=1",
		"GIT_ALLOW_PROTOCOL=",
		"GIT_TERMINAL_PROMPT=0",
		"LC_ALL=C",
		// Where .git is damaged, git would otherwise answer for the repository above.
		"GIT_CEILING_DIRECTORIES="+filepath.Dir(r.root),
		fmt.Sprintf("GIT_CONFIG_COUNT=%d", len(settings)),
	)
	for i, s := range settings {
		vars = append(vars, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, s.key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, s.value))
	}
	return vars
}

func splitNul(output string) []string {
	return strings.FieldsFunc(output, func(char rune) bool { return char == 0 })
}
