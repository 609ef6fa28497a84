#!/bin/sh
# Fills corpus/ with the shipped specs and their levels. Then, from the repository's root, with TARGET one of spec, input and run:
#   cargo +nightly fuzz run --dev --fuzz-dir tests/fuzz --sanitizer none TARGET -- -max_total_time=600 -max_len=4096
# Once a finding is mended, save its file as findings/NAME.case, where the test suite replays it.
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
