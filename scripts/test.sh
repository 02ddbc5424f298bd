#!/usr/bin/env bash
# Installs what is missing, builds everything, and runs every test.
#
#   scripts/test.sh [PRESET]    "default", or "sanitize" for ASan and UBSan
#
# Set TAC_TEST_MODELS to a folder of .tflite files to test on those too.
set -euo pipefail
cd "$(dirname "$0")/.."
preset=${1:-default}

scripts/setup.sh --tests
cmake --preset "$preset" -DTAC_BUILD_TESTS=ON -DPython_EXECUTABLE="$PWD/.venv/bin/python" --log-level=WARNING \
  -DTAC_BUILD_PYTHON="$([ "$preset" = default ] && echo ON || echo OFF)"
cmake --build --preset "$preset"
ctest --preset "$preset" -j "$(nproc)"
