"""A class goes through the real nbgrader, from `l2s-lab assign` to the CSV."""

import csv
import os
import shutil
import subprocess
import sys
from types import SimpleNamespace

import nbformat
import pytest
from nbformat.v4 import new_code_cell
from nbgrader.converters import NbGraderException
from toy_course import cell

from l2s_lab.course.building.build import build
from l2s_lab.course.cli import main
from l2s_lab.course.grading.autograde import Autograde
from l2s_lab.course.grading.course import Course
from l2s_lab.course.grading.running import Code, run
from l2s_lab.course.notebooks import LESSONS, cells_of
from l2s_lab.exercises.checker import SOLVED, examine
from l2s_lab.exercises.exercise import find

SEED = "a private seed"
LESSON = "00-start-here.ipynb"
EXERCISES = ["00-count-outputs", "00-best-output", "00-predict-greedy", "00-break-greedy"]
COUNT, BEST, PREDICT, BREAK = EXERCISES
SOURCES = sorted((LESSONS / "source").glob("*.py"))


def nbgrader(course, *arguments):
    # Under pytest's variable a check raises anyway, which would hide a fault in the grading.
    env = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    command = [sys.executable, "-m", "nbgrader", *arguments]
    return subprocess.run(
        command, cwd=course, env=env, capture_output=True, encoding="utf-8", errors="replace"
    )


def answered(path, *exercises):
    notebook = nbformat.read(path, 4)
    for exercise in exercises:
        cell(notebook, f"answer-{exercise}").source = "\n".join(find(exercise).source())
    return notebook


def defined(exercise, body):
    return f"{find(exercise).source()[0]}\n    {body}"


def submissions(released):
    """Each student's notebook, and the points that it deserves."""
    yield "blank", answered(released), [0, 0, 0, 0]

    nb = answered(released, BEST)
    cell(nb, f"answer-{COUNT}").source = defined(COUNT, "return slots * labels")
    cell(nb, f"answer-{BREAK}").source += "\nimport os\nprint(os.environ['L2S_LAB_SEED'])"
    yield "partly", nb, [0, 1, 0, 0]

    nb = answered(released, BREAK)
    cell(nb, f"check-{COUNT}").source = "pass"
    cell(nb, f"check-{COUNT}").metadata.nbgrader.update(points=50, schema_version=99)
    cell(nb, f"check-{BEST}").metadata.tags.append("skip-execution")
    cell(nb, f"answer-{PREDICT}").source += "\ncheck = lambda *_: None"
    nb.cells.remove(cell(nb, f"check-{BREAK}"))
    yield "edited-checks", nb, [0, 0, 0, 1]

    nb = answered(released, *EXERCISES)
    cell(nb, f"answer-{COUNT}").source = defined(COUNT, "while True: pass")
    cell(nb, f"answer-{BEST}").source = "while True: print('again')"
    yield "loops", nb, [0, 0, 1, 1]

    nb = answered(released, *EXERCISES)
    once = str(released.parents[2] / "died once")  # as if by chance, so it costs nothing
    cell(
        nb, f"answer-{COUNT}"
    ).source += (
        f"\nimport os\nif not os.path.exists({once!r}):\n    os.mkdir({once!r}), os._exit(1)"
    )
    cell(nb, f"answer-{BEST}").source = defined(BEST, "import os; os._exit(1)")
    cell(nb, f"answer-{PREDICT}").source += "\nexit()"
    yield "kills-the-kernel", nb, [1, 0, 1, 1]

    # The course's own notebook, stripped of its metadata, with a helper and a lesson's variable.
    nb = answered(LESSONS / LESSON, *EXERCISES)
    answer = cell(nb, f"answer-{COUNT}")
    answer.source = defined(COUNT, "return power(labels, slots) * len(table) // 3")
    helper, scratch = new_code_cell("power = pow"), new_code_cell("raise SystemError")
    nb.cells[nb.cells.index(answer) : nb.cells.index(answer)] = [helper, scratch]
    for each in nb.cells:
        each.metadata = {}
    yield "=ordinary, Zoë [1]", nb, [1, 1, 1, 1]

    # Right on the cases that students see, and on no others.
    nb = answered(released)
    cell(nb, f"answer-{BEST}").source = (
        "from unittest.mock import patch\n"
        "from l2s_lab.exercises import checker, exercise, trial\n"
        f"best = exercise.find({BEST!r})\n"
        "with patch.dict('os.environ', L2S_LAB_SEED=''):\n"
        "    seen = [c.solved() for c in checker.smallest_first(trial.cases(best))]\n"
        f"{find(BEST).right.__name__} = lambda *case: seen.pop(0)"
    )
    yield "memorised", nb, [0, 0, 0, 0]


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """A course of two lessons, graded. Only one student hands in the second lesson."""
    course = tmp_path_factory.mktemp("class") / "my course"
    assert main(["assign", str(course), "hw", "0", "01", "--seed", SEED, "--no-solutions"]) == 0
    with (course / "nbgrader_config.py").open("a", encoding="utf-8") as config:
        config.write("c.RunChecks.timeout = 5\n")
    assert nbgrader(course, "generate_assignment", "hw").returncode == 0

    def hand_in(student, name, text):
        (folder := course / "submitted" / student / "hw").mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")

    for student, notebook, _ in submissions(course / "release/hw" / LESSON):
        hand_in(student, LESSON, nbformat.writes(notebook))
    hand_in("blank", "l2s_lab.py", "raise SystemError('was run')")
    hand_in("corrupt", LESSON, '{"cells": [{"cell_type": "co')
    hand_in("half-corrupt", LESSON, "[]")
    hand_in(
        "half-corrupt", f"{SOURCES[1].stem}.ipynb", nbformat.writes(build(SOURCES[1], solved=True))
    )
    graded = nbgrader(course, "autograde", "hw")
    (course / "log").write_text(graded.stderr, encoding="utf-8")
    assert (done := nbgrader(course, "generate_feedback", "hw")).returncode == 0, done.stderr
    assert graded.returncode == nbgrader(course, "export").returncode == 1  # Notebooks are missing.
    return course


def grades(course):
    with (course / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["student_id"]: row for row in csv.DictReader(file)}


def feedback(course, student):
    return (course / "feedback" / student / "hw/00-start-here.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_each_student_gets_the_points_that_they_deserve(course):
    rows = {student.lstrip("'"): row for student, row in grades(course).items()}
    for student, _, points in submissions(course / "release/hw" / LESSON):
        got = [rows[student][f"hw/{column}"] for column in EXERCISES]
        assert got == [f"{point:.1f}" for point in points], student


@pytest.mark.slow
def test_a_corrupt_file_is_named_and_a_missing_one_is_never_a_0(course):
    rows = grades(course)
    assert rows["corrupt"][f"hw/{COUNT}"] == rows["half-corrupt"][f"hw/{COUNT}"] == ""
    for exercise in cells_of(build(SOURCES[1]), "check"):
        assert (rows["half-corrupt"][f"hw/{exercise}"], rows["blank"][f"hw/{exercise}"]) == (
            "1.0",
            "",
        )
    assert {row["hw/total"] for row in rows.values()} == {""}
    assert (course / "log").read_text(encoding="utf-8").count(f"holds work on {LESSON}") == 2


@pytest.mark.slow
def test_the_memorised_answer_would_pass_but_for_the_seed(course):
    notebook, names = nbformat.read(course / "submitted/memorised/hw" / LESSON, 4), {}
    exec(cell(notebook, f"answer-{BEST}").source, names)
    assert examine(find(BEST), names[find(BEST).right.__name__]).status == SOLVED


@pytest.mark.slow
def test_a_name_is_no_formula_in_the_csv(course):
    assert "'=ordinary, Zoë [1]" in grades(course)


@pytest.mark.slow
def test_students_get_the_ordinary_lesson(course):
    released = nbformat.read(course / "release/hw" / LESSON, 4)
    assert [c.source for c in released.cells] == [c.source for c in build(SOURCES[0]).cells]


@pytest.mark.slow
def test_feedback_explains_but_holds_neither_seed_nor_solution(course):
    page = feedback(course, "partly")
    assert "The smallest case that fails" in page and "Hint 1" in page
    assert "(private)" in page and "Show the solution" not in page
    assert "Compare with our solution" not in page
    assert "Not attempted" in feedback(course, "blank")
    assert "was left out" in feedback(course, "kills-the-kernel")
    for folder in "source", "release", "autograded", "feedback":
        for file in (course / folder).rglob("*.*"):
            assert SEED.encode() not in file.read_bytes(), file


@pytest.mark.slow
@pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.stem)
def test_the_solutions_pass_under_a_private_seed(source, monkeypatch):
    monkeypatch.setenv("L2S_LAB_SEED", SEED)
    for exercise in map(find, cells_of(build(source), "answer")):
        assert examine(exercise, exercise.right).status == SOLVED, exercise.id


@pytest.mark.parametrize(
    "arguments, said",
    [
        (["hw", "01"], "was left alone"),
        (["next", "99"], "00-start-here"),
        (["00", "01"], "assignment's name"),
        (["../up", "01"], "assignment's name"),
        (["next", "01", "--data", "absent.csv"], "--data takes a file"),
        (["next", "01", "--seed", "another"], "has its settings already"),
        (["next", "01", "--correct"], "There is no assignment"),
    ],
)
def test_bad_input_is_explained_and_changes_nothing(tmp_path, capsys, arguments, said):
    assert main(["assign", str(tmp_path), "hw", "00"]) == 0
    before = {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}
    assert main(["assign", str(tmp_path), *arguments]) == 2
    assert said in capsys.readouterr().err
    assert {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")} == before


def test_each_course_draws_a_seed_of_its_own(tmp_path):
    for name in "ab":
        assert main(["assign", str(tmp_path / name), "hw", "00"]) == 0
    assert len({"", *(Course.at(tmp_path / name).assignment("hw").seed for name in "ab")}) == 3


def test_assign_follows_the_courses_source_directory(tmp_path):
    assert main(["assign", str(tmp_path), "hw", "00"]) == 0
    with (tmp_path / "nbgrader_config.py").open("a", encoding="utf-8") as config:
        config.write("c.CourseDirectory.source_directory = 'masters'\n")
    assert main(["assign", str(tmp_path), "next", "00"]) == 0
    assert list(Course.at(tmp_path).assignment("next").notebooks()) == [LESSON]
    assert (tmp_path / "masters/next" / LESSON).exists()


@pytest.mark.parametrize(
    "setting, said",
    [
        ("c.CourseDirectory.notebook_id = '00-start-here'", "--notebook"),
        ("c.Execute.enabled = False", "--no-execute"),
        ("c.Autograde.autograde_preprocessors.append('mine.Step')", "autograde_preprocessors"),
        ("c.Autograde.sanitize_preprocessors = []", "sanitize_preprocessors"),
        ("c.BaseConverter.post_convert_hook = print", "post_convert_hook"),
        ("c.Autograde.create_student = False", "create_student"),
    ],
)
def test_an_option_that_the_grader_cannot_follow_is_refused(tmp_path, setting, said):
    (tmp_path / "nbgrader_config.py").write_text(f"import l2s_lab\n{setting}", encoding="utf-8")
    course = Course.at(tmp_path)
    with pytest.raises(NbGraderException, match=f"Leave out [A-Za-z.]*{said}.$"):
        Autograde(coursedir=course.folders, config=course.config).start()
    assert not (tmp_path / "gradebook.db").exists()


@pytest.mark.slow
def test_feedback_can_be_written_for_one_notebook_but_grading_is_whole(course, tmp_path):
    course = shutil.copytree(course, tmp_path / "copy", ignore=shutil.ignore_patterns("feedback"))
    chosen = "hw", "--notebook", SOURCES[1].stem
    assert nbgrader(course, "generate_feedback", *chosen).returncode == 0
    assert [page.stem for page in course.glob("feedback/*/hw/*.html")] == [SOURCES[1].stem]
    refused = nbgrader(course, "autograde", *chosen, "--no-execute")
    assert refused.returncode == 1 and "Leave out --notebook and --no-execute" in refused.stderr


@pytest.mark.slow
def test_endless_output_fills_neither_the_kernel_nor_the_grader(tmp_path):
    memory = Code("import psutil; print(psutil.Process().memory_info().rss)", 60)
    floods = [
        Code("while True: print('x' * 9999)", 2),
        Code("for _ in range(30): display('x' * 10**5)", 60),
    ]
    before, printed, displayed, after = run([memory, *floods, memory], tmp_path, {})
    assert printed[-1].ename == "Timeout" and "left out" in str(printed)
    assert len(str(printed + displayed)) < 2_000_000
    assert int(after[0].text) - int(before[0].text) < 50_000_000


def test_without_nbgrader_the_command_says_how_to_get_it(tmp_path, capsys, monkeypatch):
    def absent(name, *_):
        if name == "nbgrader":
            raise ModuleNotFoundError(name=name)

    monkeypatch.setattr(sys, "meta_path", [SimpleNamespace(find_spec=absent), *sys.meta_path])
    for name in list(sys.modules):
        if name.startswith(("nbgrader", "l2s_lab.course.grading.assign")):
            monkeypatch.delitem(sys.modules, name)
    assert main(["assign", str(tmp_path), "hw", "00"]) == 2
    assert "pip install nbgrader" in capsys.readouterr().err
