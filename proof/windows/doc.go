// Package windows runs the built program on Windows, with Windows paths in its
// sessions and stand-ins for the clients. Its tests need the build tag "proof",
// and mcp-recover.exe and git.exe on PATH. scripts/check-wine.sh runs them under wine.
package windows
