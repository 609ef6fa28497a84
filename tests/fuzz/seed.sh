#!/bin/sh
# Fills .crate/corpus/ with the shipped specs and their levels. docs/limits.md says how to run the targets.
set -eu
cd "$(dirname "$0")"
mkdir -p .crate/corpus/spec .crate/corpus/input .crate/corpus/run
for spec in ../../puzzles/*.puz formats/*.puz; do
  name=$(basename "$spec" .puz)
  cp "$spec" ".crate/corpus/spec/$name"
  for level in "${spec%.puz}"/*.in; do
    seed=$name-$(basename "$level" .in)
    { echo "$name"; cat "$level"; } >".crate/corpus/input/$seed"
    { sed -e '/^ *\/\//d' -e '/^example/,$d' "$spec"; echo =====; cat "$level"; } >".crate/corpus/run/$seed"
  done
done
