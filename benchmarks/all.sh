#!/usr/bin/env bash
# Prints every figure in the docs, after scripts/test.sh has built. It takes about
# a quarter of an hour, on a machine that is doing nothing else.
#
#   benchmarks/all.sh MODELS [MEASUREMENTS]
#
# MODELS is a folder of .tflite files, and MEASUREMENTS one with the tables of
# phones' times that docs/costs.md credits.
set -euo pipefail
models=$(realpath "${1:?which folder of models?}")
measurements=${2:+$(realpath "$2")}
cd "$(dirname "$0")/.."
export PYTHONPATH=build/python
run() {
  printf '\n## %s\n\n' "$1"
  .venv/bin/python "$@"
}

run benchmarks/speed.py "$models"
run benchmarks/solver.py milp "$models"
run benchmarks/solver.py milp "$models" --seeds 3
run benchmarks/solver.py scale
# Those of the table in docs/rewrites.md. Models with nothing refused would flatter its average.
names='bert_encoder|nmp|torchaudio_conformer|toy_model_with_kv_cache_multi_signature|model_1|dilated_conv|lattice'
mapfile -t files < <(find "$models" -regextype egrep -regex ".*/($names)\.tflite" | sort)
[ ${#files[@]} = 0 ] || run benchmarks/rewrites.py "${files[@]}"
run benchmarks/calibration.py "$models"
if [ -n "$measurements" ]; then
  prices=$(mktemp -d)
  trap 'rm -r "$prices"' EXIT
  run scripts/fit-profiles.py "$measurements" --output "$prices"
fi
