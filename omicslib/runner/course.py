"""The notebooks as a course: what the cells' tags mean to Jupyter and to nbgrader, and the edition for students."""

import re
from typing import Any

import nbformat

FOLDED = {"setup", "closing", "exercise"}
POINTS = {"exercise": 1, "assignment": 5}

_NBGRADER = {"schema_version": 3, "grade": False, "solution": False, "locked": False, "task": False}
_SOLUTION = re.compile(r"^( *)### BEGIN SOLUTION\n.*?### END SOLUTION *$", re.MULTILINE | re.DOTALL)
_FOR_STUDENTS = """\
> **Student edition.** Write your code in place of each `raise NotImplementedError()`, and run the check below it: it
> says what is wrong. The rest of the notebook runs without your answers. Its outputs are cleared, and the quoted
> remarks describe a run with `data = "paper"`."""


def mark(book: Any) -> None:
    """Give each cell the metadata that its tags stand for. A `check` grades the exercise or assignment above it."""
    task, points = "", 0
    for number, cell in enumerate(book.cells):
        tags = set(cell.metadata.get("tags", []))
        if tags & FOLDED:
            cell.metadata["jupyter"] = {"source_hidden": True}
        if kinds := tags & POINTS.keys():
            function = re.search(r"^def (\w+)", cell.source, re.MULTILINE)
            task, points = function[1] if function else f"cell_{number}", POINTS[kinds.pop()]
            cell.metadata["nbgrader"] = _NBGRADER | {"grade_id": task, "solution": True}
        elif "check" in tags and task:
            graded = {"grade_id": f"check_{task}", "grade": True, "locked": True, "points": points}
            cell.metadata["nbgrader"] = _NBGRADER | graded
            task = ""


def student_edition(book: Any) -> Any:
    """A copy with stubs in place of the solutions, and with no answer or output."""
    book = nbformat.from_dict(book)
    mark(book)
    book.cells = [cell for cell in book.cells if "answer" not in cell.metadata.get("tags", [])]
    for cell in book.cells:
        tags = cell.metadata.get("tags", [])
        if cell.cell_type == "code":
            cell.update(outputs=[], execution_count=None)
        if POINTS.keys() & tags:
            cell.source = _SOLUTION.sub(r"\1# YOUR CODE HERE\n\1raise NotImplementedError()", cell.source)
            cell.metadata.pop("jupyter", None)
        elif "parameters" in tags:
            cell.source = re.sub(r"[.,] (the |which the )?saved outputs.*", "", cell.source, flags=re.IGNORECASE)
        elif "check" in tags:
            cell.metadata["tags"] = [*tags, "raises-exception"]  # so that Run All goes on past an unanswered one
    book.cells.insert(1, nbformat.v4.new_markdown_cell(_FOR_STUDENTS, id="student-edition"))
    return book
