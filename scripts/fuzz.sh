#!/usr/bin/env bash
# Fuzzes one parser for ten minutes, with the programs of the sanitize preset.
#
#   scripts/fuzz.sh TARGET [libFuzzer's flags, or folders of more seeds]
#
# TARGET is a folder of tests/fuzz. With -runs=0 it only replays that folder.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
build=${TAC_BUILD:-$root/build-sanitize}
target=${1:?which target?}
shift
corpus=$build/fuzz/$target
mkdir -p "$corpus"

if [ "$target" = tflite ]; then
  for text in "$root"/tests/fuzz/text/*.mlir; do
    ASAN_OPTIONS=allow_user_poisoning=0 "$build/bin/tac-opt" "$text" -o "$corpus/$(basename "$text").tflite" 2>/dev/null || true
  done
fi
TAC_FUZZ_TARGET=$target exec "$build/bin/tac-fuzz" -max_total_time=600 -max_len=32768 -timeout=20 \
  -rss_limit_mb=3072 -artifact_prefix="$build/fuzz/$target-" "$corpus" "$root/tests/fuzz/$target" "$@"
