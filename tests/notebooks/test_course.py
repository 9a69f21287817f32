"""The notebooks as a class uses them: run twice in one kernel, handed out as stubs, and graded by nbgrader."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from click.testing import CliRunner
from nbclient import NotebookClient

from omicslib.base import catalogue
from omicslib.cli import main

FIRST = [path for path in catalogue.shipped() if path.stem[:2] in ("10", "20", "30", "40")]
# A mistake that a student might make in each paper's assignment: the right text, and the wrong one.
MISTAKES = {
    "10": ("g * np.sqrt(up / down)", "g * np.sqrt(down / up)"),
    "20": ("diffuse(adjacency.T, changed)", "diffuse(adjacency, changed)"),
    "30": ("np.corrcoef(values)", "abs(np.corrcoef(values))"),
    "40": ("np.maximum(mi, 0) ** power", "np.abs(mi) ** power"),
}


def tagged(book, *tags):
    return [cell for cell in book.cells if set(tags) & set(cell.metadata.get("tags", []))]


@pytest.fixture
def student(tmp_path):
    assert CliRunner().invoke(main, ["init", str(tmp_path / "student"), "--student"]).exit_code == 0
    return {path.stem: nbformat.read(path, 4) for path in (tmp_path / "student").rglob("*.ipynb")}


def test_the_student_edition_has_stubs_and_checks_and_no_answer_or_output(student):
    stubs = [cell for book in student.values() for cell in tagged(book, "exercise", "assignment")]
    assert len(stubs) >= 24 and all("raise NotImplementedError()" in cell.source for cell in stubs)
    assert [len(tagged(student[path.stem], "assignment")) for path in FIRST] == [1, 1, 1, 1]
    for book in student.values():
        nbformat.validate(book)
        assert not any(cell.get("outputs") or re.search("SOLUTION|<summary>Answer", cell.source) for cell in book.cells)
        solutions = " ".join(cell.source for cell in tagged(book, "exercise", "assignment"))
        others = [
            c for c in book.cells if c.cell_type == "code" and c not in tagged(book, "exercise", "assignment", "check")
        ]
        for name in re.findall(r"\bdef (\w+)", solutions):  # or the notebook would stop at an unanswered one
            assert not any(re.search(rf"(?<![\w.]){name}\(", cell.source) for cell in others), name


@pytest.mark.slow
def test_nbgrader_gives_the_solutions_full_marks_the_stubs_none_and_fails_a_wrong_method(
    student, tmp_path, monkeypatch
):
    from nbgrader.api import Gradebook

    def graded_cells(books):
        """One notebook with every exercise and what it may use. Grading the analyses too would take many minutes."""
        cells = []
        for name, book in books.items():
            kept = tagged(book, "parameters", "setup", "exercise", "assignment", "check")
            if tagged(book, "assignment") or name.startswith("13"):  # these checks use the toy, above the data
                loading = [cell for cell in book.cells if "datasets." in cell.source and cell not in kept]
                above = book.cells[: book.cells.index([*tagged(book, "assignment"), *loading][0])]
                kept = [cell for cell in book.cells if cell.cell_type == "code" and (cell in above or cell in kept)]
            for cell in map(nbformat.from_dict, kept):
                cell.id = f"cell-{len(cells)}"
                if "nbgrader" in cell.metadata:
                    cell.metadata.nbgrader.grade_id += f"_{name[:2]}"
                cells.append(cell)
        return nbformat.v4.new_notebook(cells=cells, metadata=book.metadata)

    solved = {path.stem: nbformat.read(path, 4) for path in catalogue.shipped()}
    mistaken = nbformat.from_dict(solved)
    for path in FIRST:
        (cell,), (right, wrong) = tagged(mistaken[path.stem], "assignment"), MISTAKES[path.stem[:2]]
        assert right in cell.source
        cell.source = cell.source.replace(right, wrong)
    course = tmp_path / "course"
    editions = {"source": solved, "submitted/solved": solved, "submitted/stubs": student, "submitted/wrong": mistaken}
    for folder, books in editions.items():
        (course / folder / "all").mkdir(parents=True)
        nbformat.write(graded_cells(dict(sorted(books.items()))), course / folder / "all/all.ipynb")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)  # nbgrader calls `alembic`
    for command in ("generate_assignment", "autograde"):
        done = subprocess.run(
            [sys.executable, "-m", "nbgrader", command, "all"], cwd=course, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
    with Gradebook(f"sqlite:///{course}/gradebook.db") as book:
        marks = {name: book.find_submission("all", name).score for name in ("solved", "stubs", "wrong")}
    full = sum(len(tagged(book, "exercise")) + 5 * len(tagged(book, "assignment")) for book in solved.values())
    assert marks == {"solved": full, "stubs": 0, "wrong": full - 4 * 5}


@pytest.mark.slow
@pytest.mark.parametrize("path", FIRST, ids=lambda path: path.stem)
def test_files_and_outputs_stay_the_same_through_reruns_and_a_failed_run(path, tmp_path):
    book = nbformat.read(shutil.copy(path, tmp_path), 4)
    code = [number for number, cell in enumerate(book.cells) if cell.cell_type == "code"]
    client = NotebookClient(book, allow_errors=True, coalesce_streams=True, resources={"metadata": {"path": tmp_path}})

    def run(numbers):
        for number in numbers:
            client.execute_cell(book.cells[number], number)
        return {n: [out.get("text") or out.get("data") or out.traceback for out in book.cells[n].outputs] for n in code}

    def files():
        return {file: file.read_bytes() for file in (tmp_path / "runs").rglob("*") if file.is_file()}

    with client.setup_kernel():
        shown, saved = run(code), files()
        assert saved and not any(out.output_type == "error" for n in code for out in book.cells[n].outputs)
        assert run(code) == shown and files() == saved
        for number in reversed(code):  # out of order, and the set-up cell nearly last
            assert run([number]) == shown and files() == saved, book.cells[number].source
        (parameters,), (setup,) = tagged(book, "parameters"), tagged(book, "setup")
        parameters.source = parameters.source.replace('data = "example"', 'data = "exmaple"')
        run([book.cells.index(parameters), book.cells.index(setup)])
        assert setup.outputs[0].traceback == ['InputError: data is "exmaple"; it must be "example" or "paper"']
        assert files() == saved
