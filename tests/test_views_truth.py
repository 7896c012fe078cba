"""A view leaves nothing out without a note, and shows the settings that it ran with."""

import re
from fractions import Fraction

import pytest

from l2s_lab import LaSO
from l2s_lab.learning import LinearScorer, deviations, reference_policy
from l2s_lab.lessons.lesson08.figures import pass_stepper
from l2s_lab.search import Problem
from l2s_lab.tasks import abc
from l2s_lab.views import (
    draw_space,
    laso_explorer,
    laso_frames,
    search_explorer,
    searn_explorer,
    searn_frames,
    show_table,
    space_explorer,
)
from l2s_lab.views.explorers import POLICIES
from l2s_lab.views.panels import text
from l2s_lab.views.parsing import draw_tree


def panel(frame, title):
    (found,) = (p for p in frame.panels if p.title.startswith(title))
    return found


def active_lines(frames, kind, title="LaSO"):
    frame = next(frame for frame in frames if frame.kind == kind)
    return [row.cells[0].strip() for row in panel(frame, title).rows if row.mark == "active"]


@pytest.mark.parametrize("roll_in", ["mixture", "random"])
def test_the_roll_out_does_not_move_the_roll_in(roll_in):
    explorer, paths = searn_explorer("BBCAB", roll_in=roll_in), set()
    for explorer.controls["roll_out"].value in POLICIES:
        paths.add(tuple(f.caption for f in explorer.view.frames if f.kind == "roll-in"))
    assert len(paths) == 1


@pytest.mark.parametrize("width", [8, None])
def test_every_queued_node_is_drawn_or_counted(width):
    frames = search_explorer(abc("ABCAB"), beam=width, search="level").view.frames
    for depth, frame in enumerate((f for f in frames if f.kind == "expand"), 1):
        graph = panel(frame, "The front")
        left_out = re.search(r"(\d+) queued", graph.note)
        drawn = graph.body.count('stroke="currentColor" stroke-width="2"')
        assert drawn >= min(3**depth, 8)
        assert drawn + int(left_out[1] if left_out else 0) == min(3**depth, width or 1000)


def test_a_long_roll_in_says_what_it_drops_and_whether_it_rolls_out():
    example = abc("ABCABCABCA")
    frames = searn_frames(example, deviations(example, reference_policy(example), None))
    assert panel(frames[-1], "Examples").note == "The last 8 of 10."
    assert "earlier states left out: 6" in panel(frames[-1], "Roll-in").note
    assert not any("roll out" in row.cells[0] for row in panel(frames[-1], "Algorithm").rows)


def test_the_pseudocode_follows_the_controls():
    explorer = laso_explorer()
    assert active_lines(explorer.view.frames, "update") == ["w ← w + Δ(sibs, node + queue)"]
    explorer.controls["update"].value, explorer.controls["search"].value = "best", "level"
    assert active_lines(explorer.view.frames, "update") == ["w ← w + Δ(sibs, node)"]
    assert "children ← expand(whole queue)" in active_lines(explorer.view.frames, "expand")


@pytest.mark.parametrize("update", ["early", "max-violation"])
def test_a_rule_that_updates_once_has_its_own_pseudocode(update):
    frames = pass_stepper(abc(), LaSO(update=update), {}).frames
    code = "\n".join(row.cells[0] for row in panel(frames[0], "LaSO").rows)
    assert "rescored sibs" not in code and ("by most" in code) == (update == "max-violation")
    assert active_lines(frames, "update") == ["w ← w + Δ(sib, node)"]
    assert active_lines(frames, "expand")[0] == "children ← expand(whole queue)"


@pytest.mark.parametrize(("update", "delta"), [("early", "sib"), ("best", "sibs")])
def test_a_pass_without_an_error_shows_the_pseudocode_of_its_settings(update, delta):
    frames = pass_stepper(abc(), LaSO(update=update), {"pA": 1, "qB": 1, "rC": 1}).frames
    code = [row.cells[0].strip() for row in panel(frames[0], "LaSO").rows]
    assert f"w ← w + Δ({delta}, node)" in code and "children ← expand(whole queue)" in code


def test_banana_shows_the_feature_that_lesson_04_explains():
    updates = [f for f in laso_explorer(word="banana").view.frames if f.kind == "update"]
    assert "vowel AH → 0" in [row.cells[0] for f in updates for row in panel(f, "Update").rows]


@pytest.mark.parametrize("typed", ["8.5", "1.004", "17/3", "−0.125"])
def test_a_weight_is_shown_as_it_was_typed(typed):
    expanded = laso_explorer(weights=f"pA={typed}", beam=3).view.frames[1]
    for title, name in ("Weights", "pA"), ("Queue", "A - -"):
        assert {r.cells[0]: text(r.cells[1]) for r in panel(expanded, title).rows}[name] == typed


def test_an_exact_weight_is_written_as_the_lessons_write_it():
    weights = {"pA": Fraction(17, 2)}
    frames = laso_frames(abc(), LaSO().steps(abc(), LinearScorer(weights)), weights)
    assert "8.5" in frames[1].svg() and "17/2" not in frames[1].svg()


class Coins(Problem):
    """Heads and tails both lead on to the next toss."""

    initial = ()
    actions = staticmethod(lambda state: ["H", "T", "stop"])
    result = staticmethod(lambda state, action: (*state, action == "stop"))
    is_goal = staticmethod(lambda state: len(state) == 1)


def test_a_tuple_gets_no_second_pair_of_brackets():
    assert search_explorer(Coins()).view.frames[0].caption.startswith("Pop (), the only")


def test_parallel_actions_are_named_and_counted():
    picture = draw_space(Coins())
    assert "H, T" in [label.get_text() for label in picture.figure.axes[0].texts]
    assert "edges: 2 · actions: 3" in picture.alt


def test_other_numbers_are_short():
    numbers = [1 / 3, 0.1 + 0.2, 1e-15, 1 / 300, 2e-7, 100.0, Fraction(1, 3), 10**6]
    assert list(map(text, numbers)) == [
        "0.33",
        "0.3",
        "0",
        "0.0033",
        "2e−07",
        "100",
        "1/3",
        "1000000",
    ]


def test_a_table_rounds_its_values_but_not_its_names():
    html = show_table({0.25: {0.01: 1.26, 0.03: 2.0}}).data
    assert re.findall(r">([\d.]+)<", html) == ["0.01", "0.03", "0.25", "1.3", "2.0"]


def test_a_gold_that_does_not_fit_is_said_to_be_fitted():
    explorer = space_explorer("AB", slots=3)
    assert "Gold: A B A (AB, repeated to fit 3 slots)" in explorer.view.alt
    explorer.controls["slots"].value = 1
    assert "Gold: A (AB, cut to fit 1 slot)" in explorer.view.alt
    explorer.controls["gold"].value = " "
    assert "Type the gold" in explorer.message.value


def test_goals_and_dead_ends_look_different():
    class Stuck(Problem):
        initial = "start"
        actions = staticmethod(lambda state: ["goal", "stuck"] if state == "start" else [])
        result = staticmethod(lambda state, action: action)
        is_goal = staticmethod(lambda state: state == "goal")

    labels = draw_space(Stuck()).figure.axes[0].texts
    shapes = {
        t.get_text().strip(): type(t.get_bbox_patch().get_boxstyle()).__name__ for t in labels
    }
    assert shapes == {"start": "Round", "goal": "Square", "✗ stuck": "Round"}


def test_a_tree_saves(tmp_path):
    draw_tree(["she", "sang"], [2, 0]).save(tmp_path / "tree.svg")
    assert ">sang</text>" in (tmp_path / "tree.svg").read_text(encoding="utf-8")
