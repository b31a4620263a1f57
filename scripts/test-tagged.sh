#!/usr/bin/env bash
# Usage: test-tagged.sh TAGS PATTERN [go test flags]
# Builds with TAGS, and runs only the tests of files whose build constraint
# matches PATTERN, so that the plain tests do not run again.
set -euo pipefail
cd "$(dirname "$0")/.."
tags=$1 pattern=$2
shift 2

listing=$(go list -tags "$tags" -f '{{range .TestGoFiles}}{{$.Dir}}/{{println .}}{{end}}{{range .XTestGoFiles}}{{$.Dir}}/{{println .}}{{end}}' ./...)
files=()
while IFS= read -r file; do
  if [ -n "$file" ] && grep -qE "^//go:build .*($pattern)" "$file"; then files+=(".${file#"$PWD"}"); fi
done <<<"$listing"
if [ ${#files[@]} -eq 0 ]; then
  echo "No test file is tagged $pattern." >&2
  exit 1
fi

names=$(sed -nE 's/^func ((Test|Fuzz)[A-Za-z0-9_]*)\(.*/\1/p' "${files[@]}" | sort -u | paste -sd '|' -)
printf '%s\n' "${files[@]%/*}" | sort -u | xargs go test -tags "$tags" -run "^($names)\$" "$@"
