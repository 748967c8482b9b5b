//go:build unix

package launch

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// terminalAccessed is the time by which `w` tells how long a user has been idle.
func terminalAccessed() time.Time {
	var info unix.Stat_t
	if unix.Fstat(int(os.Stdin.Fd()), &info) != nil {
		return time.Time{}
	}
	return time.Unix(info.Atim.Unix())
}

// backdateTerminal makes the next read show. Linux moves a terminal's times only once they are 8 seconds old.
func backdateTerminal(now time.Time) {
	past := unix.NsecToTimeval(now.Add(-16 * time.Second).UnixNano())
	_ = unix.Futimes(int(os.Stdin.Fd()), []unix.Timeval{past, past}) // On another user's terminal, keys show later.
}
