"""`l2s-lab assign`: turn lessons into an assignment of an nbgrader course."""

import os
import re
import secrets
import shutil
from argparse import Namespace
from collections.abc import Collection, Mapping
from itertools import product
from pathlib import Path

from nbformat import NotebookNode
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

from l2s_lab.course.building.build import build
from l2s_lab.course.building.publish import import_exercises
from l2s_lab.course.grading.assignment import Assignment
from l2s_lab.course.grading.course import CONFIG, Course
from l2s_lab.course.grading.gradescope import write_archive
from l2s_lab.course.grading.homework import is_own, students_copies
from l2s_lab.course.grading.project import is_project, rubric_cells
from l2s_lab.course.notebooks import LESSONS, cells_of, mark_blanks, write
from l2s_lab.exercises.exercise import find
from l2s_lab.projects import PROJECTS

SETTINGS = """\
# nbgrader's settings for this course. Keep this file from students: it holds the seed.
from l2s_lab.course.grading_plugins import configure

c = get_config()
configure(c)
c.CourseDirectory.course_id = "l2s-lab"

# The graded cases are drawn from this. With "", they are those that students see.
c.RunChecks.seed = {seed!a}
# Does the feedback show the solutions? That on private homework never does.
c.RunChecks.solutions = {solutions}
# Seconds before a cell that a student wrote is interrupted, as in `l2s-lab check`.
c.RunChecks.timeout = 120
"""
NEXT = """\
Next, in {folder}:
  nbgrader generate_assignment {name}    then hand out {release}/
  l2s-lab collect . {name} ZIP           the archive from Canvas or Moodle
  nbgrader autograde {name}
  l2s-lab return . {name} CSV            the gradebook file from Canvas or Moodle"""


def assign(args: Namespace) -> int:
    """Nothing is written until everything has been checked and built."""
    _check_names(args)
    config = args.folder / CONFIG
    if config.exists():
        assignment = (course := Course.at(args.folder)).assignment(args.name)
        if args.seed not in ("", assignment.seed) or (args.no_solutions and assignment.solutions):
            raise ValueError(
                f"This course has its settings already. Leave out --seed and --no-solutions, and "
                f"change them in {config}."
            )
    else:
        course = Course(CourseDirectory(root=str(args.folder.resolve())), Config())
    assignment = course.existing(args.name) if args.correct else course.assignment(args.name)
    present = [folder for folder in (assignment.source, assignment.private) if folder.exists()]
    if present and not args.correct:
        raise ValueError(f"{present[0]} exists, and was left alone. To replace it, add --correct.")
    for file in args.exercises:
        import_exercises(str(file))
    notebooks = {f"{s.stem}.ipynb": _with_solutions(s) for s in map(_source, args.lessons)}
    if config.exists() and not assignment.seed and any(map(is_project, notebooks.values())):
        raise ValueError(f"A project needs a private seed. Set c.RunChecks.seed in {config}.")
    handed_in = any(course.submissions(args.name))
    if handed_in and args.correct and _parts(notebooks) != _parts(assignment.notebooks()):
        raise ValueError(
            "Work has been handed in, so a correction must keep the same notebooks, exercises and "
            "questions. To drop one, give it points=0."
        )
    copies = {} if args.public else _students_copies(args, notebooks.values())

    for folder in present:
        print(f"The earlier version is now in {course.set_aside(folder)}.")
    _write(args, assignment, notebooks, copies)
    if not config.exists():
        settings = {"seed": args.seed or secrets.token_hex(16), "solutions": not args.no_solutions}
        config.write_text(SETTINGS.format(**settings), encoding="utf-8")
    archive = args.folder / "gradescope" / f"{args.name}.zip"
    if args.gradescope or archive.exists():
        write_archive(Course.at(args.folder).assignment(args.name), archive)
        print(f"{archive} is the autograder for Gradescope. Keep it from students.")
    release = course.relative(course.path("release", args.name))
    if not args.correct:
        print(NEXT.format(folder=args.folder, name=args.name, release=release))
        return 0
    status = course.nbgrader("generate_assignment", args.name, "--force")
    status = status or (handed_in and course.nbgrader("autograde", args.name))
    if not status:
        print(f"{release} is corrected" + ", and the work is graded again" * handed_in + ".")
    return int(bool(status))


def _check_names(args: Namespace) -> None:
    if not re.fullmatch(r"[A-Za-z][\w-]{0,49}", args.name):
        raise ValueError(
            "An assignment's name, such as week1, is a letter and then up to 49 letters, digits "
            f"and hyphens, unlike {args.name!r}."
        )
    if len({file.name for file in args.exercises + args.data}) < len(args.exercises + args.data):
        raise ValueError("The files that you name go in one folder, so their names must differ.")
    for file in args.data:
        if not file.is_file() or file.suffix in (".py", ".ipynb"):
            raise ValueError(f"--data takes a file that is no module or notebook, unlike {file}.")
    for file in args.exercises:
        if file.suffix != ".py":
            raise ValueError(f"--exercises takes a .py file, unlike {file}.")
    folders = {args.folder.resolve() / name / args.name for name in ("source", "private")}
    for file in args.exercises + args.data:
        if file.resolve().parent in folders:
            raise ValueError(f"{file} is about to be replaced. Name a copy that is elsewhere.")


def _write(
    args: Namespace,
    assignment: Assignment,
    notebooks: Mapping[str, NotebookNode],
    copies: Mapping[str, str],
) -> None:
    source, private = (Path(os.path.relpath(f)) for f in (assignment.source, assignment.private))
    source.mkdir(parents=True)
    for name, notebook in notebooks.items():
        write(source / name, notebook)
        print(f"{source / name}, points: {_points(notebook)}")
    for file in args.exercises:
        if copies:
            private.mkdir(parents=True, exist_ok=True)
            (source / file.name).write_text(copies[file.name], encoding="utf-8")
            print(f"{source / file.name} is the students' copy: read it. Yours is in {private}.")
        shutil.copy(file, private if copies else source)
    for file, folder in product(args.data, [source, private] if copies else [source]):
        shutil.copy(file, folder)


def _students_copies(args: Namespace, notebooks: Collection[NotebookNode]) -> dict[str, str]:
    ids = dict.fromkeys(name for notebook in notebooks for name in cells_of(notebook, "answer"))
    code = [
        find(cell.metadata.exercise).source()[0] if "exercise" in cell.metadata else cell.source
        for notebook in notebooks
        for cell in notebook.cells
        if cell.cell_type == "code"
    ]
    own = list(filter(is_own, map(find, ids)))
    return students_copies(args.exercises, args.data, own, code) if args.exercises else {}


def _graded(notebook: NotebookNode) -> dict[str, float]:
    """The points of each graded cell, by nbgrader's name for it."""
    fields = (cell.metadata.get("nbgrader", {}) for cell in notebook.cells)
    return {one["grade_id"]: one["points"] for one in fields if "points" in one}


def _parts(notebooks: Mapping[str, NotebookNode]) -> set[tuple[str, str]]:
    return {(name, part) for name, notebook in notebooks.items() for part in _graded(notebook)}


def _points(notebook: NotebookNode) -> str:
    points = _graded(notebook)
    written = sum(points[name] for name in points if not name.startswith("check-"))
    return f"{sum(points.values()):g}" + f" ({written:g} for written answers)" * bool(written)


def _source(lesson: str) -> Path:
    """The source that "4", "04", "04-laso.ipynb" or the path of a .py file stands for."""
    if lesson.endswith(".py") and Path(lesson).is_file():
        return Path(lesson)
    sources = sorted((LESSONS / "source").glob("*.py"))
    for source in sources:
        if Path(lesson).stem.lower().zfill(2) in (source.stem, source.stem[:2]):
            return source
    names = ", ".join(source.stem for source in sources)
    raise ValueError(f"{lesson!r} is neither a .py file nor one of the lessons: {names}.")


def _with_solutions(source: Path) -> NotebookNode:
    """The instructor's notebook. nbgrader blanks the marked lines when it makes the students'."""
    notebook = build(source)
    if (project := source.stem.removeprefix("project-")) in PROJECTS and project != source.stem:
        notebook.cells += rubric_cells(project)
        return mark_blanks(notebook)
    mark_blanks(notebook)
    answers, written = cells_of(notebook, "answer"), cells_of(notebook, "written")
    if not answers and not written:
        raise ValueError(f"{source} has no exercises to grade.")
    for question, model in cells_of(build(source, solved=True), "written").items():
        written[question].source = model.source
    for exercise, cell in answers.items():
        given, rest = find(exercise).source()
        cell.source = f"{given}\n    ### BEGIN SOLUTION\n{rest}\n    ### END SOLUTION"
    return notebook
