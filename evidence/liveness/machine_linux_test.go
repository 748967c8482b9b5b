package liveness

import (
	"bufio"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
	"mcp-recover/schemas"
)

func TestOnlyFilesOpenForWritingHaveWriters(t *testing.T) {
	root := files.Resolve(t.TempDir())
	for name, flag := range map[string]int{"written": os.O_WRONLY, "read": os.O_RDONLY} {
		file, err := os.OpenFile(filepath.Join(root, name), flag|os.O_CREATE, 0o600)
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
	}
	if writers, _ := Snapshot(-1).Writers(root); !slices.Equal(writers, []Writer{{os.Getpid(), "written"}}) {
		t.Errorf("writers = %+v", writers)
	}
}

// start runs a bash script in root until the test ends, and returns when it has printed a line.
func start(t *testing.T, root, script string, files ...*os.File) {
	cmd := exec.Command("bash", "-c", script)
	cmd.Dir = root
	cmd.Env = []string{"HOME=" + root, "PATH=/usr/bin:/bin"}
	cmd.ExtraFiles = files
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	output, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_ = cmd.Wait()
	})
	if _, err := bufio.NewReader(output).ReadString('\n'); err != nil {
		t.Fatal(err)
	}
}

func TestRealProcessesAreJudgedByWhatTheyWrite(t *testing.T) {
	const keepWriting = "while :; do echo x >&4; sleep .05; done"
	for name, test := range map[string]struct {
		script string
		want   history.SignKind
	}{
		"an idle database":         {"exec 4<>app.db; echo; sleep 600", history.Quiet},
		"a busy database":          {"exec 4<>app.db; echo; " + keepWriting, history.BeingWritten},
		"a busy log":               {"exec 4>app.log; echo; " + keepWriting, history.Quiet},
		"a server's busy output":   {"exec -a npm bash -c 'exec 4>output.txt; echo; " + keepWriting + "' run dev", history.Quiet},
		"an idle source file":      {"exec 4>>a.go; echo; sleep 600", history.HeldOpen},
		"files that are not held":  {"mkdir out; for n in {1..999}; do echo x >out/$n.go; echo; sleep .05; done", history.Changing},
		"a build that git ignores": {"mkdir dist; for n in {1..999}; do echo x >dist/$n.js; echo; sleep .05; done", history.Quiet},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			root := files.Resolve(t.TempDir())
			start(t, root, test.script)
			found := Workspace(t.Context(), Scene{Root: root, Dirty: []string{"./"}, Ignored: startingWith("dist")}, Snapshot(-1))
			if got := found.Workspace; (got.Status == schemas.LiveActive) != (test.want != history.Quiet) || got.Signs[0].Kind != test.want {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestABackgroundCommandThatListensIsAServer(t *testing.T) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Skip("cannot listen:", err)
	}
	defer func() { _ = listener.Close() }()
	socket, err := listener.File()
	if err != nil {
		t.Fatal(err)
	}
	defer socket.Close()
	for listens, list := range map[bool][]*os.File{true: {socket}, false: nil} {
		root := files.Resolve(t.TempDir())
		start(t, root, "exec bash -c 'echo; sleep 600; :' app.sh --all", list...)
		got := Workspace(t.Context(), Scene{Root: root, Background: [][]string{{"./app.sh", "--all"}}}, Snapshot(-1))
		if got.Workspace.Status != schemas.LiveInactive || (len(got.OwnServers) == 1) != listens || (len(got.Jobs) == 0) != listens {
			t.Errorf("listens %t: got %+v", listens, got)
		}
	}
}

func BenchmarkWorkspace(b *testing.B) {
	root := b.TempDir()
	for b.Loop() {
		Workspace(b.Context(), Scene{Root: root}, Snapshot(os.Getpid()))
	}
}
