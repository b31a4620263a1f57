#!/usr/bin/env bash
# Usage: dist.sh [OS/ARCH...]
# Builds an archive for each platform, and their checksums, into DIST (default: dist).
# TRIMPATH=false lets the build share the cache of other builds.
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/system.sh
version=${VERSION:-$(git describe --tags --always --dirty)}
out=${DIST:-dist}
[ $# -gt 0 ] || set -- linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

export CGO_ENABLED=0
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir -p "$out"

for platform; do
  name=hubd-$version-${platform/\//-}
  mkdir "$stage/$name"
  GOOS=${platform%/*} GOARCH=${platform#*/} go build -trimpath="${TRIMPATH:-true}" \
    -ldflags "-s -w -X main.version=$version" -o "$stage/$name/hubd" ./cmd/hubd
  cp -R docs deploy examples README.md openapi.yaml "$stage/$name"
  tar -C "$stage" -czf "$out/$name.tar.gz" "$name"
  echo "$out/$name.tar.gz"
done

cd "$out"
if have sha256sum; then sum=(sha256sum); else sum=(shasum -a 256); fi
"${sum[@]}" hubd-"$version"-*.tar.gz >SHA256SUMS
