// Command mcp-recover tells a coding agent what another one was doing when it
// stopped. With no arguments it serves MCP on stdio.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"mcp-recover/cmd/mcp-recover/launch"
	"mcp-recover/evidence/host"
	"mcp-recover/render"
)

// version is set by the release build.
var version string

func main() {
	tuneCollector()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := newRoot(environment()).ExecuteContext(ctx)
	stop()
	if exit, ok := errors.AsType[launch.ExitError](err); ok {
		os.Exit(exit.Code) // The client has said what there is to say.
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "mcp-recover:", strings.Join(render.Lines(render.Redact(render.Error(err))), "\n"))
		os.Exit(1)
	}
}

// tuneCollector collects garbage seldom while the heap is small, and often as it nears what the program promises to stay under.
func tuneCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(400)
		debug.SetMemoryLimit(47 << 20)
	}
}

// environment leaves a missing home or working directory empty; the tools name what that costs.
func environment() host.Env {
	home, _ := os.UserHomeDir()
	dir, _ := os.Getwd()
	return host.Env{Home: home, Dir: dir, Vars: os.Environ(), PID: os.Getpid()}
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
