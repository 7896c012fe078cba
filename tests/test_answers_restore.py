"""Saving answers to one file and restoring them."""

import json
import shutil
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from toy_course import edit, files, lesson, source

from l2s_lab.course.saved.answers import restore, save
from l2s_lab.course.saved.answers_file import MAX_BYTES
from l2s_lab.course.saved.merge import SPARE

STORED = Path(__file__).with_name("stored")  # written by the first edition: never change them
VERSION_1 = (STORED / "answers-version-1.json").read_bytes()
DOUBLE, SQUARE = "def double(x):\n    return x + x  # Δ", "def square(x):\n    return x * x"


def saved(folder):
    return save(folder)[0].encode()


def cells(path):
    return [(cell.cell_type, cell.source) for cell in nbformat.read(path, 4).cells]


def test_a_version_1_file_restores_the_notebook_that_it_came_from(tmp_path):
    path = lesson(tmp_path / "01-one.ipynb", "double", "negate")
    restore(tmp_path, VERSION_1)
    assert cells(path)[1:-1] == cells(STORED / "answered.ipynb")[1:-1]


def test_a_first_edition_notebook_gives_up_its_answers(tmp_path):
    (tmp_path / "old").mkdir()
    shutil.copy(STORED / "answered.ipynb", tmp_path / "old/01-one.ipynb")
    new = lesson(tmp_path / "new/01-one.ipynb", "double", "negate")
    restore(new.parent, saved(tmp_path / "old"))
    assert cells(new) == cells(STORED / "answered.ipynb")


@pytest.mark.parametrize("near", ["answer-double", "check-double", "answer-square", "cell-last"])
def test_added_cells_return_to_their_places_once(tmp_path, near):
    old = lesson(tmp_path / "old/01-a.ipynb", "square", double=DOUBLE)
    new = lesson(tmp_path / "new/01-a.ipynb", "square", "double")
    above = [] if near == "cell-last" else [new_code_cell("a = 1"), new_code_cell("b = a")]
    edit(old, near, lambda cell: [*above, cell, new_markdown_cell("A note."), new_code_cell("c")])
    assert restore(new.parent, saved(old.parent))[0] == ["01-a.ipynb"]
    assert cells(new) == cells(old)
    assert restore(new.parent, saved(old.parent))[0] == []


def test_code_typed_above_the_placeholder_is_an_answer(tmp_path):
    path = lesson(tmp_path / "01-a.ipynb", "double")
    typed = source(path, "answer-double").replace("    # Your", "    return x + x\n    # Your")
    lesson(path, double=typed)
    assert save(tmp_path)[1][0] == "Saved 01-a.ipynb. Answers: 1. Other cells added or edited: 0."


def test_a_pasted_copy_of_an_answer_cell_is_kept_as_an_added_cell(tmp_path):
    old = lesson(tmp_path / "old/01-a.ipynb", double=DOUBLE)
    new = lesson(tmp_path / "new/01-a.ipynb", "double")
    edit(old, "answer-double", lambda c: [new_code_cell("# draft", metadata=c.metadata), c])
    restore(new.parent, saved(old.parent))
    assert cells(new) == cells(old) and source(new, "answer-double") == DOUBLE


def test_a_differing_answer_is_kept_beside_the_present_one_and_does_not_run(tmp_path):
    old = lesson(tmp_path / "old/01-a.ipynb", double=DOUBLE)
    edit(old, "answer-double", lambda cell: [new_code_cell("helper = 1"), cell])
    new = lesson(tmp_path / "new/01-a.ipynb", double="helper = 0\ndef double(x): return helper")
    code = [text for kind, text in cells(new) if kind == "code"]
    _, report = restore(new.parent, saved(old.parent))
    assert report == [
        "Different from the answer here, so kept in a cell below it: double.",
        "Could not be merged, so kept nearby in a cell that does not run: "
        "“helper = 1” in 01-a.ipynb.",
    ]
    assert [text for kind, text in cells(new) if kind == "code"] == code
    kept = [text.split("\n", 1)[1] for kind, text in cells(new) if kind == "raw"]
    assert kept == ["helper = 1", DOUBLE]
    assert restore(new.parent, saved(old.parent))[0] == []

    third = lesson(tmp_path / "third/01-a.ipynb", "double")
    restore(third.parent, saved(new.parent))
    assert cells(third) == cells(new)


def test_answers_in_a_notebook_and_in_its_copy_both_survive(tmp_path):
    old = lesson(tmp_path / "old/01-a.ipynb", double="def double(x): return 0")
    old.rename(old.with_stem("01-a-Copy1"))
    lesson(old, double=DOUBLE)
    new = lesson(tmp_path / "new/01-a.ipynb", "double")
    restore(new.parent, saved(tmp_path / "old"))
    assert source(new, "answer-double") == DOUBLE
    assert source(new.with_stem("01-a-Copy1"), "answer-double") == "def double(x): return 0"


def test_exercises_that_moved_arrived_or_left_in_a_newer_edition(tmp_path):
    old = lesson(tmp_path / "old/01-a.ipynb", double=DOUBLE, square=SQUARE)
    new = lesson(tmp_path / "new/07-b.ipynb", "negate", "double")
    _, report = restore(new.parent, saved(old.parent))
    assert report == [
        "Restored: double.",
        "Now in another lesson: double (07-b.ipynb).",
        f"In no lesson here, so kept in {SPARE}: square.",
    ]
    assert source(new, "answer-double") == DOUBLE
    assert source(new, "answer-negate").endswith("raise NotImplementedError")

    again = lesson(tmp_path / "again/01-a.ipynb", "double", "square")
    restore(again.parent, saved(new.parent))
    assert cells(again) == cells(old)


def test_a_damaged_notebook_is_named_and_left_alone_and_its_answers_are_kept(tmp_path):
    old = lesson(tmp_path / "old/01-a.ipynb", double=DOUBLE)
    new = lesson(tmp_path / "new/01-a.ipynb", "double")
    new.write_bytes(b'{"cells": [')
    assert "01-a.ipynb is damaged" in restore(new.parent, saved(old.parent))[1][0]
    assert new.read_bytes() == b'{"cells": ['
    assert cells(new.with_stem("01-a-restored")) == cells(old)
    assert restore(new.parent, saved(old.parent))[0] == []
    assert "01-a.ipynb is damaged" in save(new.parent).left_out[0]

    (new.parent / SPARE).write_bytes(b"?")
    with pytest.raises(ValueError, match="Nothing changed"):
        restore(new.parent, VERSION_1)
    assert (new.parent / SPARE).read_bytes() == b"?"


def version_2(name, cells=()):
    notebook = new_notebook() | {"cells": cells or [new_code_cell("x = 1")]}
    content = {"format": "l2s-lab answers", "version": 2, "notebooks": {name: notebook}}
    return json.dumps(content).encode()


def test_a_notebook_of_the_learners_own_is_restored_in_its_subfolder(tmp_path):
    restore(tmp_path, version_2("my notes/é.ipynb"))
    assert cells(tmp_path / "my notes/é.ipynb") == [("code", "x = 1")]


BAD = {
    "empty": (b"", "damaged"),
    "cut short": (VERSION_1[:-30], "damaged"),
    "binary": (b"\x89PNG\xff", "damaged"),
    "a list": (b"[]", "damaged"),
    "deep": (b"[" * 100_000, "damaged"),
    "other JSON": (b'{"a": 1}', "no answers file"),
    "last answer bad": (VERSION_1.replace(b'"square"', b'"../x"'), "damaged"),
    "an unknown place": (VERSION_1.replace(b'"above"', b'"aside"'), "damaged"),
    "no text": (VERSION_1.replace(b'"source": ', b'"source": null, "was": '), "damaged"),
    "newer": (VERSION_1.replace(b'"version": 1', b'"version": 3'), "newer format"),
    "huge": (bytes(MAX_BYTES + 1), "at most 50 MB"),
    "too many cells": (version_2("a.ipynb", [{}] * 10_001), "10,000 cells"),
    "a bad cell": (version_2("a.ipynb", ["x = 1"]), "damaged"),
    "outside the folder": (version_2("../a.ipynb"), "damaged"),
    "hidden": (version_2(".git/a.ipynb"), "damaged"),
    "no notebook's name": (version_2("a.py"), "damaged"),
}


@pytest.mark.parametrize("case", BAD)
def test_a_bad_file_changes_nothing(tmp_path, case):
    lesson(tmp_path / "01-a.ipynb", "double", "square")
    before, (content, said) = files(tmp_path), BAD[case]
    with pytest.raises(ValueError, match=said):
        restore(tmp_path, content)
    assert files(tmp_path) == before


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_notepad_saved_again_restores(tmp_path, encoding):
    path = lesson(tmp_path / "01-a.ipynb", "square")
    restore(tmp_path, VERSION_1.decode().replace("\n", "\r\n").encode(encoding))
    assert source(path, "answer-square") == SQUARE
