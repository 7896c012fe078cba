"""The `l2s-lab` command: build, start, save, restore and fetch."""

import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import nbformat
import psutil
import pytest
from nbformat.v4 import new_code_cell
from toy_course import edit, files, lesson, source
from websocket import create_connection

from l2s_lab.course.cli import main
from l2s_lab.course.notebooks import LESSONS, mark_blanks
from l2s_lab.course.saved.folders import EARLIER
from l2s_lab.course.saved.layout import lay_out
from l2s_lab.course.saved.merge import SPARE
from l2s_lab.data import downloads

DOUBLE = "def double(x):\n    return x + x  # Δ"
OWN = '''
from l2s_lab.exercises import Exercise

@Exercise("own", "Own", hints=[], oracle=lambda: 1).solution
def one():
    """{}"""
    return 1
'''


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def answer(path, exercise, text):
    edit(path, f"answer-{exercise}", lambda cell: [{**cell, "source": text}])


@pytest.mark.parametrize("exercises", ["mine.py", "mine"])
@pytest.mark.slow
def test_build_takes_an_authors_exercises_and_rebuilds_a_blank_notebook(exercises):
    Path("notebooks/source").mkdir(parents=True)
    Path("notebooks/source/01-a.py").write_text('# %% exercise="own"\n', encoding="utf-8")
    for task in "First wording.", "A second wording.":
        Path("mine.py").write_text(OWN.format(task), encoding="utf-8")
        command = [sys.executable, "-m", "l2s_lab.course", "build", "--exercises", exercises]
        subprocess.run(command, check=True)
        assert task in source("notebooks/01-a.ipynb", "answer-own")
    assert source("notebooks/01-a.ipynb", "answer-own").endswith("raise NotImplementedError")


@pytest.mark.parametrize("work", ["answer", "added cell", "damage"])
def test_build_leaves_work_alone_and_builds_the_rest(work, capsys):
    for name in "a.py", "b.py":
        Path(name).write_text('# %% exercise="double"\n', encoding="utf-8")
    assert main(["build", "a.py"]) == 0
    path = Path("notebooks/a.ipynb")
    if work == "answer":
        answer(path, "double", "import math\n" + source(path, "answer-double"))
    elif work == "added cell":
        edit(path, "answer-double", lambda cell: [new_code_cell("x = 1"), cell])
    else:
        path.write_bytes(path.read_bytes()[:-9])
    before = path.read_bytes()
    assert main(["build", "a.py", "b.py"]) == 2
    assert path.read_bytes() == before and Path("notebooks/b.ipynb").exists()
    assert "a.ipynb" in capsys.readouterr().err


def test_start_lays_out_every_lesson_and_then_touches_nothing(tmp_path):
    assert main(["start", "--no-lab"]) == 0
    names = sorted(path.name for path in Path("my-lessons").glob("[!.]*"))
    assert names == sorted(path.name for path in LESSONS.glob("*.ipynb"))
    edit(Path("my-lessons", names[0]), "cell-0", lambda cell: [cell, new_code_cell("mine")])
    before = files(tmp_path)
    assert main(["start", "--no-lab"]) == 0
    assert files(tmp_path) == before


@pytest.mark.slow
def test_a_terminal_in_the_jupyterlab_that_start_opens_finds_the_command(tmp_path):
    env = os.environ | {"PATH": os.defpath, "SHELL": "/bin/bash", "HOME": str(tmp_path)}
    env |= {"JUPYTER_RUNTIME_DIR": str(tmp_path)}
    command = [sys.executable, "-m", "l2s_lab.course", "start", "--no-browser", "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, env=env, **pipes) as server:
        try:
            assert any("To access the server" in line for line in server.stdout)
            info = json.loads(next(tmp_path.glob("jpserver-*.json")).read_bytes())
            url, token = info["url"], f"?token={info['token']}"
            while not psutil.Process(server.pid).net_connections():  # it listens a moment later
                time.sleep(0.1)
            build_opener(ProxyHandler({})).open(f"{url}api/terminals{token}", b"{}")
            address = f"ws{url.removeprefix('http')}terminals/websocket/1{token}"
            terminal = create_connection(address, timeout=60, http_no_proxy=["*"])
            terminal.send(json.dumps(["stdin", "l2s-lab --help; echo status=$?\r"]))
            said = ""
            while not (status := re.search(r"status=(\d+)", said)):
                said += str(json.loads(terminal.recv())[1])
            assert status[1] == "0", said
        finally:
            server.terminate()


def test_help_imports_nothing_heavy():
    code = "import sys, l2s_lab.course.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "nbformat", "IPython", "matplotlib"} & set(loaded)


def test_start_inside_the_lessons_folder_makes_no_second_one(monkeypatch):
    lesson(Path("my-lessons/renamed.ipynb"), "double")
    monkeypatch.chdir("my-lessons")
    assert main(["start", "--no-lab"]) == 0
    assert Path("00-start-here.ipynb").exists() and not Path("my-lessons").exists()


def test_an_upgrade_brings_corrections_and_carries_the_answers_over():
    lesson(Path("v1/01-a.ipynb"), "double", "negate")
    lesson(Path("v1/02-b.ipynb"), "square")
    lay_out(Path("mine"), Path("v1"))
    answer(Path("mine/01-a.ipynb"), "double", DOUBLE)
    answer(Path("mine/02-b.ipynb"), "square", "def square(x): return x * x")
    Path("mine/01-a-Copy1.ipynb").write_bytes(Path("mine/01-a.ipynb").read_bytes())
    before = files(Path("mine"))

    reworded = lesson(Path("v2/01-a.ipynb"), negate="def negate(x):\n    'Reworded.'")
    nbformat.write(mark_blanks(nbformat.read(reworded, 4)), reworded)
    lesson(Path("v2/03-c.ipynb"), "double")
    lay_out(Path("mine"), Path("v2"))

    assert "Reworded." in source("mine/01-a.ipynb", "answer-negate")
    assert source("mine/03-c.ipynb", "answer-double") == DOUBLE
    assert "x * x" in source(Path("mine", SPARE), "answer-square")
    assert not Path("mine/02-b.ipynb").exists()
    assert len(files(Path("mine", EARLIER))) == 2
    assert set(before.values()) <= set(files(Path("mine")).values())
    assert lay_out(Path("mine"), Path("v2")) == []


def test_a_lesson_corrected_in_the_notebook_itself_is_updated_too():
    installed = lesson(Path("v1/01-a.ipynb"), "double")
    lay_out(Path("mine"), Path("v1"))
    answer(Path("mine/01-a.ipynb"), "double", DOUBLE)
    edit(installed, "cell-1", lambda cell: [{**cell, "source": "Corrected."}])
    lay_out(Path("mine"), Path("v1"))
    texts = [source("mine/01-a.ipynb", id) for id in ("cell-1", "answer-double")]
    assert texts == ["Corrected.", DOUBLE]


def test_start_never_replaces_a_file_that_it_did_not_write_or_cannot_read():
    lesson(Path("v1/01-a.ipynb"), "double")
    lesson(Path("v1/02-b.ipynb"), "square")
    lesson(Path("mine/01-a.ipynb"), "negate")
    Path("mine/02-b.ipynb").write_bytes(b"{")
    before = files(Path("mine"))
    damaged, other = lay_out(Path("mine"), Path("v1"))
    assert "02-b.ipynb is damaged" in damaged and "01-a.ipynb does not look like" in other
    assert files(Path("mine")) == before


def test_save_and_restore():
    lesson(Path("my-lessons/01-a.ipynb"), double=DOUBLE)
    new = lesson(Path("new/01-a.ipynb"), "double")
    Path("my-lessons/toy_course.py").unlink()
    Path("taken.json").write_bytes(b"older answers")
    assert main(["save", "taken.json"]) == 2
    assert Path("taken.json").read_bytes() == b"older answers"
    assert main(["save", "a.json"]) == main(["restore", "a.json", "new"]) == 0
    assert source(new, "answer-double") == DOUBLE


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("build", "no notebooks/source"),
        ("build none.py", "none.py"),
        ("build a.ipynb", "a .py file"),
        ("build a.py --exercises none", "Cannot import"),
        ("check", "l2s-lab start"),
        ("check none.ipynb", "none.ipynb"),
        ("check --timeout 0", "above 0"),
        ("save a.json none", "no folder none"),
        ("restore none.json", "none.json"),
    ],
)
def test_bad_input_gets_one_line(command, said, capsys, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    assert main(command.split()) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert said in line


def test_fetch_tries_every_corpus_and_says_which_it_lacks(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("L2S_LAB_OFFLINE", "1")
    monkeypatch.delenv("L2S_LAB_DATA", raising=False)
    monkeypatch.setattr(downloads, "_cache", lambda: tmp_path)
    assert main(["fetch"]) == 1
    assert len(capsys.readouterr().err.splitlines()) == len(downloads.SOURCES)
