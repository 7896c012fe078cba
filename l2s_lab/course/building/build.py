"""Turn a lesson's source into a notebook, with each exercise's answer and check cells."""

import re
from collections import Counter
from pathlib import Path

import jupytext
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from l2s_lab.course.notebooks import METADATA, fingerprint
from l2s_lab.exercises.exercise import YOUR_CODE, Exercise, find

# This goes under each lesson's title.
COMING_BACK = "*Coming back to this lesson? Choose Run ▸ Run All Cells, then carry on.*"
YOUR_ANSWER = "*Double-click here, and write your answer.*"
_MODEL_ANSWER = re.compile(r"^\W*model answer\b.*", re.IGNORECASE | re.MULTILINE | re.DOTALL)


def build(source: Path, *, solved: bool = False, claims: bool = False) -> NotebookNode:
    """The notebook of a source in jupytext's percent format.

    A cell `# %% exercise="ID"` becomes that exercise's two cells. A cell tagged "claim" asserts
    what the prose beside it says, and is kept only with `claims`, for the tests. A cell
    `# %% id="NAME"` gets the id `cell-NAME`, by which a learner's work finds it in later editions.
    A cell with no name is known by its text. A cell `# %% [markdown] question="ID"` is followed by
    one for a written answer. An exercise or a question may have `points=N`.
    """
    cells = []
    texts: Counter[str] = Counter()
    for cell in jupytext.read(source, fmt="py:percent").cells:
        if "exercise" in cell.metadata:
            cells += exercise_cells(find(cell.metadata["exercise"]), solved, _points(cell))
        elif "question" in cell.metadata:
            cells += _question_cells(cell, solved)
        elif "points" in cell.metadata:
            raise ValueError(f"{source}: only an exercise or a question has points.")
        elif claims or "claim" not in cell.metadata.get("tags", ()):
            text = fingerprint(cell.source)
            texts[text] += 1
            cell.id = f"cell-{cell.metadata.pop('id', f'{text}-{texts[text]}')}"
            cell.metadata.pop("lines_to_next_cell", None)
            cells.append(cell)
    for name, count in Counter(cell.id for cell in cells).items():
        if count > 1:
            raise ValueError(f"{source}: {count} cells have the id {name}.")
        if not re.fullmatch(r"[\w-]{1,64}", name, re.ASCII):
            raise ValueError(f"{source}: the id {name} is not 1 to 64 letters, digits and hyphens.")
    if cells and cells[0].cell_type == "markdown" and cells[0].source.startswith("# "):
        title, newline, rest = cells[0].source.partition("\n")
        cells[0].source = f"{title}\n\n{COMING_BACK}{newline}{rest}"
    lesson = {"lesson": f"{source.stem}.ipynb"}
    return new_notebook(cells=cells, metadata=METADATA | {"l2s_lab": lesson})


def exercise_cells(exercise: Exercise, solved: bool, points: float = 1) -> list[NotebookNode]:
    """The cell that the learner fills in, and the cell that checks it."""
    given, rest = exercise.source()
    rest = rest if solved else f"    {YOUR_CODE}\n    raise NotImplementedError"
    call = f'check("{exercise.id}", {exercise.right.__name__})'
    answer = _graded("answer", exercise.id, solution=True, grade=False, locked=False)
    check = _graded("check", exercise.id, solution=False, grade=True, locked=True, points=points)
    return [
        new_code_cell(f"{given}\n{rest}", id=f"answer-{exercise.id}", metadata=answer),
        new_code_cell(call, id=f"check-{exercise.id}", metadata=check),
    ]


def _graded(tag: str, exercise: str, **grading: object) -> dict[str, object]:
    """The metadata of an "answer", "check" or "written" cell, with nbgrader's settings."""
    nbgrader = {"grade_id": f"{tag}-{exercise}", "schema_version": 3, "task": False, **grading}
    return {"tags": [tag], "exercise": exercise, "nbgrader": nbgrader, "deletable": False}


def _question_cells(cell: NotebookNode, solved: bool) -> list[NotebookNode]:
    """A question, without its model answer, and the cell that the learner writes in."""
    name, model = cell.metadata["question"], _MODEL_ANSWER.search(cell.source)
    if cell.cell_type != "markdown" or not re.fullmatch(r"[a-z0-9-]{1,50}", str(name)):
        raise ValueError(
            'A question begins `# %% [markdown] question="ID"`, with an id of up to 50 small '
            f"letters, digits and hyphens. Correct {name!r}."
        )
    settings = {"solution": True, "grade": True, "locked": False, "points": _points(cell)}
    metadata = _graded("written", str(name), **settings)
    answer = model[0].strip() if model and solved else YOUR_ANSWER
    return [
        new_markdown_cell(_MODEL_ANSWER.sub("", cell.source).strip(), id=f"cell-{name}"),
        new_markdown_cell(answer, id=f"cell-{name}-written", metadata=metadata),
    ]


def _points(cell: NotebookNode) -> float:
    points = cell.metadata.get("points", 1)
    if type(points) not in (int, float) or not 0 <= points <= 1000:
        raise ValueError(f"Points are a number from 0 to 1000, as in points=2, unlike {points!r}.")
    return points
