#!/bin/sh
# Runs mcp-recover inside the real coding clients. Arguments go to go test; see docs/releasing.md.
set -eu
cd "$(dirname "$0")/.."
exec go test -tags proof -count=1 -timeout 60m -v ./proof "$@"
