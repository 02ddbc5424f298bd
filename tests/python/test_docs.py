"""The commands in the docs work, on the demo model, and their links lead somewhere."""

import os
import re
import shutil
import subprocess

import pytest

from litert_support import BIN, ROOT, tac_opt

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# A block that follows a line such as "`npu.json`:" is that file.
BLOCK = re.compile(r"(?:^`([\w.-]+)`:\n\n)?^```(\w+)\n(.*?)^```", re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_commands(tmp_path, page):
    shutil.copy(ROOT / "examples/demo/demo.mlir", tmp_path / "graph.mlir")
    tac_opt(tmp_path / "graph.mlir", "-o", tmp_path / "model.tflite")
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    environment = os.environ | {"PATH": f"{BIN.resolve()}{os.pathsep}{os.environ['PATH']}"}
    for name, language, text in BLOCK.findall(page.read_text()):
        if name:
            (tmp_path / name).write_text(text)
        for line in text.replace("\\\n", "").splitlines() if language == "sh" else []:
            # Other programs, and inputs that only the reader has, are tried by their own tests.
            inputs = re.findall(r"(?:config|hardware)=(\S+\.(?:json|so))", line)
            if line.startswith(("tac-opt", "tac-translate")) and all((tmp_path / path).exists() for path in inputs):
                done = subprocess.run(
                    ["bash", "-c", line], cwd=tmp_path, env=environment, capture_output=True, check=False
                )
                assert done.returncode == 0, f"{line}\n{done.stderr.decode()}"


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([\w./-]*)#?([\w-]*)\)", BLOCK.sub("", page.read_text())):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)$", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings], f"{path}#{anchor}"
