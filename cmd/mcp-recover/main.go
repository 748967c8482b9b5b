// Command mcp-recover tells a coding agent what another one was doing when it
// stopped. With no arguments it serves MCP on stdio.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"mcp-recover/evidence/host"
	"mcp-recover/render"
)

// version is set by the release build.
var version string

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := newRoot(environment()).ExecuteContext(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "mcp-recover:", render.Redact(err.Error()))
		os.Exit(1)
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
