"""The HTML report, in headless Chromium."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from chain_support import chain, npu_flags
from litert_support import compile_mlir, tac_opt

CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def open_report(browser, tmp_path):
    """Opens the report of some MLIR. Any error on the page, or request from it, fails the test."""
    page = browser.new_page(offline=True)
    faults = []
    page.on("pageerror", faults.append)
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))

    def open_it(text, name="model"):
        report = tmp_path / "report.html"
        tac_opt(compile_mlir(tmp_path, text, name), *npu_flags(tmp_path), f"--report={report}")
        page.goto(report.as_uri())
        return page

    yield open_it
    page.close()
    assert not faults


def test_it_shows_the_plan(open_report):
    page = open_report(chain(["tanh", "exp", "tanh"]))
    assert "180.0 µs" in page.inner_text("#headline")
    assert "300.0 µs" in page.inner_text("#baselines")
    assert "Saves 120.0 µs (66.7%)" in page.inner_text("#blockers")
    assert page.inner_text("#types").split()[:2] == ["CPU", "EXP"]
    assert "launch 60.0 µs" in page.inner_text("#legend")
    widths = [span.bounding_box()["width"] for span in page.locator("#timeline .span").all()]
    assert [width / sum(widths) for width in widths] == pytest.approx([40 / 180, 40 / 180, 100 / 180], abs=0.01)
    assert page.locator("#graph .edge.crossing").count() == 2
    assert "Chris Pettitt" in page.text_content("footer")


def test_partitions_open_and_close(open_report):
    page = open_report(chain(["tanh"] * 20 + ["exp"]))
    page.click("#close-all")
    assert page.locator("#graph .op").count() == 0
    page.click("#graph .closed:has-text('NPU partition 0')")
    assert page.locator("#graph .op").count() == 20
    page.locator("#graph .op").nth(3).click()
    assert "TANH #3 t3" in page.inner_text("#details")
    page.locator("#graph .op").last.click()
    assert page.locator("#graph .remote").count() == 1
    page.press("#graph .frame", "Enter")
    assert page.locator("#graph .op").count() == 0


def test_the_table_searches_filters_and_sorts(open_report):
    page = open_report(chain(["tanh", "exp", "tanh", "sin"]))

    def listed():
        return page.locator("#ops tbody td:first-child").all_inner_texts()

    page.fill("#search", "SUCH exp")
    assert listed() == ["EXP #1"]
    page.click("#clear-filter")
    page.select_option("#device-filter", "NPU")
    page.click("#ops th button:text-is('Op')")
    assert listed() == ["TANH #2", "TANH #0"]
    page.click("#blockers p:has-text('SIN') button")
    assert listed() == ["SIN #3"]
    assert "SIN #3" in page.text_content("#graph .selected")


def test_names_stay_text(open_report):
    names = [
        "</script><script>alert(1)</script>",
        "<img src=x onerror=alert(1)>",
        "<!--<script>",
        "{{plan}} &lt; 名\"'",
    ]
    page = open_report(chain(["tanh", "exp"] * 2 + ["sin"], [*map(str.encode, names), b"\xff"]), name="<b>{{x}}")
    assert page.locator("#ops tbody td:nth-child(2)").all_text_contents() == [*names, "\ufffd"]
    assert page.inner_text("h1") == "<b>{{x}}.tflite"
    page.click("#ops tbody button:text-is('EXP #1')")
    assert names[1] in page.inner_text("#details")
    assert page.locator("img").count() == 0


def test_subgraphs_can_be_chosen_even_if_empty(open_report):
    page = open_report(chain(["tanh"]) + chain([], function="empty"))
    page.select_option("#subgraph", index=1)
    assert "0 ops in 0 partitions" in page.inner_text("#headline")
    assert "NaN" not in page.inner_text("main")


@pytest.mark.parametrize("ops", [["tanh"] * 6000, ["tanh", "tanh", "exp"] * 2000], ids=["one partition", "many"])
def test_a_large_model_draws_little_at_a_time(open_report, ops):
    page = open_report(chain(ops))
    assert page.locator("#ops tbody tr").count() == 100
    for index in [100, 5900]:
        page.fill("#search", str(index))
        page.locator("#ops tbody button").first.click()
        assert f"{ops[index].upper()} #{index}" in page.text_content("#graph .selected")
        assert page.locator("#graph .op, #graph .closed").count() <= 200


def test_it_follows_the_colour_scheme(open_report):
    page = open_report(chain(["tanh"]))
    backgrounds = set()
    for scheme in ["light", "dark"]:
        page.emulate_media(color_scheme=scheme)
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2
