#!/bin/sh
# Fills corpus/ with the shipped specs and their levels. docs/limits.md says how to run the targets.
set -eu
cd "$(dirname "$0")"
mkdir -p corpus/spec corpus/input corpus/run
for spec in ../../puzzles/*.puz formats/*.puz; do
  name=$(basename "$spec" .puz)
  cp "$spec" "corpus/spec/$name"
  for level in "${spec%.puz}"/*.in; do
    seed=$name-$(basename "$level" .in)
    { echo "$name"; cat "$level"; } >"corpus/input/$seed"
    { sed -e '/^ *\/\//d' -e '/^example/,$d' "$spec"; echo =====; cat "$level"; } >"corpus/run/$seed"
  done
done
