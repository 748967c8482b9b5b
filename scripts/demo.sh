#!/bin/sh
# Builds the program and shows its recovery of a sample session, checked against a real working tree.
# Arguments replace the command `recover`. It uses a temporary home folder, and leaves nothing behind.
set -eu
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
scratch=$(cd "$scratch" && pwd -P)
go build -C "$checkout" -o "$scratch/mcp-recover" ./cmd/mcp-recover
"$checkout/scripts/sample-home.sh" "$scratch/home"
cd "$scratch/home/textkit"
[ $# -gt 0 ] || set -- recover
env -i HOME="$scratch/home" PATH="$PATH" TERM="${TERM:-dumb}" "$scratch/mcp-recover" "$@"
