#!/bin/sh
# tell-apart.sh DIRECTORY EDIT: prints what nrun says of the pipeline in DIRECTORY and a copy that
# sed has edited. It fails unless that is a mismatch on each of ten seeds.
set -e
rm -rf "$1.edited"
cp -r "$1" "$1.edited"
sed -i "$2" "$1.edited"/*
nrun -seeds=10 -against="$1.edited" "$1" > "$1.verdicts" || true
head -n 1 "$1.verdicts"
grep -v ': mismatch: ' "$1.verdicts" >&2 || true
test "$(grep -c ': mismatch: ' "$1.verdicts")" = 10
