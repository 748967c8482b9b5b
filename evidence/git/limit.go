package git

import (
	"context"
	"errors"
	"sync"
	"time"
)

// maxGitTime is how long all the work of one Repo may take, submodules included. After it the state is unknown.
const maxGitTime = 5 * time.Second

var errTimedOut = errors.New("git did not answer in time")

// timeLimit is a clock that runs only while git work is under way, so that a
// long transcript read between two questions does not use it up.
type timeLimit struct {
	mu       sync.Mutex
	left     time.Duration
	running  int       // pieces of work under way
	deadline time.Time // valid while running > 0
	reached  bool
}

// start begins one piece of work. Call stop when it ends.
func (l *timeLimit) start(ctx context.Context) (limited context.Context, stop func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.running == 0 {
		l.deadline = time.Now().Add(l.left)
	}
	l.running++
	limited, cancel := context.WithDeadlineCause(ctx, l.deadline, errTimedOut)
	return limited, func() {
		cancel()
		l.mu.Lock()
		defer l.mu.Unlock()
		l.running--
		l.left = time.Until(l.deadline)
		l.reached = l.left <= 0
	}
}

// TimedOut reports whether the time limit has been reached. If so, the answers
// of the methods that return no error may be incomplete.
func (r *Repo) TimedOut() bool {
	r.limit.mu.Lock()
	defer r.limit.mu.Unlock()
	return r.limit.reached
}
