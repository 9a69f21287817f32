"""The report in real browsers, opened from disk with no network."""

import os
import shutil
import subprocess
import sys
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

pytestmark = pytest.mark.slow

HOSTILE = "<img src=x onerror=\"document.title='run'\"></script>"
CODE = f"""\
import pandas as pd
from omicslib import datasets
from omicslib.report import Report
report = Report("60_genes", datasets.Inputs())
genes = pd.DataFrame({{f"p{{k}}": [2.46e-06 * (i + 1) for i in range(3000)] for k in range(12)}})
genes.index = pd.Index([f"GENE{{i}}" for i in range(2998)] + ["=A1+1", {HOSTILE!r}], name="gene")
genes.iloc[5, 0] = None
report.table("genes", genes.rename(columns={{"p11": {HOSTILE!r}}}), title="All genes")
report.table("near", pd.DataFrame({{"gene": ["TP53BP1", "MDM2", "TP53"], "partners": ["", "ATM, TP53", ""]}}))
size = {{"cohort": "BRCA-GDC", "n": 143, "size": "1,500 genes x 769 tumours"}}
size |= {{"set": "HALLMARK_EPITHELIAL_MESENCHYMAL_TRANSITION"}}
report.table("sizes", pd.DataFrame([size | {{"log2_fold_change": -12.25, "sample": "TCGA-A1-0002", "gene": "WWOX"}}]))
claim = {{"method": "Attractor metagenes", "claim": "The attractor returns in every cohort, at p < 1e-05. " * 2}}
claim |= {{"where": "Figure 2", "verdict": "inconclusive", "note": "The cohorts are not the paper's own. " * 8}}
report.table("verdicts", pd.DataFrame([claim]))
report.finding("The last gene is " + genes.index[-1])
report.finish()"""


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    cells = [new_markdown_cell("# Genes"), new_code_cell("", metadata={"tags": ["parameters"]}), new_code_cell(CODE)]
    nbformat.write(new_notebook(cells=cells), folder / "60_genes.ipynb")
    subprocess.run([sys.executable, "-m", "omicslib", "run", "60_genes.ipynb"], cwd=folder, check=True)
    return folder / "runs"


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request, downloads):
    program, driver = (
        shutil.which(request.param),
        shutil.which({"chromium": "chromedriver"}.get(request.param, "geckodriver")),
    )
    if not (program and driver):
        pytest.skip(f"needs {request.param} and its driver on the PATH")
    if request.param == "chromium":
        options = webdriver.ChromeOptions()
        quiet = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
        for flag in [*quiet.split(), "disable-sync", *["no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)]:
            options.add_argument(f"--{flag}")
        options.binary_location = program
        options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
        browser = webdriver.Chrome(options, webdriver.ChromeService(driver))
    else:
        options = webdriver.FirefoxOptions()
        options.add_argument("--headless")
        options.set_preference("browser.download.folderList", 2)
        options.set_preference("browser.download.always_ask_before_handling_new_types", False)
        options.set_preference("browser.download.dir", str(downloads))
        browser = webdriver.Firefox(options, webdriver.FirefoxService(driver))
    with browser:
        yield browser


@pytest.fixture
def served(report):
    """The report's address on a loopback server."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=report)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def first_column(browser):
    return browser.execute_script(
        "return [...document.querySelectorAll('tbody td:first-child')].map(c => c.textContent)"
    )


def test_from_the_index_to_a_gene_below_the_shown_rows_and_to_its_file(browser, report, served, downloads):
    wait = WebDriverWait(browser, 60)
    browser.set_window_size(500, 900)
    browser.get((report / "index.html").as_uri())
    assert HOSTILE in browser.find_element(By.CLASS_NAME, "finding").text
    browser.find_element(By.PARTIAL_LINK_TEXT, "Genes").click()
    assert HOSTILE in wait.until(lambda _: browser.find_element(By.CLASS_NAME, "findings")).text
    assert "GENE2500" not in first_column(browser)

    browser.find_element(By.LINK_TEXT, "Search and sort all rows").click()
    search = wait.until(lambda _: browser.find_element(By.CSS_SELECTOR, "input[type=search]"))
    for _ in range(2):  # by the first p, upwards and then downwards; the gene that has none is never first
        browser.find_elements(By.CSS_SELECTOR, "thead th")[1].click()
        time.sleep(0.3)
    wait.until(lambda _: first_column(browser)[:3] == [HOSTILE, "=A1+1", "GENE2997"])
    assert browser.title == "All genes" and not browser.find_elements(By.TAG_NAME, "img")
    search.send_keys("gene2500")
    wait.until(lambda _: first_column(browser) == ["GENE2500"])

    if browser.name == "firefox":  # before it saves a local file it asks, in a dialog that Selenium cannot answer
        browser.get(browser.current_url.replace(report.as_uri(), served))
    for earlier in downloads.iterdir():
        earlier.unlink()
    browser.find_element(By.PARTIAL_LINK_TEXT, "Download").click()
    expected = (report / "60_genes/genes.tsv").read_bytes()
    wait.until(lambda _: any(path.read_bytes() == expected for path in downloads.glob("genes*.tsv")))
    assert expected.count(b"\n") == 3001


def test_an_exact_match_comes_first_in_a_search(browser, report):
    browser.get((report / "60_genes/views/near.html").as_uri())
    browser.find_element(By.CSS_SELECTOR, "input[type=search]").send_keys("tp53")
    WebDriverWait(browser, 10).until(lambda _: first_column(browser) == ["TP53", "MDM2", "TP53BP1"])


# What is wrong with a page's tables, as the browser has laid them out, at several places to which they can be scrolled.
FAULTS = """
const faults = new Set();
if (document.documentElement.scrollWidth > innerWidth) faults.add("the page scrolls sideways");
for (const box of document.querySelectorAll(".scroller")) {
  for (const share of [0, 0.3, 0.6, 1]) {
    box.scrollLeft = share * box.scrollWidth;
    const view = box.getBoundingClientRect();
    for (const row of [...box.querySelectorAll("tr")].slice(0, 12)) for (const cell of row.cells) {
      const own = cell.getBoundingClientRect(), first = row.cells[0].getBoundingClientRect();
      if (!own.width) continue;
      if (Math.abs(first.left - view.left) > 1) faults.add(`out of view: ${row.cells[0].textContent}`);
      const edges = box.scrollWidth > box.clientWidth + 1 ? [first.right, view.right] : [view.right];
      if (edges.some((edge) => own.left < edge - 2 && own.right > edge + 2)) faults.add(`cut: ${cell.textContent}`);
      const texts = document.createTreeWalker(cell, NodeFilter.SHOW_TEXT);
      while (texts.nextNode()) for (const word of texts.currentNode.data.matchAll(/\\S+/g)) {
        const range = new Range();
        range.setStart(texts.currentNode, word.index);
        range.setEnd(texts.currentNode, word.index + word[0].length);
        const parts = [...range.getClientRects()];
        if (new Set(parts.map((part) => part.top)).size > 1) faults.add(`broken: ${word[0]}`);
        if (parts.some((part) => part.right > own.right + 1)) faults.add(`overflows: ${word[0]}`);
      }
      if (cell.dataset.verdict && box.scrollLeft == 0 && (own.right > view.right + 1 || own.bottom - first.top > 500))
        faults.add("the verdict is not on the claim's screen");
    }
  }
}
return [...faults];"""


@pytest.mark.parametrize("width", [320, 390, 768, 1400])
def test_no_table_cuts_a_number_or_breaks_a_word_and_the_first_column_stays_in_view(browser, report, served, width):
    # A frame, since a window cannot be as narrow as a phone.
    for page in ("60_genes.html", "views/genes.html", "views/sizes.html", "views/verdicts.html"):
        (report / "frame.html").write_text(f'<iframe width="{width}" height="700" src="60_genes/{page}"></iframe>')
        browser.get(f"{served}/frame.html?{width}{page}")
        browser.switch_to.frame(0)
        assert browser.find_elements(By.CSS_SELECTOR, ".scroller td")
        assert browser.execute_script(FAULTS) == [], page
