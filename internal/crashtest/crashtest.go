// Package crashtest checks that a writer is atomic by killing it at work.
package crashtest

import (
	"bufio"
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// Kill reruns the calling test in a process that writes one file over and
// over, kills it, and fails unless the file holds one whole version.
func Kill(t *testing.T, write func(path string, data []byte) error) {
	t.Helper()
	const size, variable = 1 << 20, "CRASHTEST_FILE"
	if path := os.Getenv(variable); path != "" {
		for i := range 1000 {
			if err := write(path, bytes.Repeat([]byte{byte('a' + i%26)}, size)); err != nil {
				t.Fatal(err)
			}
			_, _ = os.Stdout.WriteString("written\n")
		}
		return
	}
	path := filepath.Join(t.TempDir(), "file")
	for round := range 8 {
		writer := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		writer.Env = append(os.Environ(), variable+"="+path)
		out, err := writer.StdoutPipe()
		if err = errors.Join(err, writer.Start()); err != nil {
			t.Fatal(err)
		}
		_, err = bufio.NewReader(out).ReadString('\n')
		time.Sleep(time.Duration(round) * 400 * time.Microsecond) // moves the kill through the next write
		if err = errors.Join(err, writer.Process.Kill()); err != nil {
			t.Fatal(err)
		}
		_ = writer.Wait()
		if data, err := os.ReadFile(path); err != nil || len(data) != size || bytes.Count(data, data[:1]) != size {
			t.Fatalf("round %d: %d bytes, %v", round, len(data), err)
		}
	}
}
