package repo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/excerpt"
)

var (
	errNoGit = errors.New("git is not installed")
	errHung  = errors.New("git did not answer in time")
)

// setting overrides one key of git's configuration.
type setting struct{ key, value string }

// inert switches off each way in which a repository's configuration runs a program.
var inert = []setting{
	{"core.fsmonitor", "false"},
	{"core.hooksPath", os.DevNull},
	{"log.showSignature", "false"},
}

// run returns git's output. Exit status 1 is how git says "none", and is no error.
func (r *Repo) run(ctx context.Context, settings []setting, stdin string, args ...string) (string, error) {
	program, ok := r.env.Program("git")
	if !ok {
		return "", errNoGit
	}
	limited, cancel := context.WithTimeout(ctx, r.timeout)
	defer cancel()
	cmd := exec.CommandContext(limited, program, slices.Concat([]string{"--no-optional-locks", "--no-pager", "-c", "core.fsmonitor=false"}, args)...)
	var stdout, stderr bytes.Buffer
	cmd.Dir, cmd.Env = r.root, r.gitEnv(slices.Concat(inert, settings))
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &stdout, &stderr, 100*time.Millisecond
	if stdin != "" {
		cmd.Stdin = strings.NewReader(stdin)
	}
	err := cmd.Run()
	switch {
	case err == nil:
	case ctx.Err() != nil:
		return "", ctx.Err()
	case limited.Err() != nil:
		return "", errHung
	case cmd.ProcessState.ExitCode() != 1 || stderr.Len() > 0:
		reason, _, _ := strings.Cut(strings.TrimSpace(stderr.String()+"\n"+err.Error()), "\n")
		return "", fmt.Errorf("git %s: %s", args[0], excerpt.Line(reason, 160))
	}
	return stdout.String(), nil
}

// gitEnv passes settings as variables, where a key may hold any character, and
// drops inherited ones that would point git at another repository.
func (r *Repo) gitEnv(settings []setting) []string {
	vars := slices.DeleteFunc(slices.Clone(r.env.Vars), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return strings.HasPrefix(name, "GIT_") && !slices.Contains([]string{"GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_EXEC_PATH"}, name)
	})
	vars = append(vars, "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=", "GIT_TERMINAL_PROMPT=0", "LC_ALL=C",
		fmt.Sprintf("GIT_CONFIG_COUNT=%d", len(settings)))
	for i, s := range settings {
		vars = append(vars, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, s.key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, s.value))
	}
	return vars
}

// withoutFilters blanks every content filter, since status would run them.
func (r *Repo) withoutFilters(ctx context.Context) ([]setting, error) {
	keys, err := r.run(ctx, nil, "", "config", "-z", "--name-only", "--get-regexp", `^filter\.`)
	var settings []setting
	for _, key := range splitNul(keys) {
		filter := key[:max(strings.LastIndex(key, "."), 0)]
		settings = append(settings, setting{filter + ".clean", ""}, setting{filter + ".process", ""}, setting{filter + ".required", "false"})
	}
	return settings, err
}

func splitNul(output string) []string {
	return strings.FieldsFunc(output, func(char rune) bool { return char == 0 })
}
