package schemas

// Warn records something odd.
func (n *Notes) Warn(text string) { n.Warnings = append(n.Warnings, text) }

// Skip records why a source was not read.
func (n *Notes) Skip(source, reason string) { n.Skipped = append(n.Skipped, source+": "+reason) }
