#!/usr/bin/env bash
# Installs what is missing, builds tac-opt, and partitions the example model.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/setup.sh
[ -e build/build.ninja ] || cmake --preset default -DTAC_BUILD_TESTS=OFF --log-level=WARNING
cmake --build --preset default

set -x
build/bin/tac-opt examples/demo/demo.mlir -o build/demo.tflite
build/bin/tac-opt build/demo.tflite --device-specs=GPU,CPU -o build/demo.planned.tflite --report=build/demo.html
