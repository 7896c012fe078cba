"""No check passes a solution that has been changed into a wrong one.

One lesson: `pytest tests/test_mutants.py -k 05-`. Its notes are in tests/mutants/lesson05.toml:

    [05-follow]
    wrong = ["old text → new text"]  # further mutants, which must fail too
    # open = "The reason."           # for a design task: try only the further mutants

    [05-follow.equivalent]           # the survivors that are right answers
    "The reason." = ["the name that the failing test prints"]
"""

import tomllib

import pytest
from conftest import ROOT
from mutation import function, mutants, rewritten
from test_exercises import LESSONS, each

from l2s_lab.exercises import Exercise
from l2s_lab.exercises.checker import smallest_first
from l2s_lab.exercises.trial import attempt, cases

NOTES = {
    exercise: notes
    for path in (ROOT / "tests" / "mutants").glob("*.toml")
    for exercise, notes in tomllib.loads(path.read_text(encoding="utf-8")).items()
}
CODE = [e for exercises in LESSONS.values() for e in exercises if e.kind == "code"]
pytestmark = pytest.mark.filterwarnings("ignore::SyntaxWarning", "ignore::RuntimeWarning")


def survivors(exercise, further=(), generated=True):
    drawn = smallest_first(cases(exercise))
    sources = mutants(exercise) if generated else {}
    sources |= {change: rewritten(exercise, change) for change in further}
    answers = {name: function(exercise, source) for name, source in sources.items()}
    assert not any(
        attempt(case, function(exercise, "\n".join(exercise.source()))).fault for case in drawn[:3]
    )
    mixed = [case for i in range(12) for case in drawn[i::12]]  # every size comes early
    return {
        name
        for name, answer in answers.items()
        if not any(attempt(case, answer).fault for case in mixed)
    }


@pytest.mark.slow
@each(CODE)
def test_only_equivalent_mutants_survive(exercise):
    notes = NOTES.get(exercise.id, {})
    equivalent = {name for names in notes.get("equivalent", {}).values() for name in names}
    alive = survivors(exercise, notes.get("wrong", ()), generated="open" not in notes)
    lines = [f"survives: {name}" for name in sorted(alive - equivalent)]
    lines += [f"listed as equivalent, but does not survive: {name}" for name in equivalent - alive]
    if lines:
        pytest.fail("\n".join(lines), pytrace=False)


def test_the_notes_are_about_exercises_that_exist():
    assert set(NOTES) <= {exercise.id for exercise in CODE}


def test_narrow_cases_are_found():
    narrow = Exercise(
        "narrow-cases",
        "Never a label 0",
        hints=[],
        case=lambda rng, size: ([rng.choice([None, "A"]) for _ in range(size)],),
        oracle=lambda state: len(state) - state.count(None),
    )

    @narrow.solution
    def filled(state):
        """Return the number of filled slots."""
        return len([label for label in state if label is not None])

    assert survivors(narrow) == {"label is not None → label"}
