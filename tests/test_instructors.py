"""docs/instructors.md, followed from release to returned marks, and the files of the services."""

import csv
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import chdir
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import nbformat
import pytest
from conftest import ROOT, code_blocks
from departures import depart
from test_authoring import FILES, GREEDY, RIGHT
from test_grading import answered, grades, nbgrader

from l2s_lab.course.cli import main
from l2s_lab.course.grading import collect, project, returning
from l2s_lab.course.grading.autograde import Autograde
from l2s_lab.course.grading.course import Course
from l2s_lab.course.grading.export import marks
from l2s_lab.course.notebooks import LESSONS, cells_of, read
from l2s_lab.course.saved.answers_file import dumps
from l2s_lab.projects import Spelling

PAGE = (ROOT / "docs/instructors.md").read_text(encoding="utf-8")
COMMANDS = re.findall(r"^(?:l2s-lab|nbgrader|cd) .*", PAGE, re.MULTILINE)
LESSON = FILES["change.py"].replace('exercise="coins-fewest"', 'exercise="coins-fewest" points=3')
LESSON += '\n# %% [markdown] question="why" points=2\n# Why does gred fail?\n'
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),HW 1 (8),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,5.00,10.00,(read only)
"One, Student",11,s1,one,A,4.00,,80
"Two, Student",12.0,s2,two,A,3.00,,60
=Three,13,s3,three,A,2.00,EX,40
"""
MOODLE = """\
Identifier,Full name,Status,Grade,Maximum Grade,Last modified (grade),Feedback comments
Participant 21,Student One,Submitted,,50.00,-,
Participant 22,Student Two,No submission,,50.00,-,
"""


def archive(path, files):
    with ZipFile(path, "w") as zipped:
        for name, content in files.items():
            zipped.writestr(name, content)
    return path


def homework(course, code, why="", name="hw1"):
    notebook = read(course / "release" / name / "change.ipynb")
    cells_of(notebook, "answer")["coins-fewest"].source = code
    cells_of(notebook, "written")["why"].source = why
    return notebook


def table(path):
    return list(csv.reader(path.read_text(encoding="utf-8").splitlines()))


@pytest.fixture
def author(tmp_path, monkeypatch):
    """A folder with an instructor's two files."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.chdir(tmp_path)
    Path("coins.py").write_text(FILES["coins.py"], encoding="utf-8")
    Path("change.py").write_text(LESSON, encoding="utf-8")
    return tmp_path


@pytest.mark.slow
def test_the_page_from_release_to_returned_marks(author, capsys):
    course, commands = author / "course", iter(COMMANDS)

    def run(beginning, status=0):
        program, *arguments = shlex.split(command := next(commands))
        assert command.startswith(beginning)
        if program == "cd":
            os.chdir(*arguments)
        elif program == "l2s-lab":
            assert main(arguments) == status, capsys.readouterr()
        else:
            assert (done := nbgrader(course, *arguments)).returncode == status, done.stderr

    def totals():
        with (opened := Course.at(course)).gradebook:
            found = marks(opened, "hw1")
        return [found[student].points.get("total") for student in sorted(found)]

    def give(points):
        with Course.at(course).gradebook as gradebook:
            ids = "written-why", "change", "hw1", "onestudent_11"
            gradebook.find_grade(*ids).manual_score = points
            gradebook.find_comment(*ids).manual_comment = "Well put."
            gradebook.db.commit()

    for beginning in "l2s-lab assign", "l2s-lab assign", "cd", "nbgrader generate_assignment":
        run(beginning)
    untidy = author / "untidy.ipynb"
    nbformat.write(homework(course, RIGHT, "A large coin leaves an awkward rest."), untidy)
    files = {
        "onestudent_LATE_11_901_my work-1.ipynb": depart(untidy).read_bytes(),
        "twostudent_12_902_answers.json": dumps({"change.ipynb": homework(course, GREEDY)}),
    }
    archive(author / "submissions.zip", files)
    (author / "gradebook.csv").write_text(CANVAS, encoding="utf-8-sig")
    run("l2s-lab collect")
    assert totals() == [None, None]
    run("nbgrader autograde")
    assert totals() == [None, 0]
    give(1.5)
    run("l2s-lab return")
    assert table(course / "returned/hw1-marks.csv") == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "HW 1 (8)"],
        ["", "", "", "", "", "Manual Posting"],
        ["    Points Possible", "", "", "", "", "10.00"],
        ["One, Student", "11", "s1", "one", "A", "9"],
        ["Two, Student", "12.0", "s2", "two", "A", "0"],
        ["'=Three", "13", "s3", "three", "A", "EX"],
    ]
    with ZipFile(course / "returned/hw1-feedback.zip") as zipped:
        names = ["onestudent_LATE_11_901_change.ipynb", "twostudent_12_902_change.ipynb"]
        assert zipped.namelist() == names
        one, two = (zipped.read(name).decode() for name in names)
    nbformat.validate(nbformat.reads(one, 4))
    assert "4.5 of 5" in one and "Well put." in one and "You always take the largest coin" in two
    assert "best[amount]" not in one + two
    run("nbgrader generate_feedback")
    run("nbgrader export")
    assert grades(course)["onestudent_11"]["hw1/total"] == "4.5"

    # The correction lowers the points and rewords the question, and the manual mark stays.
    corrected = LESSON.replace("points=3", "points=1").replace("gred", "greed")
    (author / "change.py").write_text(corrected, encoding="utf-8")
    run("l2s-lab assign . hw1")
    assert totals() == [2.5, 0]
    assert "gred" not in (course / "autograded/onestudent_11/hw1/change.ipynb").read_text("utf-8")

    # New work has no marks until it is graded, and a new answer does not inherit the manual mark.
    new = nbformat.writes(homework(course, RIGHT, "Another answer."))
    again = archive(author / "again.zip", {"onestudent_LATE_11_903_change.ipynb": new})
    assert main(["collect", ".", "hw1", str(again)]) == 0
    assert totals() == [None, 0] and main(["return", ".", "hw1", "../gradebook.csv"]) == 1
    assert table(course / "returned/hw1-marks.csv")[3][-1] == ""
    stamp = course / "submitted/onestudent_11/hw1/timestamp.txt"
    stamp.write_text("2027-02-01 17:05:00 UTC", encoding="utf-8")
    log = nbgrader(course, "autograde", "hw1").stderr
    assert "mark of 1.5 is withdrawn" in log and "were up to date: 1." in log
    give(3)
    assert totals() == [None, 0]
    give(2)
    assert totals() == [3, 0]

    run("nbgrader db assignment add")
    with (course / "nbgrader_config.py").open("a", encoding="utf-8") as config:
        config.write(*code_blocks("instructors.md"))
    assert totals() == [0, 0]

    run("l2s-lab assign . hw2")
    run("nbgrader generate_assignment hw2")
    assert not list(commands)
    results = on_gradescope(course / "gradescope/hw2.zip", homework(course, GREEDY, name="hw2"))
    [test] = results["tests"]
    assert (results["score"], test["max_score"], test["visibility"]) == (0, 1, "after_published")
    assert "You always take the largest coin" in test["output"]
    assert "best[amount]" not in json.dumps(results)


def on_gradescope(autograder, notebook, *, set_up=False):
    """Run the archive in Gradescope's layout. Without `set_up`, it borrows this Python."""
    top = autograder.with_suffix("")
    shutil.unpack_archive(autograder, top / "source")
    Path(shutil.copy(top / "source/run_autograder", top)).chmod(0o755)
    env = {k: v for k, v in os.environ.items() if not k.startswith(("PYTEST_", "PYTHONPATH"))}
    if set_up:
        assert shutil.which("uv"), "setup.sh would install it for the whole machine"
        subprocess.run(["bash", top / "source/setup.sh"], env=env, check=True)
    else:
        (top / "source/venv").symlink_to(sys.prefix)
    for name in "submission", "results":
        (top / name).mkdir()
    nbformat.write(notebook, top / "submission/mine.ipynb")
    subprocess.run(["./run_autograder"], cwd=top, env=env, check=True)
    return json.loads((top / "results/results.json").read_bytes())


@pytest.mark.install
def test_gradescopes_two_scripts(author):
    arguments = ["course", "hw1", "change.py", "--exercises", "coins.py", "--gradescope"]
    assert main(["assign", *arguments]) == 0
    assert nbgrader(author / "course", "generate_assignment", "hw1").returncode == 0
    notebook = homework(author / "course", RIGHT)
    assert on_gradescope(author / "course/gradescope/hw1.zip", notebook, set_up=True)["score"] == 3


@pytest.mark.slow
def test_a_project_from_moodle_joins_the_gradebook(tmp_path, monkeypatch):
    pairs = [("fone", "phone"), ("dog", "dog")]
    monkeypatch.setattr(project, "_split", lambda *_: (pairs, pairs, 25))
    monkeypatch.setattr(Spelling, "target", 0)
    monkeypatch.chdir(tmp_path)
    assert main(["assign", ".", "final", "project-spelling"]) == 0
    assert nbgrader(tmp_path, "generate_assignment", "final").returncode == 0
    notebook = read(LESSONS / "project-spelling.ipynb")
    half = "# Submitted\ndef fit(train): return lambda word: word.replace('f', 'p')"
    notebook.cells.append(nbformat.v4.new_code_cell(half))
    archive("all.zip", {"Student One_21_assignsubmission_file/x.ipynb": nbformat.writes(notebook)})
    assert main(["collect", ".", "final", "all.zip"]) == 0
    course = Course.at(Path())
    course.folders.assignment_id = "final"
    Autograde(coursedir=course.folders, config=course.config).start()
    Path("sheet.csv").write_text(MOODLE, encoding="utf-8")
    assert main(["return", ".", "final", "sheet.csv"]) == 2  # The rubric has no marks yet.
    with course.gradebook as gradebook:
        for part, points in project.RUBRIC.items():
            ids = f"project-{part}", "project-spelling", "final", "Student-One_21"
            gradebook.find_grade(*ids).manual_score = points
        gradebook.db.commit()
    assert main(["return", ".", "final", "sheet.csv"]) == 0
    assert [row[3] for row in table(Path("returned/final-marks.csv"))] == ["Grade", "42.5", ""]
    with ZipFile("returned/final-feedback.zip") as zipped:
        page = zipped.read("Student One_21_assignsubmission_file_/project-spelling.html").decode()
    assert "50% of the way" in page and "85.0 / 100.0" in page

    # New work inherits none of the marks that were given by hand, not even an overruled score.
    with course.gradebook as gradebook:
        gradebook.find_grade(project.SCORE, *ids[1:]).manual_score = 0
        gradebook.db.commit()
    notebook.cells[-1].source += "  # now within the rule"
    nbformat.write(notebook, "submitted/Student-One_21/final/x.ipynb")
    Autograde(coursedir=course.folders, config=course.config).start()
    with course.gradebook:
        assert marks(course, "final")["Student-One_21"].points == {"score": 15}


@pytest.mark.slow
@pytest.mark.parametrize("release", ["478cce7", "5cd45d9"])
@pytest.mark.parametrize("kind", ["public", "private"])
def test_a_stored_course_keeps_its_marks_and_right_answers_earn_them_again(tmp_path, release, kind):
    shutil.unpack_archive(ROOT / "tests/stored" / release / "graded-courses.tar.xz", tmp_path)
    course, stored = Course.at(tmp_path / kind), grades(tmp_path / kind)

    def assert_same_marks():
        with course.gradebook:
            for name in "week1", "week2":
                for student, row in stored.items():
                    found = marks(course, name)[student].points
                    wanted = {k: float(v) for k, v in row.items() if k.startswith(name)}
                    assert {f"{name}/{part}": found[part] for part in found} == wanted

    assert_same_marks()
    done = nbgrader(course.root, "autograde", "week*", "--student", "right")
    assert done.returncode == 0 and "2 of 2" in done.stderr, done.stderr
    assert_same_marks()


@pytest.fixture
def collecting(tmp_path, capsys):
    """A function that collects some files for lesson 00, and returns the status and the report."""
    assert main(["assign", str(tmp_path / "course"), "hw", "00"]) == 0

    def run(files):
        with chdir(tmp_path):
            capsys.readouterr()
            status = main(["collect", "course", "hw", str(archive("all.zip", files))])
        return status, "".join(capsys.readouterr())

    return run


BLANK = (LESSONS / "00-start-here.ipynb").read_bytes()
WORK = nbformat.writes(answered(LESSONS / "00-start-here.ipynb", "00-count-outputs"))
MORE = nbformat.writes(answered(LESSONS / "00-start-here.ipynb", "00-best-output"))


@pytest.mark.parametrize(
    ("name", "place"),
    [
        ("leebo_LATE_1235_99888_hw1-1.ipynb", "leebo_1235/hw/hw1-1.ipynb"),
        ("submissions/lee_bo_1235_99888_00_1_x.IPYNB", "lee_bo_1235/hw/00_1_x.IPYNB"),
        ("Zoë Bo_77_assignsubmission_file/a/b.ipynb.txt", "Zoë-Bo_77/hw/a/b.ipynb.txt"),
        ("Lee Bo_77_assignsubmission_file_/1_2_3_4.ipynb", "Lee-Bo_77/hw/1_2_3_4.ipynb"),
        ("Lee Bo_77_assignsubmission_file_x.ipynb", "Lee-Bo_77/hw/x.ipynb"),
        ("Lee_77_assignsubmission_file/../../../../x.ipynb", "Lee_77/hw/x.ipynb"),
    ],
)
def test_each_services_names_are_understood(tmp_path, collecting, name, place):
    assert collecting({name: WORK, "__MACOSX/._x": ""})[0] == 0
    written = [p for p in tmp_path.rglob("*") if p.is_file() and p.read_bytes() == WORK.encode()]
    assert written == [tmp_path / "course/submitted" / place]


def test_what_cannot_be_placed_is_named_and_the_rest_is_collected(tmp_path, collecting):
    zipped = archive(BytesIO(), {"hw/00-start-here.ipynb": BLANK, "hw/mine.ipynb": WORK}).getvalue()
    status, said = collecting(
        {
            "a_1_1_folder.zip": zipped,
            "a_1_2_helper-1.py": "",
            "b_2_3_00-start-here.ipynb": (LESSONS / "01-state-spaces.ipynb").read_bytes(),
            "c_3_4_x.ipynb": WORK[:500],
            "d_4_5_x.ipynb": WORK,
            "d_4_6_y.ipynb": MORE,
            "e_5_text.html": "",
            "f_6_7_x.zip": "no archive",
            "anon_aB3xZ_8_00_x.ipynb": WORK,
        }
    )
    assert status == 1
    for sentence in [
        "a_1: folder/hw/mine.ipynb. Kept, but not graded: helper.py",
        "b_2: No file holds 00-start-here.ipynb",
        "c_3: x.ipynb is damaged",
        "d_4: There are several versions of 00-start-here.ipynb, in x.ipynb and y.ipynb",
        "'e_5_text.html' was left out",
        "'f_6_7_x.zip' could not be unpacked",
        "'anon_aB3xZ_8_00_x.ipynb' was left out",
    ]:
        assert sentence in said


def test_collecting_again_loses_neither_earlier_work_nor_a_repair(tmp_path, collecting):
    collecting({"a_1_1_x.ipynb": WORK[:500], "b_2_2_x.ipynb": WORK})
    (tmp_path / "course/submitted/a_1/hw/x.ipynb").write_text(WORK, encoding="utf-8")
    assert collecting({"a_1_1_x.ipynb": WORK[:500], "renamed_2_3_x.ipynb": MORE})[0] == 0
    places = "submitted/a_1/hw", "submitted/b_2/hw", "earlier/submitted-b_2-hw-1"
    texts = [(tmp_path / "course" / place / "x.ipynb").read_text("utf-8") for place in places]
    assert texts == [WORK, MORE, WORK]


@pytest.mark.parametrize("nested", [False, True])
def test_an_archive_past_the_limit_is_refused_whole(tmp_path, collecting, monkeypatch, nested):
    monkeypatch.setattr(collect, "MAX_FILES", 3)
    many = {f"b_2_{n}_x.py": "" for n in range(3)}
    many = {"b_2_2_x.zip": archive(BytesIO(), many).getvalue()} if nested else many
    status, said = collecting({"a_1_1_x.ipynb": WORK} | many)
    assert status == 2 and "Nothing was collected" in said
    assert {p.name for p in (tmp_path / "course").iterdir()} == {"nbgrader_config.py", "source"}


def test_a_link_out_of_a_submission_is_not_followed(tmp_path, collecting):
    collecting({"a_1_1_x.ipynb": BLANK})
    (folder := tmp_path / "course/submitted/a_1/hw").joinpath("y").symlink_to("../../../source/hw")
    [said] = Course.at(tmp_path / "course").assignment("hw").mark(folder).values()
    assert said.startswith("y/00-start-here.ipynb is a link")


def test_once_work_is_in_a_correction_cannot_change_the_exercises(tmp_path, collecting, capsys):
    collecting({"a_1_1_x.ipynb": WORK})
    assert main(["assign", str(tmp_path / "course"), "hw", "01", "--correct"]) == 2
    assert "points=0" in capsys.readouterr().err and not (tmp_path / "course/earlier").exists()


@pytest.mark.parametrize(
    "save",
    [
        lambda rows: rows,
        lambda rows: [row[::-1] for row in rows],
        lambda rows: [["My class"], [], *rows, [""] * 8],
        lambda rows: [[cell.replace(".00", ",00") for cell in row] for row in rows],
        lambda rows: [[cell.upper() for cell in rows[0]], *rows[1:]],
    ],
)
@pytest.mark.parametrize("separator", ",;\t")
def test_a_gradebook_is_read_however_it_was_saved(tmp_path, save, separator):
    with (path := tmp_path / "a.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=separator).writerows(save(list(csv.reader(CANVAS.splitlines()))))
    service, rows = returning._read(path)
    rows = returning._one_assignment(rows, "hw1")
    assert rows[0][:2] == ["Student", "ID"]
    assert service == "Canvas" and [row[1] for row in rows[3:]] == ["11", "12.0", "13"]
    assert returning._full_marks(rows, [], rows[3], 5) == 10
    with pytest.raises(ValueError, match="--column"):
        returning._one_assignment(rows, "hw")
