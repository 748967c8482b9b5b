package launch

import "os"

// Windows stops no process at Ctrl-Z, and has no shell to stand guard.

var childSignals []os.Signal

func followIfStopped(int) {}

func guard(int, string) (dismiss func()) { return func() {} }
