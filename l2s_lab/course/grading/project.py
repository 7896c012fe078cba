"""A project as an assignment: the grader gives the score's marks, and the instructor the rest."""

from functools import cache

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from l2s_lab.course.grading.running import error
from l2s_lab.projects import PROJECTS
from l2s_lab.projects.project import Pairs
from l2s_lab.projects.submission import SECONDS, NoScore, marked, score

SCORE, SCORE_POINTS = "check-score", 30
RUBRIC = {"formulation": 20, "checks": 15, "comparison": 20, "analysis": 15}


def rubric_cells(project: str) -> list[NotebookNode]:
    """The cells on which a project's marks are given. nbgrader calls those for a person tasks."""

    def metadata(name: str, points: float, task: bool) -> dict[str, object]:
        fields = {"grade_id": name, "points": points, "task": task, "grade": not task}
        fields |= {"solution": False, "locked": True, "schema_version": 3}
        return {"project": project, "nbgrader": fields}

    text = "# The grader puts the marks for your score here."
    return [
        new_code_cell(text, id="cell-marks-score", metadata=metadata(SCORE, SCORE_POINTS, False))
    ] + [
        new_markdown_cell(
            f"**Marks for the {part}**, out of {points}.",
            id=f"cell-marks-{part}",
            metadata=metadata(f"project-{part}", points, True),
        )
        for part, points in RUBRIC.items()
    ]


def is_project(ours: NotebookNode) -> bool:
    return any("project" in cell.metadata for cell in ours.cells)


def mark_project(
    theirs: NotebookNode, ours: NotebookNode, seed: int
) -> tuple[list[NotebookNode], dict[str, float]]:
    """The student's cells as they were saved, with ours at their end, and the score's share."""
    rubric = [cell for cell in ours.cells if "project" in cell.metadata]
    cells = [cell for cell in theirs.cells if not cell.id.startswith("cell-marks-")]
    for cell in cells:
        cell.metadata = NotebookNode()
    project, share = PROJECTS[rubric[0].metadata.project], 0.0
    train, held_out, baseline = _split(project.name, seed)
    try:
        result = score(project, marked(cells), train, held_out, SECONDS)
    except NoScore as reason:
        rubric[0].outputs = [error("No score", str(reason))]
    else:
        share = project.share(result, baseline)
        said = f"Your score is {result:.2f}, and the baseline's {baseline:.2f}. "
        said += f"That is {share:.0%} of the way to the target, {project.target:g}."
        rubric[0].outputs = [new_output("display_data", {"text/plain": said})]
    return cells + rubric, {SCORE: share}


@cache
def _split(name: str, seed: int) -> tuple[Pairs, Pairs, float]:
    train, held_out = PROJECTS[name].scoring_split(seed)
    return train, held_out, PROJECTS[name].score(PROJECTS[name].baseline(train), held_out)
