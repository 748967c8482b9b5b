package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcp-recover/internal/text"
)

var errNoGit = errors.New("git is not installed")

// inert switches off the ways, other than filters, in which a repository's configuration runs a program.
var inert = []string{"--no-optional-locks", "--no-pager", "-c", "core.fsmonitor=", "-c", "core.hooksPath=" + os.DevNull, "-c", "log.showSignature=false"}

// command is one run of the git program. Paths and branch names go in stdin,
// where they can neither be taken for options nor overflow a command line.
type command struct {
	args    []string
	stdin   string
	options []string // git's own, which come before the subcommand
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
	if r.gitDir == r.root {
		c.options = append(c.options, "--git-dir=.")
	}
	cmd := exec.CommandContext(ctx, program, slices.Concat(inert, c.options, c.args)...)
	cmd.Dir = r.root
	cmd.Env = r.variables()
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

// variables keeps, of the inherited GIT_ variables, those that cannot point git at another repository.
func (r *Repo) variables() []string {
	vars := slices.DeleteFunc(slices.Clone(r.env.Vars), func(entry string) bool {
		return strings.HasPrefix(entry, "GIT_") && !strings.HasPrefix(entry, "GIT_CONFIG_") && !strings.HasPrefix(entry, "GIT_EXEC_PATH=")
	})
	return append(vars,
		"GIT_NO_LAZY_FETCH=1",
		"GIT_ALLOW_PROTOCOL=",
		"GIT_TERMINAL_PROMPT=0",
		"LC_ALL=C",
		emptyVariable+"=",
		// Where .git is damaged, git would otherwise answer for the repository above.
		"GIT_CEILING_DIRECTORIES="+filepath.Dir(r.root),
	)
}

const emptyVariable = "MCP_RECOVER_EMPTY"

// withoutFilters returns the options that blank every content filter, since status would run them.
// Only git can list them, as only git knows all its files. They go as options, because git before
// 2.31 takes no settings from the environment.
func (r *Repo) withoutFilters(ctx context.Context) ([]string, error) {
	keys, err := r.git(ctx, "config", "-z", "--name-only", "--get-regexp", `^filter\.`)
	var options []string
	for key := range entriesOf(keys) {
		if strings.Contains(key, "=") { // -c would split it there; a git too old for this option refuses to run
			options = append(options, "--config-env="+key+"="+emptyVariable)
		} else {
			options = append(options, "-c", key+"=")
		}
	}
	return options, err
}

// entriesOf divides what git prints under -z.
func entriesOf(output string) iter.Seq[string] {
	return strings.FieldsFuncSeq(output, func(char rune) bool { return char == 0 })
}
