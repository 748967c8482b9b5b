package hook

import (
	"fmt"
	"os"

	"mcp-recover/evidence/host"
)

// early is the event that init has already received, for main to finish.
var (
	early    *Event
	earlyEnv host.Env
)

// Early returns the event that init has received and its environment. The event is nil if there is none.
func Early() (host.Env, *Event) { return earlyEnv, early }

// init answers the per-edit hook before the slow packages initialise. A
// dependency of mcp-go compiles five JSON Schemas in its own init, which takes
// longer than everything that the hook does. Go initialises packages in order
// of import path as their imports become ready, so this works only while this
// package imports little; a test in cmd/mcp-recover holds it to that.
func init() {
	if len(os.Args) != 2 || os.Args[1] != "hook" {
		return
	}
	if info, err := os.Stdin.Stat(); err != nil || info.Mode()&os.ModeCharDevice != 0 {
		return
	}
	home, _ := os.UserHomeDir()
	dir, _ := os.Getwd()
	earlyEnv = host.Env{Home: home, Dir: dir, Vars: os.Environ()}
	event, err := Receive(earlyEnv, "", os.Stdin)
	if err != nil {
		fmt.Fprintln(os.Stderr, "mcp-recover hook:", err)
	}
	if event.Need == Nothing {
		os.Exit(0)
	}
	early = &event
}
