#!/bin/sh
# Has the MCP inspector list the tools and call recover_session, in both protocol eras.
set -eu
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

(cd "$checkout" && go build -o "$scratch/mcp-recover" ./cmd/mcp-recover)
npm install --prefix "$scratch" --no-audit --no-fund --loglevel error @modelcontextprotocol/inspector@2.12.0
"$checkout/scripts/sample-home.sh" "$scratch/home"
cd "$scratch/home/textkit"

# inspect EXPECTED ARGUMENTS...: the inspector must succeed, print EXPECTED and complain of nothing.
inspect() {
	expected=$1
	shift
	if ! env -i HOME="$scratch/home" PATH="$PATH" "$scratch/node_modules/.bin/mcp-inspector" --cli "$scratch/mcp-recover" "$@" \
		>"$scratch/out" 2>"$scratch/err" || [ -s "$scratch/err" ] || ! grep -qF "$expected" "$scratch/out"; then
		cat "$scratch/out" "$scratch/err"
		echo "FAIL: $* should print $expected" >&2
		exit 1
	fi
	echo "ok: $*"
}

for era in legacy modern; do
	inspect '"name": "recover_session"' --protocol-era "$era" --method tools/list --strict
	inspect '"mode": "continue"' --protocol-era "$era" --method tools/call --tool-name recover_session --tool-arg intent=continue
done
