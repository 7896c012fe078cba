"""A notebook answered in any release still runs, and is still solved, in today's edition."""

import ast
import json
import shutil
import subprocess
import sys
from pathlib import Path
from unittest.mock import patch

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook
from toy_course import edit, files, lesson, source

from l2s_lab.course.cli import main
from l2s_lab.course.handout import handout, parse
from l2s_lab.course.notebooks import LESSONS, cells_of, mark_blanks, read
from l2s_lab.course.saved import imports
from l2s_lab.course.saved.answers import restore, save
from l2s_lab.course.saved.editions import RELEASED, recognise
from l2s_lab.course.saved.folders import EARLIER, read_folder
from l2s_lab.course.saved.imports import GONE, mend_cells, mend_imports
from l2s_lab.course.saved.layout import lay_out
from l2s_lab.course.saved.merge import OUTCOMES, SPARE
from l2s_lab.course.saved.migrate import modernised
from l2s_lab.course.saved.names import FIRST_NAMES, NOTE, definitions_in
from l2s_lab.course.scopes import bound, globals_read, scopes, top_level
from l2s_lab.exercises.checker import SOLVED, examine
from l2s_lab.exercises.exercise import find

STORED = Path(__file__).with_name("stored")
RELEASES = sorted(path.parent.name for path in STORED.glob("*/solved"))
SOLVED_LESSONS = [f"{p.parts[-3]}/{p.name}" for p in sorted(STORED.glob("*/solved/*.ipynb"))]


def code(path):
    return [cell.source for cell in read(path).cells if cell.cell_type == "code"]


# Imports, against a made-up library.


@pytest.fixture
def library(tmp_path, monkeypatch):
    texts = {
        "l2s_lab": "__all__ = ['Lazy']",
        "l2s_lab.search": "from l2s_lab.search.example import Example",
        "l2s_lab.search.example": "class Example: ...\ndef regret(): ...",
        "l2s_lab.search.problem": "if TYPE_CHECKING:\n    from .example import Example\nSIZE = 1",
        "l2s_lab.learning.laso": "def learn(): ...",
        "l2s_lab.tasks": "",
        "l2s_lab.tasks.chains": "class Chain: ...",
        "l2s_lab.lessons.trees": "class Tree: ...",
        "l2s_lab.lessons.lesson05.figures": "def outcome(): ...",
        "l2s_lab.lessons.lesson12.raw": "def agreement(): ...",
    }
    for module, text in texts.items():
        (tmp_path / module).write_text(text, encoding="utf-8")
    monkeypatch.setattr(imports, "_files", lambda: {name: tmp_path / name for name in texts})
    for name in "_text", "_names":
        monkeypatch.setattr(imports, name, getattr(imports, name).__wrapped__)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("from ~ import Lazy  # mine\n%time 1", None),
        ("from ~.search import (Example,  # (one)\n  example)", None),
        ("from ~.search import (", None),
        (
            "from ~.tasks.toys import Tree as T  # mine",
            "from ~.lessons.trees import Tree as T  # mine",
        ),
        ("from ~.tasks.toys import *", "from ~.lessons.trees import *"),
        ("from ~.tasks import toys", "import ~.lessons.trees as toys"),
        ("import ~.tasks.toys\n~.tasks.toys.Tree", "import ~.lessons.trees\n~.lessons.trees.Tree"),
        (
            "  from ~.search.problem import (\n SIZE, Example,\n regret)",
            "  from ~.search.problem import SIZE\n  from ~.search import Example\n"
            "  from ~.search.example import regret",
        ),
        ("from ~.lessons.lesson04.exact import Chain", "from ~.tasks.chains import Chain"),
        (
            "from ~.lessons.lesson05.experiments import agreement, \\\n outcome",
            f"{GONE} from ~.lessons.lesson05.experiments import agreement\n"
            "from ~.lessons.lesson05.figures import outcome",
        ),
        (
            "if x:\n    from ~.lessons.lesson13.experiments import learn",
            f"if x:\n    {GONE} from ~.lessons.lesson13.experiments import learn\n    pass",
        ),
        ("from ~.tasks.toys import gone; x", f"{GONE} from ~.tasks.toys import gone\npass; x"),
    ],
)
def test_an_import_follows_its_name_but_never_to_a_namesake(library, old, new):
    old, new = old.replace("~", "l2s_lab"), (new or old).replace("~", "l2s_lab")
    assert mend_imports(old) == mend_imports(new) == new


def test_todays_lessons_need_no_mending():
    assert [path.name for path in LESSONS.glob("*.ipynb") if mend_cells(read(path))] == []


# Names that a new edition drops, in a made-up lesson.

OLD = """\
import os, math as m
from l2s_lab.lessons.lesson05.experiments import vanished, namesake
SIDE = 3
def area(): return m.pi * SIDE
table = {}
table[1] = 2
score = vanished()
dev = 2"""
NEW = "dev = 3\nnamesake = dev"


def upgraded(tmp_path, change, at="check-double"):
    """A learner's lesson after `change` and an upgrade, and the report."""
    for edition, set_up in ("v1", OLD), ("v2", NEW):
        notebook = read(path := lesson(tmp_path / edition / "01-a.ipynb", "double"))
        notebook.cells[0].source = set_up
        nbformat.write(mark_blanks(notebook), path)
    mine = tmp_path / "mine/01-a.ipynb"
    with patch("l2s_lab.course.saved.layout.mend_cells", return_value=False):  # it all worked then
        lay_out(mine.parent, tmp_path / "v1")
    edit(mine, at, change)
    file = save(mine.parent).text.encode()
    report = lay_out(mine.parent, tmp_path / "v2")
    lay_out(tmp_path / "new", tmp_path / "v2")
    restore(tmp_path / "new", file)
    assert restore(tmp_path / "new", file)[0] == []
    assert code(tmp_path / "new/01-a.ipynb") == code(mine)
    return mine, report


def test_a_dropped_import_or_definition_is_supplied_with_what_it_needs(tmp_path):
    added = ["%time 1\nprint(area(), dev, typo)", "def f(os): return m.e, os", "m.tau +"]
    mine, report = upgraded(tmp_path, lambda cell: [cell, *map(new_code_cell, added)])
    supplied = f"{NOTE}\nSIDE = 3\nimport math as m\ndef area():\n    return m.pi * SIDE"
    assert code(mine)[3:-1] == [supplied, *added]
    assert f"{OUTCOMES['supplied']}: area (01-a.ipynb)." in report


@pytest.mark.parametrize("name", ["vanished", "score", "table", "namesake"])
def test_a_cell_that_needs_what_has_gone_is_kept_but_does_not_stop_the_run(tmp_path, name):
    added = [f"mine = {name}", "print(mine)", "other = 1"]
    mine, report = upgraded(tmp_path, lambda cell: [cell, *map(new_code_cell, added)])
    assert code(mine)[3:-1] == ["other = 1"]
    raw = [cell.source for cell in read(mine).cells if cell.cell_type == "raw"]
    assert (
        raw[0]
        == f"# Restored, but not run, since the lesson no longer has its old {name}:\n{added[0]}"
    )
    assert raw[1].endswith(added[1]) and f"{name} (01-a.ipynb)" in str(report)


def test_a_function_may_use_a_name_that_is_defined_further_down(tmp_path):
    added = ["def first(): return second()", "def second(): return 2"]
    mine, _ = upgraded(tmp_path, lambda cell: [cell, *map(new_code_cell, added)])
    assert code(mine)[3:-1] == added


def test_a_cell_that_an_answer_needs_runs_though_some_of_it_cannot(tmp_path):
    helper, answer = "def twice(x): return 2 * x\nvanished()", "def double(x): return twice(x)"
    mine, _ = upgraded(
        tmp_path, lambda cell: [new_code_cell(helper), {**cell, "source": answer}], "answer-double"
    )
    assert code(mine)[1:3] == [helper, answer]


def test_an_edit_that_needs_what_has_gone_leaves_our_cell_working(tmp_path):
    mine, _ = upgraded(tmp_path, lambda c: [{**c, "source": f"{OLD}\nprint(score)"}], "cell-0")
    ours, theirs = read(mine).cells[:2]
    assert ours.source == NEW
    assert theirs.cell_type == "raw" and theirs.source.endswith(f"{OLD}\nprint(score)")


def test_an_exercise_that_has_left_a_lesson_can_still_be_graded(tmp_path):
    old = read(lesson(tmp_path / "01-a.ipynb", "square", double="def double(x): return 2 * x"))
    new = modernised(old, read(lesson(tmp_path / "01-a.ipynb", "square")))
    assert new.cells[-1].source == "def double(x): return 2 * x"
    assert [cell.source for cell in modernised(old).cells] == [cell.source for cell in old.cells]


# What the releases wrote.


def test_each_release_is_on_record():
    records = json.loads(RELEASED.read_bytes())
    assert sorted(records) == RELEASES
    for release in RELEASES:
        for path in (STORED / release / "solved").iterdir():
            given = {one.id: one for one in parse(records[release][path.name])}
            assert all(
                given[c.id].exercise or given[c.id].unchanged_in(c) for c in read(path).cells
            )
    first = {p.name: definitions_in(read(p)).keys() for p in STORED.glob("478cce7/solved/*.ipynb")}
    assert first == {name: one.keys() for name, one in json.loads(FIRST_NAMES.read_bytes()).items()}


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    """Each release's solved lessons, after `l2s-lab start`."""
    root = tmp_path_factory.mktemp("started")
    for release in RELEASES:
        shutil.copytree(STORED / release / "solved", root / release)
        assert main(["start", str(root / release), "--no-lab"]) == 0
    return root


def at_check(notebook, exercise, names):
    """These names as the exercise's check finds them. Only the statements they need are run."""
    cells = notebook.cells[: notebook.cells.index(cells_of(notebook, "check")[exercise])]
    statements = [one for c in cells if c.cell_type == "code" for one in top_level(c.source)]
    texts = {ast.unparse(node): bound(node) for node in statements}
    needed, wanted = set(), list(names)
    for name in wanted:
        for text in texts.keys() - needed:
            if name in texts[text]:
                needed.add(text)
                wanted += globals_read(scopes(text))
    exec("\n".join(text for text in texts if text in needed), found := {"__name__": "__main__"})
    return {name: found[name] for name in names}


def our_code(notebook):
    cells = [c for c in notebook.cells if c.cell_type == "code" and not c.id.startswith("answer-")]
    return [cell.source for cell in cells if not cell.source.startswith(NOTE)]


def home_of(exercise, folder):
    return next(n for n in read_folder(folder)[0].values() if exercise in cells_of(n, "answer"))


@pytest.mark.parametrize("release", RELEASES)
def test_an_upgrade_leaves_todays_cells_and_every_answer(started, release):
    notebooks, answers = read_folder(started / release)[0], {}
    assert SPARE not in notebooks
    for name, notebook in notebooks.items():
        assert our_code(notebook) == our_code(read(LESSONS / name)), name
        answers |= {e: cell.source for e, cell in cells_of(notebook, "answer").items()}
    for path in (STORED / release / "solved").iterdir():
        for exercise, cell in cells_of(read(path), "answer").items():
            assert answers[exercise] == mend_imports(cell.source)


@pytest.mark.slow
@pytest.mark.parametrize("name", SOLVED_LESSONS)
def test_a_solved_lesson_is_still_solved_after_start(started, name):
    release, name = name.split("/")
    notebook = read(started / release / name)
    for exercise in cells_of(read(STORED / release / "solved" / name), "answer"):
        moved = exercise not in cells_of(notebook, "answer")
        home = home_of(exercise, started / release) if moved else notebook
        (answer,) = at_check(home, exercise, [find(exercise).right.__name__]).values()
        assert (verdict := examine(find(exercise), answer)).status == SOLVED, (exercise, verdict)


@pytest.mark.slow
@pytest.mark.parametrize("name", SOLVED_LESSONS)
def test_an_answer_may_use_any_library_name_that_its_lesson_imported(name):
    old = read(STORED / name.replace("/", "/solved/"))
    first = next(cell.source for cell in old.cells if "import check" in cell.source)
    lines = {n: ast.unparse(node) for node in top_level(first) for n in bound(node)}
    lines = {n: mend_imports(line) for n, line in lines.items() if " import " in f" {line}"}
    lines = {n: line for n, line in lines.items() if "l2s_lab.lessons" not in line}
    lines = {n: line for n, line in lines.items() if not mend_imports(line).startswith(GONE)}
    exec("\n".join(lines.values()), expected := {})
    for cell in cells_of(old, "answer").values():
        cell.source += f"\n\ndef unused(): return {', '.join(lines)}"
    new = modernised(old)
    for exercise in cells_of(old, "answer").keys() & cells_of(new, "check").keys():
        assert at_check(new, exercise, lines) == {n: expected[n] for n in lines}, exercise


@pytest.mark.parametrize("route", ["start", "restore", "notebooks", "jupytext", "copy"])
def test_the_work_of_5cd45d9_is_whole_in_todays_lessons(tmp_path, route):
    old, mine = STORED / "5cd45d9/laid-out", tmp_path / "mine"
    name = "05-policies-Copy1.ipynb" if route == "copy" else "05-policies.ipynb"
    if route in ("restore", "notebooks"):
        lay_out(mine)
        for file in old.iterdir() if route == "notebooks" else [old.with_name("answers.json")]:
            assert main(["restore", str(file), str(mine)]) == 0
    else:
        shutil.copytree(old, mine)
        if route == "jupytext":
            import jupytext

            text = jupytext.writes(read(mine / name), "py:percent")
            jupytext.write(jupytext.reads(text, "py:percent"), mine / name)
        if route == "copy":  # with an import that no edition has, so that it no longer runs
            shutil.copy(old / "05-policies.ipynb", mine / name)
            edit(mine / name, "cell-3", lambda c: [c, new_code_cell("from l2s_lab import Gone")])
        before = set(files(mine).values())
        lay_out(mine)
        assert before <= set(files(mine).values()) and lay_out(mine) == []

    notebook = recognise(read(mine / name))
    assert handout(notebook) == handout(read(LESSONS / "05-policies.ipynb"))
    text = "\n".join(cell.source for cell in notebook.cells)
    for work in (
        "My note inside",
        '"my clone"',
        "# my edit",
        "my_score =",
        "My sketch",
        "import math",
    ):
        assert work in text
    answer = at_check(notebook, "05-best-labels", ["best_labels"])["best_labels"]
    assert "# my answer" in cells_of(notebook, "answer")["05-best-labels"].source
    assert examine(find("05-best-labels"), answer).status == SOLVED
    exec("\n".join(code(mine / "scratch.ipynb")), names := {})
    assert names["mine"].initial == (None, None, None)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["05-policies.ipynb", "07-searn.ipynb"])
def test_the_answered_lessons_of_5cd45d9_pass_check_after_start(tmp_path, name, capsys):
    shutil.copy(STORED / "5cd45d9/laid-out" / name, tmp_path)
    main(["start", str(tmp_path), "--no-lab"])
    main(["check", str(tmp_path / name)])
    said, answers = (
        capsys.readouterr().out,
        cells_of(read(STORED / "5cd45d9/solved" / name), "answer"),
    )
    assert "my_score" not in "".join(code(tmp_path / name))  # it used a helper that has gone
    assert f"In all: {len(answers)} solved, 0 wrong" in said and " failed." not in said


def test_a_notebook_of_the_learners_own_keeps_its_outputs_when_its_imports_are_mended(tmp_path):
    cell = new_code_cell("from l2s_lab.tasks.toys import Tree\nprint(1)", execution_count=1)
    cell.outputs = [nbformat.v4.new_output("stream", text="1")]
    (mine := tmp_path / "mine").mkdir()
    nbformat.write(new_notebook(cells=[cell]), mine / "own.ipynb")
    before = (mine / "own.ipynb").read_bytes()
    lay_out(mine, lesson(tmp_path / "v1/01-a.ipynb", "double").parent)
    (after,) = read(mine / "own.ipynb").cells
    assert "toys" not in after.source and after.outputs == cell.outputs
    assert list(files(mine / EARLIER).values()) == [before]


@pytest.mark.slow
def test_upgrades_that_start_together_take_turns(tmp_path):
    mine = shutil.copytree(STORED / "478cce7/laid-out", tmp_path / "mine")
    command = [sys.executable, "-m", "l2s_lab.course", "start", mine, "--no-lab"]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(3)]
    said = b"".join(run.communicate()[0] for run in runs)
    assert [run.returncode for run in runs] == [0, 0, 0]
    assert said.count(b"00-start-here.ipynb is updated") == 1
    assert "# my answer" in source(mine / "00-start-here.ipynb", "answer-00-count-outputs")
