"""A new user's first jobs, in headless Chromium. Run it with ``galaxy/dev.sh browser``.

Screenshots go to ``$STATE_DIR/logs``. Set CHROMIUM if the browser is not on the PATH.
"""

import os
import re
import shutil
from contextlib import suppress
from pathlib import Path

import pytest
import yaml
from history import TEST_DATA, WORKFLOW_FILES, History
from playwright.sync_api import Error as PlaywrightError
from playwright.sync_api import Locator, Page, expect, sync_playwright

FASTA = (TEST_DATA / "rnas.fasta").read_text()
TIMEOUT_MS = int(os.environ.get("BROWSER_TIMEOUT", 300)) * 1000
POLL_INTERVAL_MS = 1000


@pytest.fixture(scope="module")
def browser():
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "install Chromium, or set CHROMIUM to its path"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


@pytest.fixture
def page(galaxy, browser, request):
    """Galaxy's home page, with an empty history."""
    page = browser.new_page(
        base_url=galaxy.base_url, viewport={"width": 1440, "height": 1200}, reduced_motion="reduce"
    )
    # The page requests citations and news from other sites, which the tests do not need.
    page.route(lambda url: not url.startswith(galaxy.base_url), lambda route: route.abort())
    page.set_default_timeout(TIMEOUT_MS)
    expect.set_options(timeout=TIMEOUT_MS)
    page.request.get("/history/current_history_json")
    page.request.get("/history/create_new_current")
    yield page
    save_screenshot(page, request.node.name)
    page.close()


@pytest.fixture
def history(galaxy, page) -> History:
    """The page's current history."""
    return History(galaxy, page.request.get("/history/current_history_json").json()["id"])


def save_screenshot(page: Page, name: str) -> None:
    page.screenshot(path=Path(os.environ["STATE_DIR"], "logs", f"{name}.png"))


def open_tool(page: Page, name: str) -> None:
    page.goto(f"/?tool_id=knotfold_{name}")
    expect(page.locator("#execute").first).to_be_visible()


def get_field(page: Page, name: str) -> Locator:
    return page.locator(f"[id='form-element-{name}']")


def paste_sequences(page: Page, text: str) -> None:
    get_field(page, "input|source").get_by_text("Paste them").click()
    get_field(page, "input|text").locator("textarea").fill(text)


def select_option(field: Locator, label: str) -> None:
    field.locator(".multiselect").click()
    field.locator(".multiselect__element", has_text=label).first.click()
    field.page.keyboard.press("Escape")


def submit_tool(page: Page) -> None:
    page.wait_for_load_state("networkidle")
    page.locator("#execute").first.click()
    expect(page.get_by_text("successfully added")).to_be_visible()


def wait_for_history_item(page: Page, name: str, expected_state: str = "ok") -> Locator:
    """Return the newest history item whose name contains `name`, once its job has finished."""
    item = page.locator(".history-index .content-item", has_text=name).first
    expect(item).to_have_attribute("data-state", re.compile("ok|error|failed"))
    assert item.get_attribute("data-state") == expected_state
    return item


def display_dataset(page: Page, name: str) -> None:
    wait_for_history_item(page, name).locator(".display-btn").click()


def wait_for_text(page: Page, text: str) -> None:
    """Wait for `text` in the centre panel, which shows some datatypes in a frame."""
    for _ in range(TIMEOUT_MS // POLL_INTERVAL_MS):
        containers = [page.locator("#center"), *(frame.locator("body") for frame in page.frames[1:])]
        with suppress(PlaywrightError):  # Galaxy can detach a frame while it is being searched.
            if any(container.get_by_text(text).count() for container in containers):
                return
        page.wait_for_timeout(POLL_INTERVAL_MS)
    pytest.fail(f"timed out waiting for {text!r}")


def expect_error_message(page: Page, name: str, pattern: str) -> None:
    item = wait_for_history_item(page, name, expected_state="error")
    item.locator(".content-title").click()
    expect(item).to_contain_text(re.compile(f"knotfold-tool: error: .*{pattern}"))


def test_default_prediction_can_be_viewed_annotated_and_drawn(page):
    open_tool(page, "predict")
    expect(page.locator("img[src*='knotfold_pseudoknot']")).not_to_have_js_property("naturalWidth", 0)
    paste_sequences(page, FASTA)
    save_screenshot(page, "predict-form")
    submit_tool(page)

    display_dataset(page, "dot-bracket")
    wait_for_text(page, "GGCAGCUCGGCGAAAGCCGAGCUGCC")
    display_dataset(page, "summary")
    wait_for_text(page, "expected_f1")
    wait_for_history_item(page, "drawings").click()
    display_dataset(page, "tRNA-Phe_yeast")
    expect(page.locator("#center img").first).not_to_have_js_property("naturalWidth", 0)
    save_screenshot(page, "drawing")

    # Annotate's tables are then the newest datasets, and draw must still preselect the structures.
    for tool, output in (("annotate", "stems and loops"), ("draw", "first drawing")):
        open_tool(page, tool)
        expect(get_field(page, "structures").locator(".multiselect__single")).to_contain_text("dot-bracket")
        submit_tool(page)
        wait_for_history_item(page, output)


def test_evaluate_form_scores_only_the_selected_datasets(page, history):
    history.upload_files({"known.dbn": "dbn", "rough.dbn": "dbn"})
    open_tool(page, "evaluate")
    save_screenshot(page, "evaluate-form")
    select_option(get_field(page, "predicted"), "rough.dbn")
    select_option(get_field(page, "known"), "known.dbn")
    submit_tool(page)

    display_dataset(page, "means")
    wait_for_text(page, "0.9211")  # The mean of an F1 of 2 * 16 / (17 + 21) and an F1 of 1.


def test_pasted_bare_sequence_matches_its_known_structure(page, history):
    history.upload_files({"known.dbn": "dbn"})
    open_tool(page, "predict")
    paste_sequences(page, "GGCAGCUCGGCGAAAGCCGAGCUGCC")
    submit_tool(page)
    wait_for_history_item(page, "dot-bracket")
    open_tool(page, "evaluate")
    select_option(get_field(page, "predicted"), "dot-bracket")
    select_option(get_field(page, "known"), "known.dbn")
    submit_tool(page)

    display_dataset(page, "records")
    wait_for_text(page, "scored")


def test_failed_prediction_shows_its_message(page):
    open_tool(page, "predict")
    paste_sequences(page, ">insulin\nFVNQHLCGSHLVEALYLVCGERGFFYTPKT")
    submit_tool(page)
    expect_error_message(page, "dot-bracket", "protein")


def test_failed_drawing_shows_its_message(page, history):
    history.upload_files({"unbalanced.dbn": "dbn"})
    open_tool(page, "draw")
    submit_tool(page)
    expect_error_message(page, "first drawing", "broken")


WORKFLOW_INPUTS = {
    "fold-annotate-draw": {"sequences": ("rnas.fasta", "fasta")},
    "fold-chunks": {},
    "fold-evaluate": {"known": ("known.dbn", "dbn")},
    "genome-tracks": {"genome": ("genome.fasta", "fasta"), "reactivities": ("genome.shape", "tabular")},
    "homologs-consensus": {"homologs": ("homologs.fasta", "fasta")},
}


@pytest.mark.parametrize("path", WORKFLOW_FILES, ids=lambda path: path.name.split(".")[0])
def test_workflow_runs_from_the_workflows_page(galaxy, page, history, path):
    workflow = yaml.safe_load(path.read_text())
    if inputs := WORKFLOW_INPUTS[path.name.split(".")[0]]:
        history.upload_files(dict(inputs.values()))
    else:
        chunks = {"chunk_1.fasta": "fasta", "chunk_2.fasta": "fasta"}
        history.upload_files(chunks, destination={"type": "hdca"}, collection_type="list", name="chunks")
    galaxy.workflows.import_workflow_dict({"yaml_content": path.read_text()})

    page.goto("/workflows/list")
    page.locator(".workflow-card", has_text=workflow["label"]).first.locator(
        "[id*='workflow-run']"
    ).first.click()
    run_button = page.locator("#run-workflow")
    expect(run_button).to_be_enabled()
    expect(page.get_by_text("may contain tools which have changed")).to_have_count(0)
    for label, (file_name, _) in inputs.items():
        field = page.locator(".ui-form-element", has=page.get_by_text(label, exact=True))
        expect(field.locator(".multiselect__single")).to_contain_text(file_name)
    save_screenshot(page, f"{path.name}-form")
    run_button.click()

    for step in workflow["steps"].values():
        for action in step.get("out", {}).values():
            if "rename" in action:
                wait_for_history_item(page, action["rename"])
