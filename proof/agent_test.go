//go:build proof && linux

package proof

import (
	"os"
	"path/filepath"
	"slices"

	"mcp-recover/schemas"
)

// An agent is a real client, configured to talk to its own scripted model.
type agent struct {
	terminal
	model *model
	calls int // of the server's tools, so far

	client    schemas.Client
	argv      []string
	greeting  func() // answers what it asks at its start
	ready     string // on the screen once it takes a prompt
	atLimit   string // on the screen at the usage limit
	compacted string // on the screen after /compact
	exit      string
	histories string                        // matches its transcripts
	hookText  func(request []byte) []string // the parts of a request in which a hook may speak
}

func (a *agent) install(flags ...string) {
	a.Helper()
	a.run(append([]string{"mcp-recover", "install", string(a.client)}, flags...)...)
}

// variables lead the client to its model.
func (a *agent) variables() []string { return slices.Clone(a.argv[:len(a.argv)-1]) }

func (a *agent) start() {
	a.Helper()
	a.terminal = a.open(string(a.client), a.argv...)
	if a.greeting != nil {
		a.greeting()
	}
	a.await(a.ready)
}

// quit returns when nothing of the client has the conversation any more.
// Codex's daemon keeps a thread loaded for about a minute after /quit.
func (a *agent) quit() {
	a.Helper()
	a.leave(a.exit)
	a.until("the conversation to be released", func() bool {
		_, err := os.Stat(filepath.Join(a.home, ".codex", "thread-writer-locks", a.session()+".lock"))
		return err != nil
	})
}

// ask types a prompt and returns when the turn has ended with the last of the replies.
func (a *agent) ask(prompt string, replies ...reply) {
	a.Helper()
	a.model.script(replies...)
	a.enter(prompt)
	a.until("the model's replies to be used", a.model.played)
	if last := replies[len(replies)-1]; last.limit {
		a.await(a.atLimit)
	} else {
		a.await(last.say)
	}
}

// session returns the id of the agent's only conversation, which ends its transcript's name.
func (a *agent) session() string {
	a.Helper()
	files, err := filepath.Glob(a.histories)
	if err != nil || len(files) != 1 {
		a.Fatalf("want one transcript at %s, got %v (%v)", a.histories, files, err)
	}
	const uuidLength = 36
	end := len(files[0]) - len(".jsonl")
	return files[0][end-uuidLength : end]
}
