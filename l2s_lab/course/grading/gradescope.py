"""Gradescope's autograder: the archive that holds it, and the program that it runs."""

import json
import re
from importlib.metadata import requires, version
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from nbformat import NotebookNode

from l2s_lab.course.grading.assignment import Assignment, Marked
from l2s_lab.course.notebooks import LESSONS
from l2s_lab.course.saved.folders import files_in

SETTINGS = "name", "seed", "timeout", "replaceable"
SCRIPTS = {
    # Gradescope's default image has Python 3.10, so uv supplies a later one.
    "setup.sh": """\
#!/usr/bin/env bash
set -e
cd "$(dirname "$0")"
command -v uv || { apt-get update; apt-get install -y python3-pip; pip3 install uv; }
uv venv --python 3.11 venv
uv pip install --python venv --compile-bytecode -r requirements.txt
""",
    # Gradescope copies this out of source/, and runs it in the folder above.
    "run_autograder": """\
#!/usr/bin/env bash
PYTHONPATH="$PWD/source" exec source/venv/bin/python -m l2s_lab.course.grading.gradescope
""",
}


def write_archive(assignment: Assignment, path: Path) -> None:
    """The archive has this very library, and pins its dependencies as they are installed here."""
    needs = [need for need in requires("l2s-lab") or () if ";" not in need]
    names = [re.split(r"[^\w.-]", need)[0] for need in needs]
    settings = {name: getattr(assignment, name) for name in SETTINGS} | {"solutions": False}
    texts = SCRIPTS | {
        "requirements.txt": "".join(f"{name}=={version(name)}\n" for name in names),
        "settings.json": json.dumps(settings),
    }
    folders = {"assignment": assignment.source, "private": assignment.private}
    folders |= {"l2s_lab": Path(__file__).parents[2], "notebooks": LESSONS}
    path.parent.mkdir(exist_ok=True)
    with ZipFile(path, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name, text in texts.items():
            entry = ZipInfo(name)
            entry.external_attr = (0o100755 if name in SCRIPTS else 0o100644) << 16
            archive.writestr(entry, text)
        for name, folder in folders.items():
            for file in files_in(folder):
                archive.write(folder / file, f"{name}/{file}")


def results(assignment: Assignment, folder: Path) -> dict[str, Any]:
    """What was found shows at once. Verdicts wait, or resubmitting would reveal private cases."""
    tests, said = [], []
    for name, marked in assignment.mark(folder).items():
        if isinstance(marked, Marked):
            said.append(f"Found {name} in {marked.file}.")
            tests += [_test(cell, marked) for cell in marked.notebook.cells if _is_check(cell)]
        else:
            said.append(f"{marked} Hand it in again, with all your other files.")
    return {
        "score": sum(test["score"] for test in tests),
        "output": "\n".join(said),
        "output_format": "text",
        "tests": tests,
    }


def _is_check(cell: NotebookNode) -> bool:
    return cell.metadata.get("nbgrader", {}).get("grade_id", "").startswith("check-")


def _test(cell: NotebookNode, marked: Marked) -> dict[str, Any]:
    name, points = cell.metadata.nbgrader.grade_id, cell.metadata.nbgrader.points
    last = cell.outputs[-1]
    return {
        "name": name.removeprefix("check-"),
        "score": round(marked.shares.get(name, 0) * points, 2),
        "max_score": points,
        "output": last.traceback[0] if last.output_type == "error" else last.data["text/plain"],
        "output_format": "text",
        "visibility": "after_published",
    }


if __name__ == "__main__":
    source = Path("source").resolve()
    settings = json.loads((source / "settings.json").read_bytes())
    assignment = Assignment(source=source / "assignment", private=source / "private", **settings)
    found = results(assignment, Path("submission").resolve())
    Path("results/results.json").write_text(json.dumps(found, indent=1), encoding="utf-8")
