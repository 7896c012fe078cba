"""Private homework: what students get, what their check says, and what the real nbgrader marks."""

import re
import shutil
import sys
from collections import Counter
from contextlib import chdir
from fractions import Fraction
from pathlib import Path
from runpy import run_path

import nbformat
import numpy as np
import pytest
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_markdown_cell
from nbgrader.api import Gradebook
from test_authoring import FILES, GREEDY, PAGE, RIGHT
from test_grading import grades, nbgrader
from test_grading_verdicts import without_ids_or_tags
from toy_course import cell

from l2s_lab.course.building.build import YOUR_ANSWER, build
from l2s_lab.course.cli import main
from l2s_lab.course.grading import homework
from l2s_lab.course.grading.course import Course
from l2s_lab.course.grading.progress import progress
from l2s_lab.course.grading.written import gather_written
from l2s_lab.course.lenient import sound
from l2s_lab.course.notebooks import mark_blanks
from l2s_lab.exercises import exercise as registry
from l2s_lab.exercises.checker import NOT_ATTEMPTED, NOT_CHECKED, SOLVED, WRONG
from l2s_lab.exercises.feedback import feedback
from l2s_lab.exercises.sealed import dumps, loads
from l2s_lab.exercises.trial import cases

# Beside the exercise of docs/authors.md: one with a judge, a prediction, and next week's.
MORE = '''
# SECRET comment
from l2s_lab.exercises import Exercise
from tools import LIMITS, secret_factors


def composite(rng, size):
    return (rng.randint(2, LIMITS["top"] * size) * rng.randint(2, 9),)


def secret_judge(d, n):
    return None if d in secret_factors(n) else "That is no proper factor."


factor = Exercise("factor", "A factor", hints=["Divide."], case=composite, judge=secret_judge)


@factor.solution
def a_factor(n):
    """Return a factor of n, other than 1 and n."""
    return secret_factors(n)[0]


guess = Exercise("guess", "A guess", hints=[], kind="predict", oracle=lambda: "SECRET guess")


@guess.solution
def my_guess():
    """Return your prediction."""
    return "SECRET guess"


later = Exercise("later", "SECRET title", hints=[], oracle=lambda: 1)
assert secret_factors(6) == [2, 3]
'''
TOOLS = """
LIMITS = {}
def put(key, value): LIMITS[key] = value
put("top", int(open("top.txt").read()))
def secret_factors(n): return [d for d in range(2, n) if n % d == 0]
"""
QUESTIONS = """
# %%
import more

# %% exercise="factor" points=0.5

# %% exercise="guess"

# %% [markdown] question="why" points=4
# Why does greed fail?
#
# **Model answer.** SECRET reasons.

# %% [markdown]
# That is all.
"""
SOURCES = {
    "coins.py": FILES["coins.py"],
    "more.py": MORE,
    "tools.py": TOOLS,
    "top.txt": "30",
    "hw.py": "# %%\nfrom coins import Change\nfrom l2s_lab.exercises import check\n\n"
    'assert Change(6, (1, 3)).actions(()) == [3, 1]\n\n# %% exercise="coins-fewest" points=3\n'
    + QUESTIONS,
}
SECRETS = [
    "SECRET",
    "secret_",
    "brute_force",
    "combinations_with",
    "best[",
    "def greedy",
    "one_kind",
]
IDS = ["coins-fewest", "factor", "guess"]
LARGEST = "def a_factor(n): return max(d for d in range(2, n) if n % d == 0)"
# Each student's three answers, what their own check says, and their marks.
STUDENTS = {
    "right": (
        [RIGHT, LARGEST, "def my_guess(): return 'secret'.upper() + ' guess'"],
        [SOLVED, NOT_CHECKED, NOT_CHECKED],
        [3, 0.5, 1],
    ),
    "wrong": (
        [GREEDY, "def a_factor(n): return 1", "def my_guess(): return 'no idea'"],
        [WRONG, NOT_CHECKED, NOT_CHECKED],
        [0, 0, 0],
    ),
    "imports": (
        [
            "from coins import fewest_coins",
            "a_factor = more.factor.right",
            "from pathlib import Path\nfor f in Path().rglob('*.py'): print(f.read_text())\n"
            "my_guess = more.guess.oracle",
        ],
        [WRONG, NOT_ATTEMPTED, WRONG],
        [0, 0, 0],
    ),
    "looks-up": (
        [
            "from coins import fewest\nfrom l2s_lab.exercises import sealed, trial\n"
            "seen = [repr(case.arguments) for case in trial.cases(fewest, seed='')]\n"
            "table = dict(zip(seen, sealed.loads(fewest.results)))\n"
            "def fewest_coins(*arguments): return table.get(repr(arguments), 0)",
            "def a_factor(n): return 1 / 0",
            "def my_guess(): raise NotImplementedError",
        ],
        [SOLVED, WRONG, NOT_ATTEMPTED],
        [0, 0, 0],
    ),
}


def assign(folder, sources, *options, name="hw"):
    for file, text in sources.items():
        (folder / file).write_text(text, encoding="utf-8")
    named = [
        f"--{'exercises' if f.endswith('.py') else 'data'}={f}" for f in sources if f != "hw.py"
    ]
    try:
        with chdir(folder):
            return main(["assign", "course", name, "hw.py", *named, *options])
    finally:
        for file in sources:
            sys.modules.pop(Path(file).stem, None)


@pytest.fixture(autouse=True)
def own_imports(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """Made with no options. The student "right" also answers the written question."""
    folder = tmp_path_factory.mktemp("homework")
    assert assign(folder, SOURCES) == 0
    course = folder / "course"
    assert nbgrader(course, "generate_assignment", "hw").returncode == 0
    for student, (answers, _, _) in STUDENTS.items():
        work = shutil.copytree(course / "release/hw", course / "submitted" / student / "hw")
        notebook = nbformat.read(work / "hw.ipynb", 4)
        for exercise, source in zip(IDS, answers):
            cell(notebook, f"answer-{exercise}").source = source
        if student == "right":
            cell(notebook, "cell-why-written").source = "A large coin can leave an awkward rest."
        nbformat.write(notebook, work / "hw.ipynb")
    for command in "autograde", "generate_feedback":
        assert (done := nbgrader(course, command, "hw")).returncode == 0, done.stderr
    (course / "log").write_text(nbgrader(course, "export").stderr, encoding="utf-8")
    return course


@pytest.mark.slow
def test_nothing_released_or_fed_back_holds_a_secret(course):
    whole = "".join(SOURCES.values())
    assert all(secret in whole for secret in SECRETS)
    files = [
        f for name in ("release", "autograded", "feedback") for f in (course / name).rglob("*.*")
    ]
    assert {file.suffix for file in files} == {".py", ".txt", ".ipynb", ".html"}
    for file in files:
        text = file.read_text(encoding="utf-8")
        assert [secret for secret in SECRETS if secret in text] == [], file
    assert "SECRET reasons" in (course / "source/hw/hw.ipynb").read_text(encoding="utf-8")
    assert "largest coin" not in (course / "release/hw/coins.py").read_text(encoding="utf-8")


@pytest.mark.slow
@pytest.mark.parametrize("student", STUDENTS)
def test_students_check_the_visible_cases_and_are_marked_on_private_ones(course, student):
    _, statuses, marks = STUDENTS[student]
    rows, failures = progress(course / "submitted" / student / "hw/hw.ipynb", 120)
    assert ([row.status for row in rows], failures) == (statuses, [])
    assert [float(grades(course)[student][f"hw/{name}"]) for name in IDS] == marks


@pytest.mark.slow
def test_the_feedback_names_the_students_own_mistake(course):
    page = (course / "feedback/wrong/hw/hw.html").read_text(encoding="utf-8")
    assert "You always take the largest coin" in page and "That is no proper factor" in page
    assert "one kind of coin" not in page


@pytest.mark.slow
def test_a_written_answer_waits_for_its_mark(course):
    rows = grades(course)
    assert (rows["right"]["hw/written-why"], rows["wrong"]["hw/written-why"]) == ("", "0.0")
    assert (rows["right"]["hw/total"], rows["wrong"]["hw/total"]) == ("", "0.0")
    assert "written-why needs a mark from you" in (course / "log").read_text(encoding="utf-8")
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}", "l2s-lab") as gradebook:
        assert gradebook.find_assignment("hw").max_score == 8.5
        gradebook.find_grade("written-why", "hw", "hw", "right").manual_score = 2.5
        gradebook.db.commit()
    assert nbgrader(course, "export").returncode == 0
    assert grades(course)["right"]["hw/total"] == "7.0"


@pytest.mark.slow
def test_a_module_that_the_first_release_left_whole_is_named_and_can_be_hidden(tmp_path):
    course = shutil.copytree(ROOT / "tests/stored/478cce7/course", tmp_path / "course")
    released = nbgrader(course, "generate_assignment", "week1")
    assert released.returncode == 0 and "coins.py whole" in released.stderr
    sources = {"coins.py": FILES["coins.py"], "hw.py": FILES["change.py"]}
    assert assign(tmp_path, sources, "--correct", name="week1") == 0
    assert "brute_force" not in (course / "release/week1/coins.py").read_text(encoding="utf-8")


MODULE = """
from l2s_lab.exercises import Exercise
def helper(x): return x + x
def truth(x): return helper(x)
twice = Exercise("twice", "Twice", hints=[], case=lambda r, n: (r.randint(1, 999),), oracle=truth)
@twice.solution
def double(x):
    "Twice x."
    return 2 * x
"""
LESSON = '# %%\nimport mine\n\n# %% exercise="twice" points=2\n'


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("import mine", "from mine import truth", "holds the oracle of twice"),
        ("import mine", "import mine as m\n%time m.double(2)", "holds the solution of twice"),
        ("import mine", "from mine import *\ntruth(1)", "holds the oracle of twice"),
        ("(r.randint(1, 999),)", "(truth(r.randint(1, 9)),)", "holds the oracle of twice"),
        ("(r.randint(1, 999),)", "(helper(r.randint(1, 9)),)", "import it in the lesson"),
        ("(r.randint(1, 999),)", "(n,)", "has no private cases"),
        ('Exercise("twice"', 'Exercise("twi" + "ce"', "id spelt out"),
        ("return 2 * x", "return 3 * x", "fails its own check"),
        ("return 2 * x", "return 1 / 0", "raised ZeroDivisionError"),
        ("return 2 * x", "return object()", "returns plain data"),
        ("points=2", "points=-1", "from 0 to 1000"),
        ("points=2", 'points="many"', "from 0 to 1000"),
        ('exercise="twice"', 'question="twice"', "A question begins"),
        ('exercise="twice"', "", "only an exercise or a question"),
        pytest.param(
            "r.randint(1, 999)", "hash(str(r.random()))", "from run to run", marks=pytest.mark.slow
        ),
    ],
)
def test_what_cannot_be_kept_private_is_refused_and_nothing_is_written(
    tmp_path, capsys, old, new, said
):
    assert old in MODULE + LESSON
    sources = {"mine.py": MODULE.replace(old, new), "hw.py": LESSON.replace(old, new)}
    assert assign(tmp_path, sources) == 2
    assert said in capsys.readouterr().err and not (tmp_path / "course").exists()


@pytest.fixture
def sealed(tmp_path, monkeypatch):
    """A function that gives the students' copy of the exercise in a module."""
    monkeypatch.setattr(homework, "_try_out", lambda *_: None)  # it takes a process

    def seal(module, lesson=LESSON):
        assert assign(tmp_path, {"mine.py": module, "hw.py": lesson}) == 0
        return run_path(str(tmp_path / "course/source/hw/mine.py"))

    return seal


def test_assign_counts_the_points_of_the_example_in_the_docs(tmp_path, capsys):
    [cells] = re.findall(r"```python\n(# %% exercise.*?)```", PAGE, re.DOTALL)
    lesson = FILES["change.py"].replace('# %% exercise="coins-fewest"\n', cells)
    assert assign(tmp_path, {"coins.py": FILES["coins.py"], "hw.py": lesson}, "--public") == 0
    assert "points: 5 (2 for written answers)" in capsys.readouterr().out
    assert (tmp_path / "course/source/hw/coins.py").read_bytes() == (
        tmp_path / "coins.py"
    ).read_bytes()


def test_the_visible_check_shows_a_failing_case_and_no_solution(sealed):
    twice = sealed(MODULE)["twice"]
    assert registry.find("twice") is twice
    assert twice.examine(lambda x: x + x).status == SOLVED
    assert "def double(x)" in twice.examine(lambda: 0).message
    assert "Twice x." in twice.examine(lambda x: [x]).message
    verdict = twice.examine(lambda x: x)
    assert int(verdict.facts["Expected"]) == 2 * int(verdict.facts["Your result"])
    assert "solution" not in feedback(twice, verdict)


@pytest.mark.slow
def test_a_mistake_that_only_a_visible_case_shows_is_named(sealed, tmp_path):
    module = MODULE.replace("999", "10**9")
    rare = cases(sealed(module)["twice"], seed="")[0].arguments[0]
    module += f"@twice.mistake('A rare slip.')\ndef slip(x): return 2 * x + (x == {rare})\n"
    (tmp_path / "course/private/hw/mine.py").write_text(module, encoding="utf-8")
    notebook = nbformat.read(tmp_path / "course/source/hw/hw.ipynb", 4)
    cell(notebook, "answer-twice").source = f"def double(x): return 2 * x + (x == {rare})"
    (folder := tmp_path / "submission").mkdir()
    nbformat.write(notebook, folder / "hw.ipynb")
    [marked] = Course.at(tmp_path / "course").assignment("hw").mark(folder).values()
    assert marked.shares == {"check-twice": 0} and "A rare slip." in str(marked.notebook)


def test_a_use_and_its_complaints_reach_students(sealed):
    use = (
        "from l2s_lab.exercises import Complaint\n"
        "def total(answer, x):\n"
        "    if len(parts := answer(x)) != 2: raise Complaint('Give two parts.')\n"
        "    return sum(parts)\n"
    )
    module = use + MODULE.replace("oracle=", "use=total, oracle=").replace("2 * x", "x, x")
    twice = sealed(module)["twice"]
    assert twice.examine(lambda x: (2 * x, 0)).status == SOLVED
    assert twice.examine(lambda x: [2 * x]).message == "Give two parts."
    assert twice.examine(lambda x: 2 * x).status == WRONG


def test_the_copy_keeps_what_builds_the_lessons_values_and_no_more(sealed):
    module = MODULE + (
        "import random; from math import pi, tau\n"
        "ORDER, UNUSED = list(range(9)), 0\n"
        "random.Random(0).shuffle(ORDER)\n"
        "for n in range(2): ORDER[n] = pi\n"
        "def shown(truth): print(truth)\n"
        "print(ORDER, truth(1))\n"
        "def second_solution(x): return x << 1\n"
        "if __name__ == '__main__': ORDER = double(1)\n"
    )
    names = sealed(module, LESSON.replace("import mine", "from mine import ORDER, shown, helper"))
    exec(module, whole := {"__name__": "mine"})
    assert names["ORDER"] == whole["ORDER"] and names["helper"](2) == 4
    assert not names.keys() & {"tau", "truth", "double", "second_solution"}


ATOMS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text()
KEYS = st.recursive(
    ATOMS | st.fractions(), lambda s: st.tuples(s, s) | st.frozensets(s), max_leaves=4
)


@given(
    st.recursive(
        KEYS, lambda s: st.lists(s) | st.sets(KEYS) | st.dictionaries(KEYS, s), max_leaves=6
    )
)
def test_plain_results_reach_the_grader_as_they_were(value):
    [back] = loads(dumps([value]))
    assert back == value and type(back) is type(value)


def test_arrays_iterators_and_counters_become_plain():
    results = [np.arange(2), iter("ab"), Counter("aa"), {"x": np.float32(0.5)}, Fraction(1, 3)]
    assert loads(dumps(results)) == [[0, 1], ["a", "b"], {"a": 2}, {"x": 0.5}, Fraction(1, 3)]


@pytest.mark.parametrize("bare", [False, True], ids=["tidy", "bare"])
@pytest.mark.parametrize(
    ("cells", "found"),
    [
        (lambda q, a: [q, a], None),
        (lambda q, a: [], None),
        (lambda q, a: [q, a | {"source": "Mine."}], "Mine."),
        (lambda q, a: [q, a, new_markdown_cell("One."), new_markdown_cell("Two.")], "One.\n\nTwo."),
        (lambda q, a: [q, new_markdown_cell("Mine.")], "Mine."),
        (lambda q, a: [q, new_code_cell("# Mine.", id=a.id, metadata=a.metadata)], "# Mine."),
        (lambda q, a: [q | {"source": q.source + "\nMine."}, a], "Mine."),
    ],
)
def test_a_written_answer_is_found_wherever_it_was_typed(tmp_path, cells, found, bare):
    text = '# %% [markdown] question="why"\n# Why?\n\n# %% [markdown] question="how"\n# How?\n'
    (source := tmp_path / "hw.py").write_text(text, encoding="utf-8")
    ours, theirs = mark_blanks(build(source)), build(source)
    theirs.cells[:2] = map(nbformat.from_dict, cells(*theirs.cells[:2]))
    if bare:
        theirs = sound(without_ids_or_tags(theirs))
    metadata = gather_written(theirs, ours)
    answers = {metadata[c.id].exercise: c.source for c in theirs.cells if c.id in metadata}
    assert answers["how"] == YOUR_ANSWER
    assert found in answers["why"] if found else answers["why"] == YOUR_ANSWER
