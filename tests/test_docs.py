"""The manual is in step with the code and the results, and its links lead somewhere."""

import json
import re
import runpy
from pathlib import Path
from urllib.parse import unquote

import pytest

import omicslib
from omicslib.base import catalogue
from omicslib.report import read_claims
from omicslib.settings import SETTINGS

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "figures/README.md", ROOT / "data/README.md", *sorted(ROOT.glob("docs/*.md"))]


def test_the_generated_pages_are_current():
    pages = runpy.run_path(str(ROOT / "docs/generate.py"))["pages"]()
    assert [path.name for path, content in pages.items() if path.read_text() != content] == [], "run `make docs`"


@pytest.mark.parametrize("page", PAGES + sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.name)
def test_links_lead_to_files_and_headings(page):
    text = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    for address in re.findall(r'(?:\]\(|src=")((?!http|data:)[\w./-]+\.\w+(?:#[^\s)"]+)?)[)"]', text):
        file, _, anchor = address.partition("#")
        target = page.parent / unquote(file)
        assert target.exists(), address
        if anchor and target.suffix == ".md":
            headings = [
                re.sub(r"[^\w -]", "", line).strip().lower().replace(" ", "-")
                for line in re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            ]
            assert anchor in headings or f'id="{anchor}"' in target.read_text(), address
        elif anchor and target.suffix == ".ipynb":
            assert unquote(anchor) in headings_of(target), address


def headings_of(notebook):
    cells = [cell for cell in json.loads(notebook.read_text())["cells"] if cell["cell_type"] == "markdown"]
    return {line.strip("#\n ").replace(" ", "-") for cell in cells for line in cell["source"] if line.startswith("#")}


def test_the_gallery_has_each_item_of_each_paper_with_a_picture_a_table_or_the_data_that_it_needs():
    counts = {"iCell": (4, 2), "NetICS": (3, 0), "Clique modules": (4, 7), "Attractor metagenes": (5, 6)}
    _, *parts = re.split(r"^## (.*)\n", (ROOT / "figures/README.md").read_text(), flags=re.MULTILINE)
    assert parts[::2] == list(counts)
    for (figures, tables), text in zip(counts.values(), parts[1::2], strict=True):
        _, *items = re.split(r"^### (.*)\n", text, flags=re.MULTILINE)
        assert items[::2] == [f"Figure {i + 1}" for i in range(figures)] + [f"Table {i + 1}" for i in range(tables)]
        for body in items[1::2]:
            assert ".ipynb" in body and re.search(r"\.png\)|\| --- \||```sh\nomicslib run", body), body


def test_each_row_of_the_scorecard_links_to_its_evidence():
    headings = {path.name: headings_of(path) for path in catalogue.shipped()}
    tested = read_claims().query("verdict != 'not testable'")["evidence"]
    assert [link for link in tested if unquote(link.partition("#")[2]) not in headings[link.partition("#")[0]]] == []


# The blocks of extending.md are parts of files, that of sweeps.md needs SLURM, and docs/api holds doctests.
@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [p for p in PAGES if p.stem not in ("extending", "sweeps") and "```python" in p.read_text()], ids=str
)
def test_the_python_examples_run(page, tmp_path, monkeypatch, request):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tests").symlink_to(ROOT / "tests")  # where inputs.md's made-up files are
    if page.name == "api.md":
        request.getfixturevalue("paper_data")
    namespace = {}
    for block in re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL):
        exec(block, namespace)


def test_every_setting_is_in_the_manual():
    assert [name for name in SETTINGS if f"`{name}`" not in (ROOT / "docs/inputs.md").read_text()] == []


def test_dir_shows_the_modules():
    assert {"attractors", "cliques", "diffusion", "fusion", "io", "Network"} <= set(dir(omicslib))
