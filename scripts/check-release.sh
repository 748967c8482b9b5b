#!/bin/sh
# Builds the committed tree in every way that users get it, and runs a recovery with each outside the checkout.
# It builds for this machine only; with --all, for every platform.
set -eu
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
os=$(go env GOOS)
arch=$(go env GOARCH)

git clone -q "file://$checkout" "$scratch/clone"
cd "$scratch/clone"
GOBIN=$scratch/installed go install ./cmd/mcp-recover

goreleaser check
if [ "${1:-}" = --all ]; then
	cp .goreleaser.yaml "$scratch/goreleaser.yaml"
else
	sed -e "s/goos: \[.*/goos: [$os]/" -e "s/goarch: \[.*/goarch: [$arch]/" .goreleaser.yaml >"$scratch/goreleaser.yaml"
fi
goreleaser release --snapshot --timeout 2h --config "$scratch/goreleaser.yaml"
node packaging/build.mjs
mv dist "$scratch/dist"
mkdir "$scratch/unpacked"
tar -xzf "$scratch"/dist/mcp-recover_*_"${os}_$arch".tar.gz -C "$scratch/unpacked"
diff -r docs "$scratch/unpacked/docs"
echo "ok: the archive holds every page of docs/"
commit=$(git rev-parse --short=7 HEAD)

"$checkout/scripts/sample-home.sh" "$scratch/home"
cd "$scratch/home/textkit"
rm -rf "$scratch/clone"

# expect PROGRAM EXPECTED ARGUMENTS...
expect() {
	program=$1 expected=$2
	shift 2
	env -i HOME="$scratch/home" PATH="$PATH" "$scratch/$program/mcp-recover" "$@" >"$scratch/out"
	if ! grep -qF "$expected" "$scratch/out"; then
		cat "$scratch/out"
		echo "FAIL: the $program program's $* should print $expected" >&2
		exit 1
	fi
	echo "ok: $program: $* prints $expected"
}

expect unpacked "SNAPSHOT-$commit" --version
for build in installed unpacked; do
	expect "$build" '"mode":"continue"' recover --intent continue --json
	expect "$build" '"first_unperformed":{"text":"Get npm test passing"' recover --json
done

"$checkout/scripts/check-packages.sh" "$scratch/dist"
