#!/usr/bin/env bash
# Fails if an exported Go name of a released commit has changed or gone.
# With --snapshot NAME, records the exported names of this tree as a release.
set -euo pipefail
cd "$(dirname "$0")/.."
export CGO_ENABLED=0

version=v0.0.0-20261121134650-e1094eeca1b5
apidiff=.tools/bin/apidiff
if ! go version -m "$apidiff" 2>/dev/null | grep -q "$version"; then
  GOBIN="$PWD/.tools/bin" go install "golang.org/x/exp/cmd/apidiff@$version"
fi

if [ "${1:-}" = --snapshot ]; then
  GOFLAGS=-trimpath "$apidiff" -m -w "testdata/api/${2:?name the release}.zip" mcp-recover
  exit
fi

for snapshot in testdata/api/*.zip; do
  # apidiff exits with 0 whatever it finds, and names each internal package on stderr.
  breaks=$("$apidiff" -m -incompatible "$snapshot" mcp-recover 2> >(grep -v '^Ignoring internal package' >&2))
  if [ -n "$breaks" ]; then
    printf 'Exported names of %s are broken:\n%s\n' "$(basename "$snapshot" .zip)" "$breaks" >&2
    exit 1
  fi
done
