import json
import re
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote

import nbformat
import pytest
from bs4 import BeautifulSoup

from omicslib.base import catalogue
from omicslib.runner import pages, site

PROSE = r"""# Genes & networks

## The idea

Heat $x_i < 1$ settles at

$$x = \beta s
+ (1 - \beta) W^T x$$

See [the other](08_other.ipynb#The-end), [one that did not run](09_absent.ipynb)
the [glossary](../docs/glossary.md) and [above](#The-idea).

<details><summary>Answer</summary>

```python
print("$1 or $2")
```

</details>"""

CODE = """\
import json, os
from pathlib import Path
from IPython.display import display
out = Path(os.environ["OMICSLIB_OUT"])
(out / "figures").mkdir()
(out / "figures" / "heat.png").touch()
(out / "my genes #1.tsv").touch()
(out / "claims.tsv").write_text("claim\\tverdict\\na\\treproduced\\nb\\treproduced\\nc\\tdiffers\\n")
figures = [{"name": "heat", "caption": '"<b>" is hot'}]
(out / "report.json").write_text(json.dumps({"format": 1, "source": "paper", "figures": figures}))
display({"image/png": "AAAA"}, raw=True, metadata={"image/png": {"alt": '"<b>" is hot'}})
print("<b>")"""


def soup(path):
    return BeautifulSoup(Path(path).read_text(encoding="utf-8"), "html.parser")


@pytest.mark.slow
def test_the_report_is_a_site_that_needs_no_network(desk):
    desk.notebook("07_tiny", code=CODE, prose=PROSE)
    desk.notebook("08_other", code="", prose="# The other\n## The end")
    desk.type("run 7")
    desk.type("run 8")

    index, page = soup("runs/index.html"), soup("runs/07_tiny/07_tiny.html")
    assert [link["href"] for link in index.select(".cards a")] == ["07_tiny/07_tiny.html", "08_other/08_other.html"]
    assert [span.text for span in index.select(".badges span")] == ["The papers' data", "2 reproduced", "1 differs"]
    assert page.title.text == "Genes & networks"
    assert page.select_one("[rel=next]")["href"] == "../08_other/08_other.html"
    assert [(math["display"], math.text) for math in page.select("math")] == [
        ("inline", "xi<1"),
        ("block", "x=βs+(1−β)WTx"),
    ]
    assert page.img["alt"] == index.img["alt"] == '"<b>" is hot'
    assert page.select_one(".output pre").text == "<b>\n"
    answer = page.select_one(".prose details")
    assert (answer.has_attr("open"), answer.pre.text) == (False, 'print("$1 or $2")\n')
    assert "my genes #1.tsv" in [link.text for link in page.select(".files a")]

    for path in Path("runs").rglob("*.html"):
        assert not soup(path).select("b" if path.parent.name == "views" else "script, b")
        for tag in soup(path).select("[src], [href]:not(a[href^='https://'])"):  # a link to a paper loads nothing
            address, _, anchor = (tag.get("href") or tag["src"]).partition("#")
            target = path.parent / unquote(address) if address else path
            assert address.startswith("data:") or target.is_file()
            assert not anchor or soup(target).find(id=unquote(anchor))


def test_the_plumbing_is_folded_and_the_log_is_a_table_below_the_methods(desk):
    code = "from omicslib import datasets, report\nr = report.Report('07_tiny', datasets.Inputs())\n"
    desk.notebook("07_tiny", code=code + "r.inputs.note('<i>.csv', 'Read 769 rows')\nr.finding('Found.')\nr.finish()")
    book = nbformat.read("notebooks/07_tiny.ipynb", 4)
    book.cells[2].metadata.tags = ["closing"]
    nbformat.write(book, "notebooks/07_tiny.ipynb")
    desk.type("run 7")
    page = soup("runs/07_tiny/07_tiny.html")
    assert [bool(code.select("details:not([open]) pre")) for code in page.select(".code")] == [False, True]
    assert page.main.select_one("section, .prose").p.text == "Found."
    row = page.find(id="methods-of-this-run").find_next("tbody").tr
    assert [cell.text for cell in row.select("td")] == ["<i>.csv", "Read 769 rows"]


@pytest.mark.slow
def test_the_scorecards_rows_lead_to_the_stored_results_on_the_papers_data(desk, monkeypatch):
    stored = nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell("## Figure 2: hubs (GBM)\nAs stored.")])
    stored.cells.append(nbformat.v4.new_code_cell("the_solution", metadata={"tags": ["exercise"]}))
    nbformat.write(stored, "30_cliques.ipynb")
    monkeypatch.setattr(site, "shipped", lambda: [Path("30_cliques.ipynb")])
    code = """\
import pandas as pd
from omicslib import datasets, report
r = report.Report("90_scorecard", datasets.Inputs())
evidence = report.claims.address("30_cliques", "Figure 2: hubs (GBM)")
r.table("central", pd.DataFrame({"claim": ["Hubs"], "evidence": [evidence]}))
r.finish()"""
    desk.notebook("90_scorecard", code=code)
    desk.type("run 90")

    assert soup("runs/index.html").select_one(".badges span").text == "The papers' data"
    for path in (Path("runs/90_scorecard/90_scorecard.html"), Path("runs/90_scorecard/views/central.html")):
        address, _, anchor = unquote(soup(path).select_one("td a")["href"]).partition("#")
        evidence = soup(path.parent / address)
        assert evidence.find(id=anchor).find_next("p").text == "As stored." and "the_solution" not in evidence.text


def rendered(markdown):
    return pages.prose(markdown).html


def test_a_table_with_a_column_for_each_sample_scrolls_by_whole_screenfuls():
    header = ["gene", *(f"TCGA-A1-{number:04}" for number in range(1000))]
    heads = BeautifulSoup(pages.table(header, [["TP53", *["0.5"] * 1000]]), "html.parser").select("th")
    first, *widths = [float(re.search(r"--desktop:([\d.]+)cqw", head["style"])[1]) for head in heads]
    starts = [number for number, head in enumerate(heads[1:]) if "starts-desktop" in head["class"]]
    assert starts[0] == 0
    for start, end in pairwise([*starts, 1000]):
        assert first + sum(widths[start:end]) == pytest.approx(100, abs=0.05)


def test_a_broken_equation_shows_as_its_source():
    assert '<code class="untypeset">x^</code>' in rendered("$x^$")


@pytest.mark.parametrize("path", catalogue.shipped(), ids=lambda path: path.stem)
def test_every_equation_of_the_shipped_notebooks_is_typeset(path):
    book = json.loads(path.read_text(encoding="utf-8"))
    html = rendered("\n\n".join("".join(cell["source"]) for cell in book["cells"] if cell["cell_type"] == "markdown"))
    assert "untypeset" not in html
    # A command that the converter does not know comes through with its backslash.
    assert not [
        math.text for math in BeautifulSoup(html, "html.parser").select("math") if re.search(r"\\|&", math.text)
    ]
