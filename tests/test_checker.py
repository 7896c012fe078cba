"""The checker is fair to right answers, and no wrong one can hurt it."""

import sys
import threading
import time
from fractions import Fraction

import numpy as np
import pytest

from l2s_lab.exercises import check, feedback
from l2s_lab.exercises.checker import WRONG, examine
from l2s_lab.exercises.exercise import find
from l2s_lab.exercises.guard import guarded
from l2s_lab.exercises.stepped import with_stepper
from l2s_lab.exercises.trial import cases
from l2s_lab.exercises.values import near_miss, same, wrong_form

UPDATE = find("04-update")


def where_they_part(exercise, answer):
    return with_stepper(exercise, answer, examine(exercise, answer)).stepper


@pytest.fixture
def shown(monkeypatch):
    outputs = []
    monkeypatch.setattr(feedback, "display", lambda item, raw=False: outputs.append(item))
    return outputs


@pytest.mark.parametrize(
    ("got", "expected"),
    [
        ([1, 2], (1, 2)),
        (np.array([[1, 2]]), [(1, 2)]),
        (np.float32(0.5), Fraction(1, 2)),
        (np.True_, True),
        (0.3 + 1e-12, 0.3),
        ([[1, 2], [0, 0]], {(0, 0), (1, 2)}),
        ({"a": 1, "b": 0.0}, {"a": np.int64(1)}),
        (iter("AB"), ("A", "B")),
    ],
)
def test_equal_in_all_that_matters(got, expected):
    assert same(got, expected)


@pytest.mark.parametrize(
    ("got", "expected"),
    [
        (np.array([1, 1]), 1),
        (1, [1, 1]),
        (np.array([[1], [2]]), [1, 2]),
        ({1, 2}, [1, 2]),
        ([1, 1], {1}),
        ([1, 1], {1, 2}),
        (None, 0),
        ("1", 1),
        (float("nan"), 0.0),
        (10**20 + 1, 10**20),
    ],
)
def test_not_equal(got, expected):
    assert not same(got, expected)


def test_a_wrong_inner_shape_and_a_near_miss_are_named():
    assert "item 0 has length 2, not 1" in wrong_form([[[1], [2]]], [[[1, 2]]])
    assert "Very close" in near_miss({"a": 0.3333}, {"a": 1 / 3})
    assert not near_miss({"a": 0.3}, {"a": 1 / 3})


def recursive(sibs, node, queue):
    return recursive(sibs, node, queue)


def mutating(sibs, node, queue):
    delta = UPDATE.right(sibs, node, queue)
    queue.append(node)
    return delta


def hoarding(sibs, node, queue):
    kept = []
    while True:
        kept.append(b"x" * 100_000)


def chatty(sibs, node, queue):
    while True:
        print("still here")


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (recursive, "calls itself without end"),
        (mutating, "changed its argument `queue`"),
        (hoarding, "kept taking more memory"),
        (chatty, "ran for too long"),
        (lambda sibs, node, queue: None, "`return` missing"),
        (lambda sibs, node, queue: [1], "it is a list, not a dict"),
        (lambda sibs, node, queue: sys.exit(), "tried to exit"),
        (lambda sibs, node, queue: input(), "not from input()"),
        (lambda sibs, node: {}, "def update(sibs, node, queue)"),
        ({"pA": 1}, "must be a function"),
    ],
)
def test_each_kind_of_accident_is_named(answer, said):
    verdict = examine(UPDATE, answer)
    assert verdict.status == WRONG and said in verdict.message
    assert len(feedback.feedback(UPDATE, verdict)) < 10_000


def test_a_loop_that_catches_everything_or_sleeps_is_stopped():
    turns = []

    def stubborn():
        while True:
            try:
                while True:
                    turns[:] = [time.monotonic()]
            except BaseException:
                pass

    assert guarded(stubborn, stubborn, seconds=0.1).stopped
    last = list(turns)
    assert guarded(lambda: time.sleep(60), None, seconds=0.05).stopped
    assert turns == last


def test_the_guard_works_off_the_main_thread():
    def endless():
        while True:
            pass

    outcomes = []
    thread = threading.Thread(target=lambda: outcomes.append(guarded(endless, endless, 0.1)))
    thread.start()
    thread.join()
    assert outcomes[0].stopped and "in endless" in outcomes[0].where


def test_an_exception_shows_the_learners_lines_alone():
    from l2s_lab.learning import mean_update

    def update(sibs, node, queue):
        print("<b>debug</b>")
        return mean_update(sibs, 5)

    verdict = examine(UPDATE, update)
    assert "TypeError" in verdict.message
    assert verdict.facts["Where"].endswith("in update:  return mean_update(sibs, 5)")
    assert len(verdict.facts["Where"].splitlines()) == 1
    assert "&lt;b&gt;debug" in feedback.feedback(UPDATE, verdict)


def test_the_smallest_failing_case_is_shown_with_both_results():
    def update(sibs, node, queue):
        return UPDATE.right(sibs, node, queue[:1])

    verdict = examine(UPDATE, update)
    assert len(verdict.arguments[2]) == 2
    assert list(verdict.facts) == ["Input", "Your result", "Expected", "Differences"]


def test_the_cases_are_seeded_and_an_instructor_can_change_them(monkeypatch):
    def drawn():
        return [case.arguments for case in cases(UPDATE)]

    usual = drawn()
    assert drawn() == usual
    monkeypatch.setenv("L2S_LAB_SEED", "private")
    assert drawn() != usual


def test_hints_unfold_one_at_a_time_and_the_solution_can_be_withheld(monkeypatch):
    verdict = examine(UPDATE, lambda sibs, node, queue: {})
    html = feedback.feedback(UPDATE, verdict)
    unfolding = html[: html.index("</details>")]
    assert unfolding.index("Hint 1") < unfolding.index("Hint 2") < unfolding.index("share * value")
    monkeypatch.setenv("L2S_LAB_NO_SOLUTIONS", "1")
    assert "share * value" not in feedback.feedback(UPDATE, verdict)


def test_a_check_raises_under_a_grader_and_not_for_a_learner(monkeypatch, shown):
    def blank(slots, labels):
        raise NotImplementedError

    with pytest.raises(AssertionError, match="00-count-outputs: not attempted"):
        check("00-count-outputs", blank)
    with pytest.raises(AssertionError, match="wrong.*single decisions"):
        check("00-count-outputs", lambda slots, labels: slots * labels)
    monkeypatch.delenv("PYTEST_CURRENT_TEST")
    check("00-count-outputs", blank)
    assert "Not attempted" in shown[-1]["text/html"]


def test_the_verdict_is_sent_as_data(shown):
    check("00-count-outputs", lambda slots, labels: labels**slots)
    assert shown[0][feedback.VERDICT_MIME] == {
        "exercise": "00-count-outputs",
        "status": "solved",
        "message": "Right on all 60 cases.",
    }


@pytest.mark.parametrize(
    ("exercise", "answer", "said"),
    [
        ("04-update", lambda sibs, node, queue: 1 / 0, "ZeroDivisionError"),
        ("04-update", lambda sibs, node, queue: None, "cannot use your result"),
        ("02-enqueue", lambda queue, children, width: [], "queue ran empty"),
        ("02-enqueue", lambda queue, children, width: [1, 2], "cannot use your result"),
        ("03-siblings", lambda state, gold, order: [(None,) * len(gold)], "should be at (- -)"),
    ],
)
def test_a_run_that_breaks_is_still_shown(exercise, answer, said):
    stepper = where_they_part(find(exercise), answer)
    assert said in stepper.frames[stepper.start].caption


def test_a_wrong_update_opens_at_the_update_with_the_difference_marked():
    stepper = where_they_part(UPDATE, UPDATE.mistakes[0].answer)
    table = stepper.frames[stepper.start].panels[0]
    assert table.title == "Update" and "differs" in {row.mark for row in table.rows}
