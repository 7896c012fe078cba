"""If Jupyter opens a notebook, we save, restore, upgrade and check it. If not, we say so."""

import json
import os
import sys
from pathlib import Path
from random import Random

import nbformat
import pytest
from departures import DEPARTURES, depart
from hypothesis import example, given
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output
from toy_course import edit, lesson

from l2s_lab.course.cli import main
from l2s_lab.course.lenient import sound
from l2s_lab.course.notebooks import cells_of, read
from l2s_lab.course.saved.answers import restore, save
from l2s_lab.course.saved.layout import lay_out

DOUBLE = "def double(x):\n    return x + x"
PICTURE = {"image.png": {"image/png": "iVBORw0KGgo="}}


@pytest.fixture(autouse=True)
def _quick_disk(monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: None)


def answered(root):
    """A laid-out lesson with an answer and a note."""
    lay_out(root / "mine", lesson(root / "v1/01-a.ipynb", "double").parent)
    note = new_markdown_cell("My note.", attachments=PICTURE)
    edit(root / "mine/01-a.ipynb", "answer-double", lambda c: [note, {**c, "source": DOUBLE}])
    return root / "mine/01-a.ipynb"


def is_valid(notebook):
    return not list(nbformat.validator.iter_validate(notebook))


@given(st.lists(st.sampled_from(list(DEPARTURES)), unique=True))
@example(list(DEPARTURES))
def test_work_survives_any_harmless_departures(tmp_path_factory, names):
    root = tmp_path_factory.mktemp("departures")
    mine = depart(answered(root), names)
    assert is_valid(read(mine))
    saved = save(mine.parent)
    assert saved.left_out == [] and "Answers: 1." in saved.report[0]

    newer = lesson(root / "v2/01-a.ipynb", "square", "double").parent
    lay_out(root / "new", newer)
    restore(root / "new", saved.text.encode())
    lay_out(mine.parent, newer)
    for path in mine, root / "new/01-a.ipynb":
        notebook = nbformat.read(path, 4)
        answers = cells_of(notebook, "answer")
        assert is_valid(notebook) and list(answers) == ["square", "double"]
        assert answers["double"].source == DOUBLE
        assert [c.attachments for c in notebook.cells if c.source == "My note."] == [PICTURE]


def places(value):
    """Each (holder, key) in some JSON."""
    for key in list(value) if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def test_whatever_field_is_missing_or_of_another_type_the_text_is_kept(tmp_path):
    path = answered(tmp_path)
    outputs = [new_output("stream", text="1"), new_output("execute_result", {"text/plain": "1"})]
    edit(path, "cell-0", lambda cell: [{**cell, "outputs": outputs}])
    rng, text = Random(0), json.dumps(read(path))
    for _ in range(400):
        data = json.loads(text)
        holder, key = rng.choice(list(places(data)))
        if key in ("cells", "source") or holder is data["cells"]:
            continue
        holder[key] = rng.choice([None, -1, "", "a b", [], [1], {}, {"a": None}, True])
        if rng.random() < 0.3:
            del holder[key]
        notebook = sound(data)
        assert is_valid(notebook), (key, holder)
        assert [c.source for c in notebook.cells] == [c.source for c in read(path).cells]


def test_a_notebook_of_format_3_is_read():
    cell = {"cell_type": "code", "input": "x = 1", "outputs": [], "language": "python"}
    old = {"nbformat": 3, "nbformat_minor": 0, "metadata": {}}
    assert sound(old | {"worksheets": [{"cells": [cell]}]}).cells[0].source == "x = 1"


@pytest.mark.slow
def test_check_runs_a_notebook_with_every_departure(tmp_path, capsys):
    assert main(["check", str(depart(lesson(tmp_path / "01-a.ipynb", double=DOUBLE)))]) == 0
    assert "1 of 1 solved" in capsys.readouterr().out


def saved_names(folder):
    return list(json.loads(save(folder).text)["notebooks"])


def test_linked_folders_are_saved_once_and_a_loop_ends(tmp_path):
    mine = lesson(tmp_path / "mine/real/01-a.ipynb", double=DOUBLE).parents[1]
    far = lesson(tmp_path / "far/02-b.IPYNB", double=DOUBLE).parent
    for link, target in ("drive", far), ("same", far), ("alias", mine / "real"), ("up", tmp_path):
        (mine / link).symlink_to(target)
    (mine / "shown").symlink_to(lesson(mine / ".store/03-c.ipynb", double=DOUBLE).parent)
    (far / "back").symlink_to(mine)
    assert saved_names(mine) == ["drive/02-b.IPYNB", "real/01-a.ipynb", "shown/03-c.ipynb"]


def test_an_environment_in_the_lessons_folder_hides_no_work(tmp_path):
    for name in "01-a.ipynb", "lib/site-packages/01-a.ipynb", "week 1/01-a.ipynb":
        lesson(tmp_path / name, double=DOUBLE)
    (tmp_path / "pyvenv.cfg").touch()
    assert saved_names(tmp_path) == ["01-a.ipynb", "week 1/01-a.ipynb"]


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems refuse such a name.")
def test_a_name_that_is_not_utf8_is_saved_and_restored(tmp_path):
    name = os.fsdecode(b"caf\xe9.ipynb")
    (tmp_path / "old").mkdir()
    nbformat.write(nbformat.v4.new_notebook(cells=[new_code_cell("x")]), tmp_path / "old" / name)
    text = save(tmp_path / "old").text
    for file in text, text.replace("%E9", "\\udce9"):  # as 5cd45d9 wrote it
        (new := tmp_path / str(len(file))).mkdir()
        restore(new, file.encode())
        assert read(new / "caf%E9.ipynb").cells[0].source == "x"


@pytest.mark.parametrize("damage", ["cut short", "dead link", "closed folder"])
def test_save_fails_if_it_leaves_a_notebook_out_and_still_saves_the_rest(
    tmp_path, damage, capsys, monkeypatch
):
    mine = lesson(tmp_path / "mine/01-a.ipynb", double=DOUBLE).parent
    other = lesson(mine / "week/02-b.ipynb", double=DOUBLE)
    for module in list(mine.rglob("*.py")):
        module.unlink()
    if damage == "cut short":
        other.write_bytes(other.read_bytes()[:-9])
    elif damage == "dead link":
        other.unlink()
        other.symlink_to(tmp_path / "nowhere")
    else:  # permissions would not stop root

        def scandir(path, usual=os.scandir):
            if Path(path) == other.parent:
                raise PermissionError(13, "Permission denied", path)
            return usual(path)

        monkeypatch.setattr(os, "scandir", scandir)
    assert main(["save", str(tmp_path / "a.json"), str(mine)]) == 1
    assert "NOT SAVED: week" in capsys.readouterr().err
    assert list(json.loads((tmp_path / "a.json").read_bytes())["notebooks"]) == ["01-a.ipynb"]
