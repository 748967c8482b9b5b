//go:build linux

package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"

	"mcp-recover/internal/fixture"
)

// editingSession changes ten files over and over, and the client keeps a whole copy with each edit.
func editingSession(w *fixture.World, megabytes int, _ mix) string {
	session, output := w.Claude("s1", w.Project), toolOutput(w)
	session.Prompt(fixture.Goal)
	grow(&session.Log, megabytes, func(i int) {
		path, mark := fixture.Quote(w.Path(fmt.Sprintf("port%d.go", i%10))), fmt.Sprintf("// version %d.", i)
		call := session.Call("Edit", fmt.Sprintf(`{"file_path":%s,"old_string":%q,"new_string":"// The next version is this."}`, path, mark))
		session.Answer(call, "updated", false, fmt.Sprintf(`{"filePath":%s,"originalFile":%s}`, path, fixture.Quote(mark+"\n"+output(i))))
	})
	return session.File
}

// BenchmarkRestorePreview compares a preview with the recovery of the same wiped session.
func BenchmarkRestorePreview(b *testing.B) {
	binary := buildBinary(b)
	for _, load := range []struct {
		name      string
		write     func(*fixture.World, int, mix) string
		megabytes int
	}{
		{"claude-code-realistic", claudeSession, 200},
		{"codex-realistic", codexSession, 200},
		{"claude-code-edits", editingSession, 20},
		{"claude-code-edits", editingSession, 200},
	} {
		b.Run(fmt.Sprintf("%s-%dMB", load.name, load.megabytes), func(b *testing.B) {
			w := fixture.New(b)
			load.write(w, load.megabytes, realistic)
			w.Git("clean", "-qfd")
			var walls, cpus, peaks []float64
			for b.Loop() {
				recovery, preview := measure(w, binary, "recover", fixture.Goal), measure(w, binary, "restore", `"state":"restorable"`)
				walls = append(walls, float64(preview.wall)/float64(recovery.wall))
				cpus = append(cpus, float64(preview.cpu)/float64(recovery.cpu))
				peaks = append(peaks, preview.megabytes)
			}
			median := func(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(walls), "ratio")
			b.ReportMetric(median(cpus), "cpu-ratio")
			b.ReportMetric(median(peaks), "peak-MB")
		})
	}
}

type cost struct {
	wall, cpu time.Duration
	megabytes float64
}

// measure watches the process's own peak: the one in its rusage starts from the benchmark's.
func measure(w *fixture.World, binary, command, want string) (spent cost) {
	var out bytes.Buffer
	cmd := exec.Command(binary, command, "--json")
	cmd.Dir, cmd.Env, cmd.Stdout = w.Project, w.Env().Vars, &out
	start := time.Now()
	w.Must(cmd.Start())
	for {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
		_, peak, isRunning := bytes.Cut(status, []byte("VmHWM:"))
		if !isRunning {
			break
		}
		_, _ = fmt.Sscan(string(peak), &spent.megabytes)
		time.Sleep(2 * time.Millisecond)
	}
	w.Must(cmd.Wait())
	if !bytes.Contains(out.Bytes(), []byte(want)) {
		w.Fatalf("%s did not give %s: %.500s", command, want, &out)
	}
	return cost{time.Since(start), cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), spent.megabytes / 1024}
}
