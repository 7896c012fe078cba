"""Whatever differs from what the course handed out is kept, through a restore or an upgrade."""

import errno
import json
import os
import random
import shutil
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_raw_cell
from toy_course import edit, files, lesson, source

from l2s_lab.course.building.build import METADATA
from l2s_lab.course.cli import main
from l2s_lab.course.handout import Given, digests, parse
from l2s_lab.course.lenient import new_cell
from l2s_lab.course.notebooks import LESSONS, cells_of, holds_work, mark_blanks, read
from l2s_lab.course.saved.answers import restore, save
from l2s_lab.course.saved.editions import RELEASED
from l2s_lab.course.saved.edits import carry_edits
from l2s_lab.course.saved.folders import EARLIER, course_folder, read_folder
from l2s_lab.course.saved.layout import last_used, lay_out
from l2s_lab.course.saved.merge import SPARE, contents
from l2s_lab.course.saved.names import NOTE
from l2s_lab.exercises.checker import SOLVED, examine
from l2s_lab.exercises.exercise import find

STORED = Path(__file__).with_name("stored")
PICTURE = {"image.png": {"image/png": "iVBORw0KGgo="}}
SEEDS = [*range(int(os.environ.get("L2S_LAB_SEEDS", 25))), 56, 58, 183]  # these three found bugs
DOUBLE = "def double(x):\n    return x + x"


def saved(folder):
    return save(folder)[0].encode()


def state(folder):
    return {name: contents(notebook) for name, notebook in read_folder(folder)[0].items()}


# Random courses, new editions of them, and a learner's random edits.


def our_cell(name):
    if name[0] == "q":
        metadata = {"tags": ["answer"], "exercise": name}
        stub = f'def {name}(x):\n    """Do {name}."""\n    raise NotImplementedError'
        check = f'check("{name}", {name})'
        return [
            new_code_cell(stub, id=f"answer-{name}", metadata=metadata),
            new_code_cell(check, id=f"check-{name}", metadata=metadata | {"tags": ["check"]}),
        ]
    new = new_code_cell if name[0] == "c" else new_markdown_cell
    return [new("\n".join(f"{name}_{i} = {i}" for i in range(3)), id=f"cell-{name}")]


def course(folder, plan, rng=None):
    """Write the lessons of a plan. With `rng`, some of their cells are reworded."""
    folder.mkdir()
    for name, parts in plan.items():
        cells = [cell for part in parts for cell in our_cell(part)]
        for cell in cells if rng else ():
            cell.source = cell.source.replace(rng.choice(["= 0", "= 2", "none"]), "= 'new'")
        metadata = METADATA | {"l2s_lab": {"lesson": name}}
        nbformat.write(mark_blanks(new_notebook(cells=cells, metadata=metadata)), folder / name)
    return folder


def rewritten(plan, rng):
    plan = {name: list(parts) for name, parts in plan.items()}
    for number in range(5):
        parts, other = rng.choices(list(plan.values()), k=2)
        part = parts.pop(rng.randrange(len(parts)))
        new = rng.choice([part, f"cnew{number}", f"qnew{number}"])
        into = other if new[0] == "q" else parts
        into.insert(rng.randint(0, len(into)), new)
    return plan


def scribble(path, rng):
    """Edit a notebook at random. Returns the lines written, each of which is unique."""
    notebook, written = nbformat.read(path, 4), []
    cells = notebook.cells
    for _ in range(rng.randint(1, 8)):
        at, line = rng.randrange(len(cells)), f"mine_{rng.getrandbits(40)} = 1"
        cell, lines = cells[at], cells[at].source.split("\n")
        match rng.randrange(11):
            case 0 | 1:
                new = rng.choice([new_code_cell, new_markdown_cell, new_raw_cell])
                cells.insert(rng.randint(0, len(cells)), new(line))
            case 2:
                cells.insert(at, new_markdown_cell(line, attachments=PICTURE))
            case 3 | 4:
                cell = rng.choice([c for c in cells if "def q" in c.source] or cells)
                cell.source = cell.source.replace("raise NotImplementedError", "") + line
            case 5:  # insert or replace a line
                row = rng.randrange(len(lines))
                cell.source = "\n".join([*lines[:row], line, *lines[row + rng.randint(0, 1) :]])
            case 6:
                cells.insert(rng.randrange(len(cells)), cells.pop(at))
            case 7:  # delete it, or merge it into the one above
                if cells.pop(at) and rng.random() < 0.5:
                    cells[at - 1].update(
                        source=f"{cells[at - 1].source}\n{cell.source}", id=line[:9]
                    )
            case 8:
                cells.insert(at, nbformat.from_dict({**cell, "id": line[:12]}))
            case 9:
                cells[at] = new_raw_cell(cell.source, id=cell.id)
            case 10:
                cell.metadata = {}
        written.append(line)
    if rng.random() < 0.3:  # saved by a tool that keeps no ids, and perhaps no tags
        notebook.nbformat_minor, tags = 4, rng.random() < 0.5
        for cell in cells:
            cell.metadata = cell.metadata if tags else {}
            del cell["id"]
    path.unlink()
    path = path.parent / rng.choice([path.name, path.name, f"my {path.name}", f"a/b/{path.name}"])
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, path)
    return [line for line in written if any(line in cell.source for cell in cells)]


def pictures(notebooks):
    return {text for cells in notebooks.values() for _, text, attached in cells if attached}


@pytest.mark.parametrize("seed", SEEDS)
def test_random_edits_survive(tmp_path, seed, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: None)
    rng = random.Random(seed)
    plan = {f"0{n}-a.ipynb": [f"{k}{n}{i}" for i in "ab" for k in "mcnq"] for n in (1, 2)}
    first = course(tmp_path / "first", plan)
    second = course(tmp_path / "second", rewritten(plan, rng), rng)
    mine, same, newer, busy = (tmp_path / name for name in ["mine", "same", "newer", "busy"])
    for folder, edition in (mine, first), (same, first), (newer, second), (busy, first):
        lay_out(folder, edition)
    written = [line for name in plan for line in scribble(mine / name, rng)]
    theirs = [line for name in plan for line in scribble(busy / name, rng)]
    before, file = state(mine), saved(mine)

    restore(same, file)
    worked = [name for name in before if before[name] not in state(first).values()]
    assert {name: state(same)[name] for name in worked} == {name: before[name] for name in worked}

    for folder in newer, busy:
        restore(folder, file)
        assert restore(folder, file)[0] == [], "restoring twice changes nothing"
    lay_out(mine, second)
    for folder in newer, busy, mine:
        text = str(after := state(folder))
        assert [line for line in written if line not in text] == []
        assert len(pictures(after)) >= len(pictures(before))
    assert [line for line in theirs if line not in str(state(busy))] == []


# Where each piece goes in a newer edition.


@pytest.mark.parametrize(
    ("edited", "newer", "merged"),
    [
        ("import math\na = 1\nb = 2", "z = 0\nb = 3", "import math\nz = 0\nb = 3"),
        ("a = 1\nb = 2\nprint(b)", "a = 5\nb = 2\nc = 3", "a = 5\nb = 2\nprint(b)\nc = 3"),
        ("a = 9\nb = 2", "z = 0\na = 1\nb = 3", "z = 0\na = 9\nb = 3"),
        ("a='mine'\nb = 2", "a = None  # reworded\nb = 2", "a='mine'\nb = 2"),
        ("b = 2", "a = 1\nb = 2\nc = 3", "b = 2\nc = 3"),
        ("%time a = 1\nb = 2", "a = 1\nb = 3", "%time a = 1\nb = 3"),
        ("a = 9\nb = 2", "z = 0\nb = 2", None),
        ("a = 1\nif a:\n    b = 2", "a = 1\nb = 2\n", "a = 1\nif a:\n    b = 2"),
        ("a = (\nb = 2", "a = 1\nb = 3", None),
    ],
)
def test_edits_to_a_cell_are_made_again_in_its_new_wording(edited, newer, merged):
    given = Given("cell-0", "code", digests("a = 1\nb = 2"))
    assert carry_edits(given, edited, newer) == ((merged, True) if merged else (newer, False))


def carried(tmp_path, change, *newer):
    """Change a lesson and restore it into another edition. Returns its first lines and a report."""
    old = course(tmp_path / "old", {"01-a.ipynb": ["ma", "cb", "mc", "qd", "me", "cf"]})
    new = course(tmp_path / "new", {"01-a.ipynb": newer})
    notebook = read(old / "01-a.ipynb")
    change(notebook.cells)
    nbformat.write(notebook, old / "01-a.ipynb")
    _, report = restore(new, saved(old))
    return [cell.source.split("\n")[0] for cell in read(new / "01-a.ipynb").cells], report


@pytest.mark.parametrize(
    ("at", "newer", "above"),
    [
        (0, "ma cb mc qd", None),
        (5, "cz ma qd cy me cf", 'check("qd", qd)'),
        (6, "ma qd me cz cf", "me_0 = 0"),
        (6, "ma qd cz cf", "cz_0 = 0"),
        (3, "ma mc cz qd", "cz_0 = 0"),
        (2, "ma cz qd", "ma_0 = 0"),
    ],
)
def test_an_added_cell_stays_by_its_nearest_neighbour(tmp_path, at, newer, above):
    lines, report = carried(tmp_path, lambda c: c.insert(at, new_code_cell("x")), *newer.split())
    assert [None, *lines][lines.index("x")] == above
    assert report == ["Added and edited cells restored in: 01-a.ipynb."]


@pytest.mark.parametrize("typed", ["def qd(x):", "def qd(other_name):"])
def test_a_retyped_answer_comes_back_above_its_check(tmp_path, typed):
    def retype(cells):
        cells[3] = new_code_cell(f"{typed}\n    return 1")

    lines, _ = carried(tmp_path, retype, "ma", "qd", "cz")
    assert lines[-3:-1] == [typed, 'check("qd", qd)']


def test_an_answer_merged_into_its_check_is_still_the_answer(tmp_path):
    def join(cells):
        text = f"def qd(x):\n    return 1\n{cells[4].source}"
        cells[3:5] = [new_code_cell(text, metadata=cells[4].metadata)]

    assert carried(tmp_path, join, "ma", "qd")[1][0] == "Restored: qd."
    assert "return 1" in source(tmp_path / "new/01-a.ipynb", "answer-qd")


def test_what_cannot_be_carried_over_is_named(tmp_path):
    def change(cells):
        cells[1].source = cells[1].source.replace("= 0", "= 'mine'")
        del cells[2]

    lines, report = carried(tmp_path, change, "ma", "mc", "qd")
    assert lines[1].startswith("# Restored, but not run")
    assert report[0].startswith("Could not be merged") and "“cb_0 = 'mine'" in report[0]
    assert "moved or deleted" in report[1]


# What earlier releases wrote.

FIRST, TENTH = "00-start-here.ipynb", "10-your-own-corpus.ipynb"
ROUTES = ["upgrade", "restore", "stripped", "version 2"]


def carry_the_stored_folder(tmp_path, route, lessons):
    """Take a learner's folder of the first edition into another. Returns it, and the report."""
    old, new = shutil.copytree(STORED / "478cce7/laid-out", tmp_path / "old"), tmp_path / "new"
    for path in old.glob("*.ipynb") if route == "stripped" else ():
        bare = [{**cell, "metadata": {}} for cell in read(path).cells]
        bare = [{key: cell[key] for key in cell if key != "id"} for cell in bare]
        notebook = {"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": bare}
        nbformat.write(nbformat.from_dict(notebook), path)
    if route == "upgrade":
        return old, lay_out(old, lessons)
    lay_out(new, lessons)
    file = (STORED / "answers-version-2.json").read_bytes()
    return new, restore(new, file if route == "version 2" else saved(old))[1]


@pytest.mark.parametrize("route", ROUTES)
def test_first_edition_work_finds_its_place_though_every_line_is_reworded(tmp_path, route):
    (lessons := tmp_path / "lessons").mkdir()
    first_edition = json.loads(RELEASED.read_bytes())["478cce7"]
    for name in FIRST, TENTH:
        cells = [new_cell(c.type, f"# {c.id}", id=c.id) for c in parse(first_edition[name])]
        if name == TENTH:
            next(c for c in cells if c.id == "cell-41").source += "\nmy_file = None  # reworded"
        nbformat.write(mark_blanks(new_notebook(cells=cells)), lessons / name)
    folder, report = carry_the_stored_folder(tmp_path, route, lessons)

    assert not any("Could not" in line or "In no lesson" in line for line in report), report
    first, tenth = ("\n".join(c.source for c in read(folder / n).cells) for n in (FIRST, TENTH))
    assert "My note inside the course's text." in source(folder / FIRST, "cell-0")
    assert source(folder / FIRST, "cell-1") == "import math\n# cell-1"
    assert "# cell-4\nMy sketch: ![](attachment:image.png)\n# cell-5" in first
    assert "return math.floor(x)\ndef count_outputs" in first
    assert f'# cell-38\n{NOTE}\nfrom pathlib import Path\nPath("mine.tsv")' in tenth
    assert source(folder / TENTH, "cell-41") == '# cell-41\nmy_file = "mine.tsv"'
    for name, added in (FIRST, 2), (TENTH, 2):
        assert len(read(folder / name).cells) == len(first_edition[name]) + added


@pytest.mark.parametrize("route", ["upgrade", "version 2"])
def test_first_edition_work_is_whole_in_todays_lessons(tmp_path, route):
    folder, report = carry_the_stored_folder(tmp_path, route, LESSONS)
    assert "Restored: 00-count-outputs, 10-spans." in report
    text = str(after := state(folder))
    for mine in (
        "import math",
        "def my_helper",
        "My note inside",
        'my_file = "mine',
        "Ada\\\\tB-PER",
    ):
        assert mine in text
    assert text.count("# my answer") == 2 and len(pictures(after)) == 1


def answers_in(folder):
    notebooks = read_folder(folder)[0].values()
    return {e: c.source for nb in notebooks for e, c in cells_of(nb, "answer").items()}


def test_every_answer_of_the_first_edition_reaches_its_cell_in_todays_lessons(tmp_path):
    solved = answers_in(STORED / "478cce7/solved")
    answers = [{"notebook": "", "exercise": e, "source": solved[e], "added": []} for e in solved]
    lay_out(tmp_path)
    file = {"format": "l2s-lab answers", "version": 1, "answers": answers}
    changed, _ = restore(tmp_path, json.dumps(file).encode())
    assert len(solved) == 68 and solved.items() <= answers_in(tmp_path).items()
    assert SPARE not in changed


MEANS = """\
def update(sibs, node, queue):
    nodes = [node, *queue]
    mean = lambda vectors, feature: fmean(vector.get(feature, 0) for vector in vectors)
    return {f: mean(sibs, f) - mean(nodes, f) for vector in sibs + nodes for f in vector}"""


@pytest.mark.parametrize("version", [1, 2])
def test_an_answer_keeps_an_import_that_its_lesson_has_dropped(tmp_path, version):
    """The first edition of lesson 04 imported fmean."""
    name = "04-laso.ipynb"
    if version == 1:
        answers = [{"notebook": name, "exercise": "04-update", "source": MEANS, "added": []}]
        file = {"answers": answers}
    else:
        old = read(STORED / "478cce7/solved" / name)
        cells_of(old, "answer")["04-update"].source = MEANS
        file = {"notebooks": {name: old}}
    file = json.dumps({"format": "l2s-lab answers", "version": version, **file}).encode()
    shutil.copy(LESSONS / name, tmp_path)
    restore(tmp_path, file)
    assert restore(tmp_path, file)[0] == []

    cells, names = read(tmp_path / name).cells, {}
    for cell in cells[: [cell.id for cell in cells].index("check-04-update")]:
        if cell.cell_type == "code" and ("import " in cell.source or cell.source == MEANS):
            exec(cell.source, names)
    assert examine(find("04-update"), names["update"]).status == SOLVED


def test_a_project_starter_is_saved_and_restored_like_a_lesson(tmp_path):
    name = min(LESSONS.glob("project-*.ipynb")).name
    for folder in "old", "new":
        lay_out(tmp_path / folder)
    notebook = read(tmp_path / "old" / name)
    next(c for c in notebook.cells if c.cell_type == "code").source += "\nmine = 1"
    notebook.metadata = {}  # so it must be recognised by its text
    nbformat.write(notebook, tmp_path / "old" / name)
    assert restore(tmp_path / "new", saved(tmp_path / "old"))[0] == [name]
    assert contents(read(tmp_path / "new" / name)) == contents(notebook)


def test_a_version_1_file_of_the_course_restores_whole(tmp_path):
    lay_out(tmp_path)
    restore(tmp_path, (STORED / "478cce7/answers.json").read_bytes())
    text = str(state(tmp_path))
    assert [text.count(mine) for mine in ("# my answer", "my_helper", "My sketch")] == [2, 1, 1]


def test_the_lessons_as_handed_out_hold_no_work():
    assert [path.name for path in LESSONS.glob("*.ipynb") if holds_work(read(path))] == []


# Files.


def fail_write(monkeypatch, number):
    """Fill the disk during this write, counted from 0."""
    left = iter(range(number))

    def fsync(_):
        if next(left, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)


def test_a_full_disk_leaves_no_half_written_answers_file(tmp_path, monkeypatch, capsys):
    folder = lesson(tmp_path / "mine/01-a.ipynb", double=DOUBLE).parent
    (folder / "toy_course.py").unlink()
    with monkeypatch.context() as patch:
        fail_write(patch, 0)
        assert main(["save", str(tmp_path / "a.json"), str(folder)]) == 2
    assert "a.json" in capsys.readouterr().err and list(tmp_path.iterdir()) == [folder]
    assert main(["save", str(tmp_path / "a.json"), str(folder)]) == 0


@pytest.mark.parametrize("writes", range(5))
def test_an_upgrade_cut_short_at_any_write_is_finished_by_the_next(tmp_path, monkeypatch, writes):
    first = course(tmp_path / "first", {"01-a.ipynb": ["qa"], "02-b.ipynb": ["qb"]})
    second = course(tmp_path / "second", {"01-a.ipynb": ["qb"], "02-b.ipynb": ["qa"]})
    lay_out(mine := tmp_path / "mine", first)
    for name, exercise in ("01-a.ipynb", "answer-qa"), ("02-b.ipynb", "answer-qb"):
        edit(mine / name, exercise, lambda cell: [{**cell, "source": f"# my {cell.id}"}])
    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        fail_write(patch, writes)
        lay_out(mine, second)
    lay_out(mine, second)
    texts = [[text for _, text, _ in cells] for cells in state(mine).values()]
    assert texts == [["# my answer-qb", 'check("qb", qb)'], ["# my answer-qa", 'check("qa", qa)']]
    assert lay_out(mine, second) == []


def test_a_renamed_lesson_is_upgraded_where_it_is(tmp_path):
    lay_out(mine := tmp_path / "mine", first := course(tmp_path / "1", {"01-a.ipynb": ["qa"]}))
    (mine / "week 1").mkdir()
    moved = (mine / "01-a.ipynb").rename(mine / "week 1/search.ipynb")
    edit(moved, "answer-qa", lambda cell: [{**cell, "source": "# mine"}])
    before = moved.read_bytes()
    lay_out(mine, first)
    lay_out(mine, course(tmp_path / "2", {"01-a.ipynb": ["cnew", "qa"]}))
    assert source(moved, "answer-qa") == "# mine" and source(moved, "cell-cnew")
    assert before in files(mine / EARLIER).values()


def test_restoring_keeps_a_link_and_a_files_permissions(tmp_path):
    old = lesson(tmp_path / "old/01-a.ipynb", double=DOUBLE)
    real = lesson(tmp_path / "elsewhere/01-a.ipynb", "double")
    real.chmod(0o640)
    (tmp_path / "new").mkdir()
    (link := tmp_path / "new/01-a.ipynb").symlink_to(real)
    restore(link.parent, saved(old.parent))
    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o640
    assert source(real, "answer-double") == DOUBLE


def test_save_fails_if_it_leaves_out_any_file_but_an_earlier_answers_file(tmp_path, capsys):
    lesson(tmp_path / "01-a.ipynb", double=DOUBLE)
    (tmp_path / "corpus.json").write_bytes(b"[]")
    assert main(["save", str(tmp_path / "a.json"), str(tmp_path)]) == 1
    assert "NOT SAVED: corpus.json, toy_course.py. " in capsys.readouterr().err
    assert "01-a.ipynb" in json.loads((tmp_path / "a.json").read_bytes())["notebooks"]
    for name in "corpus.json", "toy_course.py":
        (tmp_path / name).unlink()
    assert main(["save", str(tmp_path / "b.json"), str(tmp_path)]) == 0


def test_the_lesson_last_used_is_the_same_after_an_upgrade(tmp_path):
    names = ["01-a.ipynb", "02-b.ipynb", "03-c.ipynb"]
    lay_out(mine := tmp_path / "mine", course(tmp_path / "1", dict.fromkeys(names, ["ca"])))
    assert last_used(mine) is None
    for when, name in enumerate([names[1], names[0]]):
        edit(mine / name, "cell-ca", lambda cell: [cell, new_code_cell("mine")])
        os.utime(mine / name, (when, when))
    assert last_used(mine) == names[0]
    lay_out(mine, course(tmp_path / "2", dict.fromkeys(names, ["ca", "cb"])))
    assert last_used(mine) == names[0]


def test_mending_the_imports_of_an_older_notebook_does_not_make_it_the_last_used(tmp_path):
    lay_out(mine := tmp_path / "mine", course(tmp_path / "1", {"01-a.ipynb": ["ca"]}))
    edit(mine / "01-a.ipynb", "cell-ca", lambda cell: [cell, new_code_cell("mine")])
    old_import = new_code_cell("from l2s_lab.tasks.toys import Tree")
    nbformat.write(new_notebook(cells=[old_import]), mine / "own.ipynb")
    os.utime(mine / "own.ipynb", (1, 1))
    report = lay_out(mine, course(tmp_path / "2", {"01-a.ipynb": ["ca", "cb"]}))
    assert "own.ipynb has its imports brought up to date." in report
    assert last_used(mine) == "01-a.ipynb"


def test_a_notebook_that_only_receives_work_in_an_upgrade_is_copied_first_too(tmp_path):
    lay_out(mine := tmp_path / "mine", course(tmp_path / "1", {"01-a.ipynb": ["qa", "ca"]}))
    edit(mine / "01-a.ipynb", "answer-qa", lambda cell: [{**cell, "source": "# mine"}])
    nbformat.write(new_notebook(cells=[new_code_cell("older = 1")]), mine / SPARE)
    before = files(mine)
    lay_out(mine, course(tmp_path / "2", {"01-a.ipynb": ["ca"]}))
    assert source(mine / SPARE, "answer-qa") == "# mine"
    assert set(files(mine / EARLIER).values()) == set(before.values())


def test_a_cell_that_was_handed_out_empty_is_not_reported_as_deleted(tmp_path):
    for folder, last in ("old", "a = 1"), ("new", "a = 2"):
        cells = [new_code_cell("", id="cell-0"), new_code_cell(last, id="cell-1")]
        (tmp_path / folder).mkdir()
        nbformat.write(mark_blanks(new_notebook(cells=cells)), tmp_path / folder / "a.ipynb")
    edit(tmp_path / "old/a.ipynb", "cell-1", lambda cell: [cell, new_code_cell("mine")])
    _, report = restore(tmp_path / "new", saved(tmp_path / "old"))
    assert report == ["Added and edited cells restored in: a.ipynb."]


def test_the_panel_saves_the_whole_folder_from_a_lesson_in_a_subfolder(tmp_path):
    stray, moved, *rest = (path.name for path in sorted(LESSONS.glob("0*.ipynb")))
    week = tmp_path / "mine/week 1"
    week.mkdir(parents=True)
    for path in tmp_path / stray, week / moved, *(week.parent / name for name in rest):
        path.touch()
    assert course_folder(week) == course_folder(week.parent) == week.parent


def test_a_blank_exercise_with_a_cell_after_it_is_not_called_restored(tmp_path):
    _, report = carried(tmp_path, lambda cells: cells.insert(5, new_code_cell("x")), "qd")
    assert "qd" not in str(report)
