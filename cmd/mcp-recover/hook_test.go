package main

import (
	"os/exec"
	"strings"
	"testing"
)

// BenchmarkHook times whole processes. The baseline, --version, only starts the program.
func BenchmarkHook(b *testing.B) {
	binary := buildBinary(b)
	for _, argument := range []string{"hook", "--version"} {
		b.Run(strings.TrimLeft(argument, "-"), func(b *testing.B) {
			dir := b.TempDir()
			for b.Loop() {
				process := exec.Command(binary, argument)
				process.Dir, process.Env = dir, []string{"HOME=" + dir}
				process.Stdin = strings.NewReader(`{"hook_event_name": "PostToolUse", "session_id": "s1", "tool_name": "Edit"}`)
				if err := process.Run(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
