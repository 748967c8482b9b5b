//go:build proof && linux

// Package proof runs the built program from outside, behind the build tag "proof".
// On Linux it runs inside the real coding clients, against a scripted model on
// loopback; scripts/proof.sh starts that. The files for Windows have their own note.
package proof

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// packages are the client releases that the scripted model is known to satisfy.
var packages = []string{
	"@anthropic-ai/claude-code@2.1.358",
	"@openai/codex@0.177.3",
	"@google/gemini-cli@0.72.0",
	"opencode-ai@1.19.5",
	"@github/copilot@1.0.102",
	"@qwen-code/qwen-code@0.24.4",
	"@earendil-works/pi-coding-agent@1.10.0",
	"@kilocode/cli-linux-x64@7.7.9",
	"@factory/cli-linux-x64@0.225.2",
	"cline@3.0.65",
	"@moonshot-ai/kimi-code@2.11.1",
	"@xai-official/grok@1.0.41",
}

// otherGenerations have the same command as one of packages, so each gets a subfolder of its own.
var otherGenerations = map[string]string{
	"opencode-2": "@opencode/cli@2.2.5",
	"cline-2":    "cline@2.18.0",
}

var (
	clientsDir = flag.String("clients", "", "`folder` in which npm has already installed the clients")
	scratchDir = flag.String("scratch", "", "`folder` to work in and keep (default: a temporary one, kept only after a failure)")
	isInside   = flag.Bool("inside", false, "set when a test runs itself again in its namespaces")
)

func TestMain(m *testing.M) {
	flag.Parse()
	if *isInside {
		os.Exit(m.Run())
	}
	keep := *scratchDir != ""
	if err := prepare(); err != nil {
		fmt.Fprintln(os.Stderr, "proof:", err)
		os.Exit(1)
	}
	code := m.Run()
	if code == 0 && !keep {
		_ = os.RemoveAll(*scratchDir)
	} else {
		fmt.Println("Homes, transcripts and model requests are in", *scratchDir)
	}
	os.Exit(code)
}

// prepare does the only work that needs a network: it builds the program and installs the clients.
func prepare() (err error) {
	for _, program := range []string{"git", "ip", "node", "npm", "tmux", "unshare"} {
		if _, err := exec.LookPath(program); err != nil {
			return err
		}
	}
	if *scratchDir == "" {
		if *scratchDir, err = os.MkdirTemp("", "proof"); err != nil {
			return err
		}
	}
	commands := [][]string{{"go", "build", "-o", filepath.Join(*scratchDir, "bin", "mcp-recover"), "../cmd/mcp-recover"}}
	if *clientsDir == "" {
		*clientsDir = filepath.Join(*scratchDir, "clients")
		commands = append(commands, npmInstall(*clientsDir, packages...))
		for folder, release := range otherGenerations {
			commands = append(commands, npmInstall(filepath.Join(*clientsDir, folder), release))
		}
	}
	if !filepath.IsAbs(*scratchDir) || !filepath.IsAbs(*clientsDir) {
		return fmt.Errorf("-scratch and -clients take absolute paths, not %q and %q", *scratchDir, *clientsDir)
	}
	for _, argv := range commands {
		command := exec.CommandContext(context.Background(), argv[0], argv[1:]...)
		command.Env = append(os.Environ(), "GROK_HOME="+filepath.Join(*scratchDir, "grok")) // Its installer would write to the home folder.
		if output, err := command.CombinedOutput(); err != nil {
			return fmt.Errorf("%v: %w\n%s", argv, err, output)
		}
	}
	return nil
}

func npmInstall(folder string, releases ...string) []string {
	return append([]string{"npm", "install", "--no-audit", "--no-fund", "--prefix", folder}, releases...)
}

// isolated runs scenario where the only network is loopback, and where every
// process that it starts ends with it. It gets there by running the test again.
func isolated(t *testing.T, scenario func(*machine)) {
	t.Helper()
	if *isInside {
		// A subtest's folder lies within its parent's.
		if err := os.MkdirAll(filepath.Dir(filepath.Join(*scratchDir, strings.TrimPrefix(t.Name(), "Test"))), 0o700); err != nil {
			t.Fatal(err)
		}
		scenario(newMachine(t))
		return
	}
	args := []string{"--net", "--pid", "--fork", "--kill-child", "--mount-proc"}
	if os.Geteuid() != 0 {
		// Posing as root would send the clients to root's socket folders in /tmp.
		args = append(args, "--map-current-user", "--keep-caps")
	}
	// The shell stays as process 1, to reap what the clients leave behind.
	args = append(args, "sh", "-c", `ip link set lo up && "$@"; exit $?`, "sh",
		os.Args[0], "-test.v", "-test.run=^"+strings.ReplaceAll(t.Name(), "/", "$/^")+"$", "-inside", "-scratch", *scratchDir, "-clients", *clientsDir, "-wait", longestWait.String())
	output, err := exec.CommandContext(t.Context(), "unshare", args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, indent(output))
	}
	t.Logf("\n%s", indent(output))
}
