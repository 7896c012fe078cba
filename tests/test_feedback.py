"""A verdict names the real cause, and an honest answer is never refused."""

from dataclasses import replace

import numpy as np
import pytest
from IPython.core.interactiveshell import InteractiveShell

from l2s_lab.exercises import Exercise, feedback
from l2s_lab.exercises.checker import NOT_CHECKED, SOLVED, WRONG, examine
from l2s_lab.exercises.exercise import find
from l2s_lab.exercises.values import differences
from l2s_lab.views.compare import side_by_side
from l2s_lab.views.panels import Frame, Row, Table

IMPORTS = """
from l2s_lab.learning import *
from l2s_lab.search import *
from l2s_lab.tasks import *
from l2s_lab.tasks.labelling import agrees
from l2s_lab.tasks.parsing import is_projective
from l2s_lab.tasks.spans import spans
"""


def typed(source):
    """The function `f` of some code, in a namespace of its own, as in a notebook."""
    names = {}
    exec(IMPORTS + source, names)
    return names["f"]


def edited(exercise, old, new):
    """An exercise's solution with one change."""
    source = "\n".join(find(exercise).source())
    assert old in source
    return typed(f"{source.replace(old, new, 1)}\nf = {find(exercise).right.__name__}")


@pytest.mark.parametrize(
    ("exercise", "source"),
    [
        ("01-actions", "f = lambda s, labels: AnyOrderLabelling(s, labels).actions(s)"),
        ("01-back-pointers", "f = lambda node: [n.action for n in node.path()[1:]]"),
        ("01-reachable", "f = lambda problem: set(state_graph(problem))"),
        ("02-enqueue", "f = lambda queue, children, width: beam(width)(queue, children)"),
        ("03-is-good", "f = lambda state, gold: agrees(state, gold)"),
        ("04-update", "f = lambda sibs, node, queue: mean_update(sibs, [node, *queue])"),
        (
            "04-loop",
            "def f(e, w, b):\n s = LinearScorer(w)\n list(laso(e, s, beam(b), mean_update))\n"
            " return s.weights",
        ),
        ("05-follow", "f = lambda problem, policy: run(problem, policy)"),
        ("05-follow", "f = run"),
        ("05-mix", "f = lambda a, b, p, rng: Mixture([a, b], [p, 1 - p], rng.getrandbits(30))"),
        ("07-roll-out", "f = lambda e, *rest: roll_out(e.problem, *rest)[-1]"),
        ("07-roll-in", "f = lambda *a: [(d.state, d.regrets) for d in deviations(*a)]"),
        ("10-spans", "helper = lambda y: spans(y)\nf = lambda y: set(map(tuple, helper(y)))"),
        ("11-projective", "f = lambda heads: is_projective(heads)"),
    ],
)
def test_an_answer_that_relies_on_the_twin_is_asked_to_write_it(exercise, source):
    verdict = examine(find(exercise), typed(source))
    assert verdict.status == WRONG and "the part to write" in verdict.message


@pytest.mark.parametrize(
    "line",
    [
        "print(run(problem, policy)[len(path) - 1])",
        "assert path == run(problem, policy)",
        "theirs = run(problem, policy)\n    if theirs != path: raise ValueError",
        "run = lambda states: states\n    path = run(path)",
    ],
)
def test_an_honest_answer_may_compare_itself_with_the_twin(line):
    answer = edited("05-follow", "return path", f"{line}\n    return path")
    assert examine(find("05-follow"), answer).status == SOLVED


def test_a_set_of_states_does_not_stand_in_for_a_visited_set():
    def reachable(problem):
        states, level = set(), {problem.initial}
        for _ in range(1000):
            states |= level
            level = {problem.result(s, a) for s in level for a in problem.actions(s)}
            if not level:
                return states
        raise TimeoutError

    verdict = examine(find("01-reachable"), reachable)
    assert verdict.status == WRONG and "cycles" in verdict.facts["Input"]


@pytest.mark.parametrize("form", [set, lambda items: items[::-1]])
@pytest.mark.parametrize("exercise", ["01-actions", "03-siblings"])
def test_a_diagnosis_ignores_order_where_the_exercise_does(exercise, form):
    for wrong, message in find(exercise).mistakes:
        verdict = examine(find(exercise), lambda *a, wrong=wrong: form(list(wrong(*a))))
        assert verdict.misconception == message


@pytest.mark.parametrize(
    ("exercise", "answer", "said"),
    [
        ("07-searn", lambda *_: None, "(classifiers, their shares)"),
        ("07-searn", lambda *a: find("07-searn").right(*a)[::-1], "wrong way round"),
        ("09-predict-grid", lambda: {"off track": None}, "list of numbers"),
        ("09-predict-grid", lambda: {"off track": 1.5}, '{"off track": [4, 5]'),
        ("05-mix", lambda *_: lambda state: "A", "Return a policy"),
        ("08-predict-violation", lambda: True, "a number"),
        ("04-phi", lambda x, state: {(x[0], state[0]): 1}, "a key is a tuple, not a string"),
        ("02-predict-pop", lambda: (None, "B"), '"AB" or "A"'),
    ],
)
def test_a_result_of_the_wrong_form_is_told_the_right_one(exercise, answer, said):
    verdict = examine(find(exercise), answer)
    assert verdict.status == WRONG and said in verdict.message
    assert "Your code raised" not in verdict.message


@pytest.mark.parametrize("part", ["case", "oracle", "use"])
def test_a_crash_of_the_check_is_not_blamed_on_the_learner(part):
    parts = {"case": lambda rng, size: (size,), "oracle": lambda x: x, part: lambda *_: 1 / 0}
    exercise = Exercise("broken", "Broken", hints=[], **parts)

    @exercise.solution
    def identity(x):
        """Return x."""
        return x

    verdict = examine(exercise, typed("f = lambda x: x"))
    assert verdict.status == NOT_CHECKED and "ZeroDivisionError" in verdict.message


def test_after_a_syntax_error_the_earlier_answer_is_not_judged(monkeypatch):
    shell, shown = InteractiveShell.instance(), []
    shell.events.register("post_run_cell", feedback._note_syntax)  # as importing it there would
    monkeypatch.delenv("PYTEST_CURRENT_TEST")
    monkeypatch.setattr(feedback, "display", lambda item, raw=False: shown.append(item))
    try:
        for body in ["raise NotImplementedError", "return (labels", "return labels ** slots"]:
            shell.run_cell(f"def count_outputs(slots, labels):\n    {body}", store_history=True)
            feedback.check("00-count-outputs", shell.user_ns["count_outputs"])
    finally:
        shell.restore_sys_module_state()
        InteractiveShell.clear_instance()
    verdicts = [bundle[feedback.VERDICT_MIME] for bundle in shown]
    assert [verdict["status"] for verdict in verdicts] == ["not attempted", WRONG, SOLVED]
    assert "syntax error on line 2" in verdicts[1]["message"]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("node, *queue = queue", "node = queue.pop()", "pop the worst"),
        ("for n in [node, *queue]", "for n in [node]", "popped node alone"),
        ("for n in [node, *queue]", "for n in queue", "leaves out the popped"),
        ("[rescore(sib, scorer) for sib in sibs]", "sibs", "g = 0"),
        ("find_error(example, [node, *queue])", "find_error(example, queue)", "get the popped"),
    ],
)
def test_a_mistake_in_laso_is_named_beside_the_correct_run_on_the_printed_case(old, new, said):
    exercise, answer = find("04-loop"), edited("04-loop", old, new)
    verdict = examine(exercise, answer)
    assert said in (verdict.misconception or verdict.message)
    (stepper,) = feedback.illustrations(exercise, answer, verdict)
    assert all(frame.heading.startswith("The correct run") for frame in stepper.frames)
    assert " ".join(verdict.arguments[0].gold) in stepper.frames[-1].caption


def test_a_beam_capped_at_two_fails_on_a_case_that_is_easy_to_read():
    verdict = examine(find("04-loop"), edited("04-loop", "node, scorer))", "node, scorer))[:2]"))
    _, weights, width = verdict.arguments
    assert verdict.status == WRONG and width > 2 and len(weights) == 6


def test_rows_are_compared_by_name():
    table = Table("Update", ["feature", "Δ"], [Row(["pB", 1]), Row(["qA", 2])])
    longer = replace(table, rows=[Row(["pA", 1]), *table.rows])
    (frame,), _ = side_by_side([Frame("", [longer])], [Frame("", [table])])
    marks = [[row.mark for row in run.panels[0].rows] for run in frame.runs()]
    assert marks == [["differs", "", ""], ["", ""]]


def twice_edited(exercise, *changes):
    source = "\n".join(find(exercise).source())
    for old, new in changes:
        assert old in source
        source = source.replace(old, new, 1)
    return typed(f"{source}\nf = {find(exercise).right.__name__}")


@pytest.mark.parametrize(
    ("exercise", "changes", "named"),
    [
        (
            "03-is-good",
            [
                ("label is None or", "not label or"),
                ("zip(state, gold)", "zip(state[: (*state, None).index(None)], gold)"),
            ],
            ["label 0", "first empty slot"],
        ),
        (
            "02-enqueue",
            [("queue + children", "children"), ("node: node.g + node.h", "node: node.g")],
            ["heuristic cannot guide", "have vanished"],
        ),
        (
            "07-searn",
            [
                ("    for _ in", "    data = []\n    for _ in"),
                ("        data = []\n", ""),
                ("share / sum(shares[1:])", "share"),
            ],
            ["add up to less than 1", "old rounds' data"],
        ),
    ],
)
def test_two_known_mistakes_at_once_are_named(exercise, changes, named):
    said = examine(find(exercise), twice_edited(exercise, *changes)).misconception
    assert "two mistakes at once" in said and len(said.splitlines()) == 3
    assert all(words in said for words in named)


def test_a_crash_on_every_case_is_not_taken_for_a_mistake_that_crashes_otherwise():
    verdict = examine(find("01-result"), lambda state, action: state + action[0] / "slot")
    assert "TypeError" in verdict.message and not verdict.misconception


def test_a_call_of_an_earlier_blank_answer_is_named():
    source = "def roll_out(*_):\n    raise NotImplementedError\nf = lambda *a: roll_out(*a)"
    verdict = examine(find("07-costs"), typed(source))
    assert verdict.status == WRONG and "`roll_out`, which is still blank" in verdict.message


def test_a_right_form_is_not_called_wrong_because_of_what_the_check_made_of_it():
    verdict = examine(find("07-searn"), edited("07-searn", "range(rounds)", "range(1, rounds)"))
    assert verdict.status == WRONG and "two lists" not in verdict.message
    assert not {"Your result", "Expected"} <= verdict.facts.keys()


@pytest.mark.parametrize("guess", ["", 0, "AA", 63.99, (0, 2), {"rC": 1}])
@pytest.mark.parametrize("exercise", ["01-predict-states", "02-predict-pop", "04-predict-delta"])
def test_a_wrong_prediction_keeps_the_answer_folded(exercise, guess):
    exercise, answer = find(exercise), lambda: guess
    verdict = examine(exercise, answer)
    shown, _, folded = feedback.feedback(exercise, verdict).partition("<details")
    assert list(verdict.facts) == ["Your result"] and "length" not in shown and "close" not in shown
    assert folded.index("Hint 2") < folded.index("Show the answer")
    assert feedback.illustrations(exercise, answer, verdict) == []


def test_a_number_may_be_an_array_with_no_dimensions():
    scores = {"A": np.array(1.0), "BB": np.array(5)}
    assert examine(find("08-break-full-update"), lambda: scores).status == SOLVED


def test_long_results_are_shown_where_they_differ():
    right = {f"feature {i}": i / 3 for i in range(50)}
    assert differences(right | {"feature 49": 2 / 3}, right) == (
        "at ['feature 49']: yours is 0.666667, expected 16.3333"
    )
    assert differences([*range(1, 30), 77], set(range(30))) == "missing 0\nextra 77"
    assert differences(list(range(29)), list(range(30))) == "missing 29"
    assert differences([1], [2]) == ""
