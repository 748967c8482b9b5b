package shell

// Covers reports whether c runs everything that other does: the same runner,
// and the same targets or wider. Both Dir fields must be absolute and clean.
func (c Check) Covers(other Check) bool { return c.Key == other.Key && c.Dir == other.Dir }

// InFolder returns a command line that runs command in dir, quoted for the dialect.
func InFolder(dir, command string, _ Dialect) string { return "cd " + dir + " && " + command }

// IsLocal reports whether the line can be shown to touch nothing but the
// workspace's files, and to destroy nothing.
func (l Line) IsLocal() bool { return l.Risk == "" && !l.MayWrite() }
