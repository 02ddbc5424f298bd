"""Runs the RUN lines of the .mlir files here, with the programs in $TAC_BIN."""

import os
from pathlib import Path

import lit.formats

config = globals()["config"]
programs = Path(os.environ.get("TAC_BIN", "build/bin")).resolve()
llvm = os.environ.get("LLVM_BIN", "/usr/lib/llvm-22/bin")

config.name = "tac"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir"]
config.excludes = ["Inputs"]
config.test_source_root = str(Path(__file__).parent)
config.test_exec_root = str(programs.parent / "lit")
config.environment["PATH"] = os.pathsep.join([str(programs), llvm, os.environ["PATH"]])
for name in ("ASAN_OPTIONS", "FILECHECK_OPTS"):
    config.environment[name] = os.environ.get(name, "")
