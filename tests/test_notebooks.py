"""The lessons, run as nbval runs them."""

import json
import os
import re
import subprocess
import sys
from xml.etree import ElementTree

import lesson_outputs
import lesson_pages
import nbformat
import pytest
from conftest import ROOT
from nbclient.exceptions import CellExecutionError
from nbformat.v4 import new_code_cell

from l2s_lab.course.building.build import COMING_BACK, build
from l2s_lab.course.notebooks import mark_blanks

SOURCES = sorted((ROOT / "notebooks" / "source").glob("*.py"))
lessons = pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.stem)
# `make test` runs the lessons of the lecture, 00 to 07.
RUNS = [pytest.param(s, id=s.stem, marks=[pytest.mark.slow] * (s.stem > "08")) for s in SOURCES]
WATCH = (ROOT / "tests" / "reopening.py").read_text(encoding="utf-8")
QUICK = "%xmode Plain\nimport quick_start\n"  # Each blank's full traceback is slow to colour.


def failing_cells(notebook, folder):
    """The ids of the cells that fail under nbval, each with its message."""
    nbformat.write(notebook, folder / "lesson.ipynb")
    command = [sys.executable, "-m", "pytest", "--nbval-lax", "--nbval-current-env"]
    command += ["--nbval-cell-timeout=600", "--junitxml=report.xml", "lesson.ipynb"]
    command += ["--disable-plugin-autoload", "--assert=plain", "-p", "nbval_outputs"]
    paths = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), str(ROOT / "tests")]))
    env = os.environ | {"L2S_LAB_STATIC": "1", "PYTHONPATH": paths}
    for _ in range(2):  # a starting kernel dies if another worker takes one of its ports
        subprocess.run(command, cwd=folder, env=env, capture_output=True, check=False)
        results = list(ElementTree.parse(folder / "report.xml").iter("testcase"))
        if "Kernel died before replying to kernel_info" not in "".join(results[0].itertext()):
            break
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    return {
        cell.id: cell.source + "\n" + "".join(result.itertext())[-1500:]
        for cell, result in zip(code, results, strict=True)
        if len(result)
    }


def outputs_of(notebook, folder):
    """What each cell showed in that run. nbval misses the message that clears a progress bar."""

    def is_bar(output):
        return re.search(r"it/s\]|s/it\]", output.get("data", {}).get("text/plain", ""))

    found = json.loads((folder / "outputs.json").read_text(encoding="utf-8"))
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    return {
        cell.id.removeprefix("solved-"): [output for output in outputs if not is_bar(output)]
        for cell, outputs in zip(code, found, strict=True)
        if "exercise" not in cell.metadata  # the blank ones
    }


@pytest.mark.parametrize("source", RUNS)
def test_only_blank_answers_fail_and_every_claim_holds(source, tmp_path):
    """Each exercise runs solved and then blank, which spares training every model twice."""
    notebook, solved = build(source, claims=True), build(source, solved=True).cells
    tags = {cell.id: cell.metadata.get("tags", ()) for cell in notebook.cells}
    missing, cells = lesson_outputs.missing(source), [new_code_cell(QUICK + WATCH)]
    for cell in notebook.cells:
        if "answer" in tags[cell.id]:
            pair = [c for c in solved if c.metadata.get("exercise") == cell.metadata.exercise]
            cells += [new_code_cell(c.source, id=f"solved-{c.id}") for c in pair]
        if "claim" not in tags[cell.id]:
            cells.append(cell)
        elif missing.keys().isdisjoint(tags[cell.id]):
            cells.append(lesson_outputs.claim(cell))
    notebook.cells = [*cells, new_code_cell("assert not _spoilt(), _spoilt()")]
    failures = failing_cells(notebook, tmp_path)
    for check in (name for name in tags if "check" in tags[name]):
        assert f"{check.removeprefix('check-')}: not attempted" in failures.pop(check)
    assert not failures, "\n\n".join(failures.values())
    outputs = outputs_of(notebook, tmp_path)
    assert "The demonstration could not finish" not in json.dumps(outputs)
    if missing:
        pytest.skip(f"The lesson runs, but claims with these tags are unchecked: {missing}")
    lesson_outputs.keep(source, outputs)


@pytest.mark.slow
def test_the_site_shows_only_outputs_whose_claims_held(tmp_path, monkeypatch):
    monkeypatch.setattr(lesson_outputs, "CACHE", tmp_path / "cache")
    monkeypatch.setattr(lesson_outputs, "has_extra", lambda: False)
    source = tmp_path / "99-sums.py"

    def page(claim, tags='"claim"'):
        text = f"# %% [markdown]\n# # Sums\n\n# %%\n(n := 1 + 1)\n\n# %% tags=[{tags}]\n{claim}\n"
        source.write_text(text, encoding="utf-8")
        return lesson_pages.page(source).cells

    assert page("assert n == 2")[-1].outputs[0].data["text/plain"] == "2"
    with pytest.raises(CellExecutionError, match="AssertionError"):
        page("assert n == 3")
    unchecked = page("assert n == 2", tags='"claim", "lm"')
    assert not unchecked[-1].outputs and "was not run" in unchecked[0].source


@pytest.mark.slow
def test_outputs_that_would_spoil_a_reopened_lesson_are_noticed(tmp_path):
    sources = [
        "import time\nfrom l2s_lab.learning.progress import progress\n"
        "for _ in progress(range(3), 'Training'):\n    time.sleep(0.6)",
        "import ipywidgets\nipywidgets.IntSlider()",
        "from tqdm import tqdm\nlist(tqdm(range(3), leave=False))",
    ]
    cells = [new_code_cell(WATCH)]
    for count, source in enumerate(sources):
        cells += [new_code_cell(source), new_code_cell(f"assert len(_spoilt()) == {count}")]
    assert failing_cells(nbformat.v4.new_notebook(cells=cells), tmp_path) == {}


@lessons
def test_committed_notebook_matches_its_source(source):
    committed = nbformat.read(source.parents[1] / f"{source.stem}.ipynb", as_version=4)
    assert committed == mark_blanks(build(source)), "run: make notebooks"


@lessons
def test_lesson_has_its_parts_and_its_links_lead_somewhere(source):
    cells = build(source).cells
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    assert COMING_BACK in cells[0].source
    assert "## Summary" in prose and "**Sources.**" in prose
    assert cells[-1].source == "from l2s_lab.course import answers_panel\n\nanswers_panel()"
    assert set(re.findall(r"\]\((\S+)\.ipynb\)", prose)) <= {path.stem for path in SOURCES}
