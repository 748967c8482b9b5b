package launch

import "time"

// A console keeps no time of its last read.

func terminalAccessed() time.Time { return time.Time{} }

func backdateTerminal(time.Time) {}
