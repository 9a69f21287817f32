"""The notebooks, figures and verdicts as they are committed: readable, made on the papers' data, and in step."""

import ast
import re

import nbformat
import pytest

from omicslib.base import catalogue
from omicslib.base.folders import bundled
from omicslib.report import read_claims
from omicslib.report.claims import Criterion, declared
from omicslib.runner import course

each_notebook = pytest.mark.parametrize("path", catalogue.shipped(), ids=lambda path: path.stem)


def tags(cell):
    return set(cell.metadata.get("tags", []))


def cells(path, kind):
    return [cell for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == kind]


@each_notebook
def test_a_notebook_has_learning_goals_and_short_cells(path):
    lengths = [len(cell.source.splitlines()) for cell in cells(path, "code") if "parameters" not in tags(cell)]
    prose = re.sub(r"```.*?```", "", "\n".join(cell.source for cell in cells(path, "markdown")), flags=re.S)
    assert max(lengths) <= 30
    assert "learning goals" in prose.lower()


@each_notebook
def test_the_closing_cell_alone_scores_claims_and_checks(path):
    closing = re.compile(r"report\.(claims|check|finish|finding|methods|metrics)\(")
    assert [tags(cell) for cell in cells(path, "code") if closing.search(cell.source)] == [{"closing"}]


def test_plumbing_is_a_tenth_of_the_visible_code_at_most():
    code = [cell for path in catalogue.shipped() for cell in cells(path, "code")]
    visible = [cell for cell in code if not cell.metadata.get("jupyter", {}).get("source_hidden")]
    lines = [line for cell in visible for line in cell.source.splitlines() if line.strip()]
    assert sum(bool(re.search("report|inputs|caption", line)) for line in lines) <= 0.1 * len(lines)


@each_notebook
def test_no_cell_overwrites_a_parameter(path):
    """If one did, the set-up cell could not be run again."""

    def assigned(node):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        elif not isinstance(node, ast.FunctionDef | ast.Lambda | ast.comprehension):
            for child in ast.iter_child_nodes(node):
                yield from assigned(child)

    others = [cell for cell in cells(path, "code") if "parameters" not in tags(cell)]
    names = {name for cell in others for name in assigned(ast.parse(cell.source))}
    assert names & catalogue.describe(path).defaults.keys() == set()


@each_notebook
def test_cells_are_folded_and_graded_as_their_tags_say(path):
    book = nbformat.read(path, as_version=4)
    course.mark(book)
    assert book == nbformat.read(path, as_version=4)
    roles = [cell.metadata.nbgrader.grade for cell in book.cells if "nbgrader" in cell.metadata]
    assert roles == [False, True] * (len(roles) // 2)  # each solution has its check


@each_notebook
def test_remarks_on_the_papers_data_are_tagged_and_set_apart(path):
    for cell in cells(path, "markdown"):
        tagged = "paper" in cell.metadata.get("tags", [])
        assert tagged == cell.source.startswith("> **On the paper's data.**"), cell.source
        assert tagged or not re.search(r"On the papers?'s? data", cell.source), cell.source
        assert not tagged or all(line.startswith(">") for line in cell.source.splitlines()), cell.source


@each_notebook
def test_citations_lead_to_the_bibliography(path):
    anchors = re.findall(r'<a id="(.+?)">', bundled("docs/references.md").read_text())
    cited = re.findall(r"references\.md#([\w-]+)", "".join(cell.source for cell in cells(path, "markdown")))
    assert cited and set(cited) <= set(anchors)


@each_notebook
def test_every_claim_says_its_weight_and_its_data(path):
    assert [key for key, claim in declared(path.stem).items() if not {"weight", "data"} <= claim.keys()] == []


@each_notebook
def test_run_all_uses_the_example_data_and_every_parameter_is_explained(path):
    notebook = catalogue.describe(path)
    assert (notebook.defaults["data"], notebook.defaults["seed"]) == ("example", 0)
    assert [name for name, comment in notebook.comments.items() if not comment and name != "seed"] == []
    assert [name for name, comment in notebook.comments.items() if "=" in comment] == []  # papermill cannot parse it
    assert not any("injected-parameters" in cell.metadata.get("tags", []) for cell in cells(path, "code"))


@each_notebook
def test_outputs_are_clean_and_come_from_the_papers_data(path):
    outputs = [output for cell in cells(path, "code") for output in cell.outputs]
    assert all(cell.execution_count for cell in cells(path, "code"))
    assert outputs[0].text.endswith(f"omicslib run {path.stem[:2]} --data paper\n")
    assert [output for output in outputs if output.output_type == "error" or output.get("name") == "stderr"] == []
    text = "\n".join(output.get("text") or output.get("data", {}).get("text/plain", "") for output in outputs)
    assert not re.search(r"Warning|it/s|\d%\||(?<![\w.])/(home|root|tmp|Users|work)/", text)
    pictures = [output for output in outputs if "image/png" in output.get("data", {})]
    assert all(picture.metadata["image/png"]["alt"] for picture in pictures)
    assert len(pictures) == len(list(bundled(f"figures/{path.stem}").glob("*.png"))) > 0


@each_notebook
def test_the_committed_verdicts_are_those_of_the_declared_claims(path):
    claims = read_claims().query("notebook == @path.stem")
    expected = [
        (claim["claim"], "" if "missing" in claim else str(Criterion.of(claim)))
        for claim in declared(path.stem).values()
    ]
    assert list(zip(claims["claim"], claims["criterion"], strict=True)) == expected
    assert claims.query("verdict != 'reproduced' and note == ''")["claim"].tolist() == []
    assert claims.query("verdict == 'not testable' and criterion != ''")["claim"].tolist() == []
    assert (
        claims.query("verdict != 'not testable' and result == ours and ours not in ('yes', 'no')")["claim"].tolist()
        == []
    )
