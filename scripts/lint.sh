#!/usr/bin/env bash
# Runs the formatters, linters and the type checker, after scripts/test.sh has built.
set -euo pipefail
cd "$(dirname "$0")/.."

git ls-files -z '*.cpp' '*.h' | xargs -0 clang-format-22 --dry-run -Werror
.venv/bin/ruff check -q
.venv/bin/ruff format -q --check
.venv/bin/mypy
# The examples are built outside this build, so it has no include paths for them.
git ls-files -z '*.cpp' | xargs -0 -P "$(nproc)" -n 4 clang-tidy-22 -p build --quiet \
  --extra-arg=-Wno-unknown-warning-option --extra-arg="-I$PWD/build/include" --extra-arg=-isystem/usr/lib/llvm-22/include 2>&1 |
  { grep -v 'warnings\? generated' || true; }
